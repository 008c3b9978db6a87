"""The journal's notes, typed. `notes.note_of` writes them."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.json import Decoder

from agent_jev_hooks.facts import Action
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.state.counts.followups import Next

Seconds = Annotated[float, Meta(ge=0, lt=2**35)]


class Failed(Struct):
    kind: str
    fingerprint: str
    signature: str
    scheme: int
    tool: str
    new_session: str
    """A digest of the session's id, unless its ledger holds this failure already."""


class Fixed(Struct):
    fingerprint: str
    commands: tuple[str, ...]
    paths: tuple[str, ...]


class Said(Struct):
    gate: str
    tag: str
    action: Action
    shown: bool
    at_stop: bool


class Settled(Said):
    time: Seconds
    """When the gate spoke."""
    next: Next


class SkillCall(Struct):
    name: str
    failed: bool
    seconds: Seconds | None


class Note(Struct):
    time: Seconds
    project: str
    host: str
    hook: str = ""
    micros: int = 0
    failure: Failed | None = None
    sample: str | None = None
    fixed: Fixed | None = None
    said: tuple[Said, ...] = ()
    settled: tuple[Settled, ...] = ()
    skill: SkillCall | None = None

    def __post_init__(self) -> None:
        self.project = project_label(self.project)


decode_note = Decoder(Note).decode


@lru_cache(maxsize=256)
def project_label(folder: str) -> str:
    """A project's folder as the counts name it: from `~` where it can be, since these files get shared."""
    path = Path(folder)
    if path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    return redact(path.as_posix())


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def day_of(seconds: float) -> str:
    """Days are UTC, so that they line up across a team's machines."""
    return _day(int(seconds // 86400))


@lru_cache(maxsize=64)
def _day(number: int) -> str:
    return timestamp(number * 86400)[:10]
