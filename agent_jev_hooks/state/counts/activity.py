"""The smaller counts files: what the gates said, what came of it, our own time, skill calls and debug samples."""

import math
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from msgspec import Struct, field

from agent_jev_hooks.facts import Action
from agent_jev_hooks.state.counts.base import Tally
from agent_jev_hooks.state.counts.followups import Next
from agent_jev_hooks.state.counts.records import Note, Said, day_of

MAX_ROWS = 3_000
MAX_REASONS = 100
MAX_SAMPLES = 1_000
STEPS_PER_DOUBLING = 4


class Daily(Struct):
    """A row that counts one thing for one day, project and host."""

    key_length: ClassVar[int]
    """How many of the leading fields say what is counted. The rest are the counts."""

    day: str
    project: str
    host: str

    @property
    def key(self) -> tuple[Any, ...]:
        return (type(self), *(getattr(self, name) for name in self.__struct_fields__[: self.key_length]))


class Verdicts(Daily):
    key_length: ClassVar[int] = 8

    gate: str
    tag: str
    action: Action
    shown: bool
    at_stop: bool
    count: int = 0
    next: dict[Next, int] = field(default_factory=dict)


class Timings(Daily):
    key_length: ClassVar[int] = 4

    hook: str
    steps: dict[int, int] = field(default_factory=dict)
    """Events by our own time: step n took about 2^(n/4) microseconds."""


class SkillCalls(Daily):
    key_length: ClassVar[int] = 4

    name: str
    calls: int = 0
    failures: int = 0
    timed: int = 0
    """The calls whose duration is known."""
    seconds: float = 0.0


D = TypeVar("D", bound=Daily)
K = TypeVar("K")


def _bump(counter: dict[K, int], key: K) -> None:
    counter[key] = counter.get(key, 0) + 1


class Activity(Tally, kw_only=True):
    file_name: ClassVar[str] = "activity.json"

    verdicts: list[Verdicts] = field(default_factory=list)
    timings: list[Timings] = field(default_factory=list)
    skills: list[SkillCalls] = field(default_factory=list)

    @cached_property
    def _index(self) -> dict[tuple[Any, ...], Any]:
        return {row.key: row for row in (*self.verdicts, *self.timings, *self.skills)}

    def _row(self, rows: list[D], kind: type[D], *key: Any) -> D:
        row: D | None = self._index.get((kind, *key))
        if row is None:
            row = self._index[kind, *key] = kind(*key)
            rows.append(row)
        return row

    def _verdicts(self, note: Note, said: Said, time: float) -> Verdicts:
        what = (said.gate, said.tag, said.action, said.shown, said.at_stop)
        return self._row(self.verdicts, Verdicts, day_of(time), note.project, note.host, *what)

    def add(self, note: Note) -> bool:
        place = (day_of(note.time), note.project, note.host)
        if note.hook:
            step = round(STEPS_PER_DOUBLING * math.log2(max(note.micros, 1)))
            _bump(self._row(self.timings, Timings, *place, note.hook).steps, step)
        for said in note.said:
            self._verdicts(note, said, note.time).count += 1
        for settled in note.settled:
            _bump(self._verdicts(note, settled, settled.time).next, settled.next)
        if note.skill:
            row = self._row(self.skills, SkillCalls, *place, note.skill.name)
            row.calls += 1
            row.failures += note.skill.failed
            row.timed += note.skill.seconds is not None
            row.seconds += note.skill.seconds or 0.0
        return True

    def tidy(self) -> None:
        for rows in (self.verdicts, self.timings, self.skills):
            rows.sort(key=lambda row: row.day)
            del rows[:-MAX_ROWS]
        vars(self).pop("_index", None)


class StopChecks(Tally, kw_only=True):
    file_name: ClassVar[str] = "stop_checks.json"

    stops_checked: int = 0
    stops_blocked: int = 0
    blocks: dict[str, int] = field(default_factory=dict)
    """By reason."""
    next: dict[Next, int] = field(default_factory=dict)

    def add(self, note: Note) -> bool:
        reasons = [said.tag for said in note.said if _blocked_a_stop(said)]
        follow_ups = [settled.next for settled in note.settled if _blocked_a_stop(settled)]
        self.stops_checked += note.hook == "on_stop"
        self.stops_blocked += bool(reasons)
        for reason in reasons:
            _bump(self.blocks, reason if reason in self.blocks or len(self.blocks) < MAX_REASONS else "other")
        for came_next in follow_ups:
            _bump(self.next, came_next)
        return note.hook == "on_stop" or bool(follow_ups)


def _blocked_a_stop(said: Said) -> bool:
    return said.at_stop and said.shown and said.action != "advise"


class DebugSamples(Tally, kw_only=True):
    file_name: ClassVar[str] = "debug_samples.json"

    samples: dict[str, str] = field(default_factory=dict)
    """By fingerprint, oldest first."""

    def add(self, note: Note) -> bool:
        if note.failure is None or note.sample is None or note.failure.fingerprint in self.samples:
            return False
        self.samples[note.failure.fingerprint] = note.sample
        return True

    def tidy(self) -> None:
        self.samples = dict(list(self.samples.items())[-MAX_SAMPLES:])
