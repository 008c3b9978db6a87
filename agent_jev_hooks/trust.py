"""Which of a project's files the user has allowed, each pinned to the content that they saw."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.paths import config_dir
from agent_jev_hooks.state import files

VERSION = 1
_CACHES = {"__pycache__", ".pytest_cache", ".DS_Store"}


def trust_file() -> Path:
    return config_dir() / "trusted.json"


def is_trusted(project: Path, path: Path) -> bool:
    """Whether a file or a folder is as it was when the user allowed it."""
    pinned = pins(project).get(pin_name(project, path))
    return pinned is not None and pinned == pin(path)


def pins(project: Path) -> Mapping[str, str]:
    """A project's pins by name. If they cannot be read, nothing is trusted."""
    try:
        return _projects().get(str(project.resolve()), {})
    except (UserError, OSError):
        return {}


def save_pins(project: Path, new: Mapping[str, str]) -> None:
    """Replace a project's pins. With none, it is no longer trusted."""
    with files.locked(trust_file().with_suffix(".lock")):
        projects = _projects() | {str(project.resolve()): new}
        content = {"version": VERSION, "projects": {name: pinned for name, pinned in projects.items() if pinned}}
        files.replace(trust_file(), json.dumps(content, indent=2).encode())


def pin_name(project: Path, path: Path) -> str:
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


def pin(path: Path) -> str:
    if not path.is_dir():
        return pin_content(path.read_bytes() if path.is_file() else b"")
    return pin_content(json.dumps({pin_name(path, file): pin(file) for file in files_in(path)}).encode())


def pin_content(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def files_in(folder: Path) -> list[Path]:
    """Every file that a folder's pin covers, those behind links included."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if os.path.realpath(parent) in visited:
            folders.clear()
            continue
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(set(folders) - _CACHES)
        found += [Path(parent, name) for name in sorted(set(names) - _CACHES)]
    return found


def _projects() -> dict[str, Mapping[str, str]]:
    try:
        content = json.loads(trust_file().read_bytes())
        if content["version"] > VERSION:
            raise UserError(f"{trust_file()} was written by a newer agent-jev. Upgrade this one.")
        return dict(content["projects"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{trust_file()} is damaged ({error}). Repair or delete it, and trust again.") from None
