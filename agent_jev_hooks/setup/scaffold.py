"""Write a new gate, with a test that passes."""

import re
from importlib.util import find_spec
from pathlib import Path

import jinja2

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.registry.entry_points import installed_gates


def write_gate(name: str, folder: Path, *, package: bool) -> list[Path]:
    """Return the files written, the gate's first. None is ever overwritten."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or re.match(r"test[-_]|conftest$", name):
        raise UserError(f"{name!r} cannot name a gate. Use lower-case words joined by -, not starting with test-.")
    if any(name == installed for installed, *_ in installed_gates()):
        raise UserError(f"A gate named {name} is already installed. Choose another name.")
    module = name.replace("-", "_")
    if package and find_spec(module):
        raise UserError(f"A package named {name} would hide the Python module `{module}`. Choose another name.")
    templates = {f"{module}.py": "gate.py.j2", f"test_{module}.py": "test.py.j2"}
    if package:
        templates |= {"pyproject.toml": "pyproject.toml.j2", ".gitignore": "gitignore.j2"}
    for file in templates:
        if (folder / file).exists():
            raise UserError(f"{folder / file} already exists. Choose another name.")
    loader = jinja2.PackageLoader("agent_jev_hooks.setup")
    environment = jinja2.Environment(loader=loader, keep_trailing_newline=True)
    folder.mkdir(parents=True, exist_ok=True)
    for file, template in templates.items():
        (folder / file).write_text(environment.get_template(template).render(name=name, module=module), "utf-8")
    return [folder / file for file in templates]
