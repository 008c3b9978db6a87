"""Put the judge's skill where agents look for skills."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, Wiring, shared_skills
from agent_jev_hooks.setup.changes import Change, read

FILES = ("SKILL.md", "jev.py")
POINTER = "python.txt"
"""Tells `jev.py` where the package is, and tells us that the folder is one that we filled."""


def shared_folder() -> Path:
    return shared_skills(None) / PLUGIN


def own_folders(wirings: Iterable[Wiring]) -> list[Path]:
    """The places of those hosts that do not read the shared folder."""
    return [wiring.skill_folders(None)[0] / PLUGIN for wiring in wirings if not wiring.reads_shared_skills]


def is_foreign(folder: Path) -> bool:
    return (folder / FILES[0]).exists() and not (folder / POINTER).exists()


def place(folder: Path) -> None:
    texts = {POINTER: sys.executable + "\n"} | {name: read(_source() / name) for name in FILES}
    for name, text in texts.items():
        Change(folder / name, read(folder / name), text).apply()


def is_placed(folder: Path) -> bool:
    return (folder / POINTER).exists()


def remove(folder: Path) -> None:
    for name in (*FILES, POINTER):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # It holds files of the user's.
        folder.rmdir()


def _source() -> Path:
    """A wheel has the skill beside this package; a checkout has it where plugins need it."""
    top = Path(__file__).parents[2]
    return top / "agent_jev_skill" if (top / "agent_jev_skill").is_dir() else top / "skills" / PLUGIN
