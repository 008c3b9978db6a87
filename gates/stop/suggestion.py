"""The command that would check a change: one that passed earlier, or else the project's own."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from agent_jev_hooks import Ledger

from .evidence import LOOK_BACK, NAMED_AS

_MAX_BYTES = 200_000
_TASKS = {
    "test": ("test", "tests", "check"),
    "lint": ("lint", "check"),
    "build": ("typecheck", "type-check", "compile", "build", "check"),
}
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_TASK_FILES = (
    ("justfile", r"^@?{task}\b[^:\n=]*:(?!=)", "just {task}"),
    ("Justfile", r"^@?{task}\b[^:\n=]*:(?!=)", "just {task}"),
    ("Makefile", r"^{task} ?:(?!=)", "make {task}"),
    ("mise.toml", r'^\[tasks\."?{task}"?\]', "mise run {task}"),
    (".mise.toml", r'^\[tasks\."?{task}"?\]', "mise run {task}"),
    ("Taskfile.yml", r"^  {task}:", "task {task}"),
)
_TOOLCHAINS = {
    "Cargo.toml": {"test": "cargo test", "lint": "cargo clippy", "build": "cargo check"},
    "go.mod": {"test": "go test ./...", "lint": "go vet ./...", "build": "go build ./..."},
    "tox.ini": {"test": "tox"},
    "noxfile.py": {"test": "nox"},
    "gradlew": {"test": "./gradlew test", "build": "./gradlew build"},
    "pom.xml": {"test": "mvn test", "build": "mvn compile"},
    "Package.swift": {"test": "swift test", "build": "swift build"},
    "mix.exs": {"test": "mix test", "build": "mix compile"},
    "deno.json": {"test": "deno test", "lint": "deno lint"},
    ".rspec": {"test": "bundle exec rspec"},
    "phpunit.xml": {"test": "vendor/bin/phpunit"},
    "phpunit.xml.dist": {"test": "vendor/bin/phpunit"},
}


def suggest(ledger: Ledger, project: Path, changed: Sequence[str], claim: str = "") -> str:
    """A check of the claimed kind, or of any kind with tests first. Empty if none is known."""
    kinds = [claim] if claim else ["test", "build", "lint"]
    passed = [
        step
        for entry in islice(reversed(ledger), LOOK_BACK)
        for step in reversed(entry.steps)
        if step.outcome == "passed" and entry.tool == "shell" and _is_whole(step.subject)
    ]
    for kind in kinds:
        if command := next((step.subject for step in passed if NAMED_AS.get(step.kind) == kind), ""):
            return command
    for folder in _folders(project, changed[-1] if changed else ""):
        names = _names(folder)
        for kind in kinds:
            if command := next(_commands(folder, names, kind, project), ""):
                inside = folder.relative_to(project).as_posix()
                return command if folder == project else f"cd {shlex.quote(inside)} && {command}"
    return ""


def _is_whole(command: str) -> bool:
    """Whether a recorded check can be run again as it is, and is no commit whose hooks ran one."""
    return bool(command) and not command.endswith("…") and "REDACTED" not in command.upper() and "git " not in command


def _folders(project: Path, path: str) -> list[Path]:
    """From the changed file's folder up to the project's root."""
    return [folder for folder in (project / path).parents if folder.is_relative_to(project)] or [project]


def _commands(folder: Path, names: set[str], kind: str, project: Path) -> Iterator[str]:
    for name, definition, command in _TASK_FILES:
        text = _read(folder / name) if name in names else ""
        for task in _TASKS[kind]:
            if task in text and re.search(definition.format(task=task), text, re.MULTILINE):
                yield command.format(task=task)
    if "package.json" in names:
        locks = names | _names(project)
        manager = next((manager for lock, manager in _NODE_LOCKS.items() if lock in locks), "npm")
        scripts = _scripts(folder / "package.json")
        yield from (f"{manager} run {task}" for task in _TASKS[kind] if task in scripts)
    yield from (commands[kind] for name, commands in _TOOLCHAINS.items() if name in names and kind in commands)
    settings = _read(folder / "pyproject.toml") if "pyproject.toml" in names else ""
    tool = {"test": "pytest", "lint": "ruff check", "build": "mypy ."}[kind]
    if tool.split()[0] in settings or (kind == "test" and "pytest.ini" in names):
        yield next((runner for lock, runner in _PYTHON_LOCKS.items() if lock in names), "") + tool
    for script in ("scripts/{}.sh", "run-{}.sh", "{}.sh"):
        for path in map(script.format, _TASKS[kind]):
            if path.partition("/")[0] in names and (folder / path).is_file():
                yield f"./{path}"


def _scripts(manifest: Path) -> list[str]:
    try:
        scripts = json.loads(_read(manifest))["scripts"]
        return [name for name, command in scripts.items() if "no test specified" not in command]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []


def _names(folder: Path) -> set[str]:
    try:
        return {path.name for path in folder.iterdir()}
    except (OSError, ValueError):
        return set()


def _read(path: Path) -> str:
    try:
        if not path.is_file():  # Opening a pipe would hang.
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return ""
