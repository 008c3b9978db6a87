"""Play past sessions to the gates, in memory, and note what happens."""

import heapq
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from agent_jev_hooks.config import load_config
from agent_jev_hooks.events import Event, StopEvent
from agent_jev_hooks.facts import digest
from agent_jev_hooks.hosts.history import Moment, Transcript, reader
from agent_jev_hooks.hosts.transcripts import Meter
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.reports.model import Example
from agent_jev_hooks.reports.scratch import Scratch
from agent_jev_hooks.runner import Runner
from agent_jev_hooks.state.counts.journal import encode
from agent_jev_hooks.state.counts.notes import ROUTINE, note_of
from agent_jev_hooks.state.counts.records import day_of, timestamp
from agent_jev_hooks.state.outcome import Outcome


class Session(NamedTuple):
    project: Path
    transcripts: Sequence[Transcript]
    """Its own, its subagents' and any copies of them, oldest first. Of two copies, the fuller comes first."""

    @property
    def size(self) -> int:
        return sum(transcript.size for transcript in self.transcripts)


@dataclass
class Played:
    """What came of one session."""

    totals: Counter[str] = field(default_factory=Counter)
    """By the names of `AuditReport`'s fields."""
    notes: list[bytes] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """Each a gate's name and its error."""
    problems: list[str] = field(default_factory=list)
    """Mistakes in config and gates. Untold, a gate that never ran would pass for a quiet one."""
    keys: set[int] = field(default_factory=set)
    """Of the moments that were new."""
    recalled: dict[str, Any] = field(default_factory=dict)
    remembered: dict[str, Any] = field(default_factory=dict)


class Replay:
    """Plays sessions in order. Only two things pass from one to the next: `keys` and `memories`."""

    def __init__(self, since: str, progress: Callable[[int], None] = lambda size: None) -> None:
        """What came before the day `since` is played but not counted. `progress` is told of the bytes read."""
        self.keys: set[int] = set()
        """Of the moments played so far, which a resumed or forked session repeats."""
        self.memories: defaultdict[Path, dict[str, Any]] = defaultdict(dict)
        """What gates remember of each project."""
        self._since, self._progress = since, progress
        self._scratch = scratch = Scratch()
        self._runner = lru_cache(maxsize=2)(lambda project: Runner(load_config(project), scratch, replay=True))
        self._env = dict(os.environ)

    def play(self, session: Session, ahead: Played | None = None) -> Played:
        """`ahead` is the same session as played elsewhere. It stands, unless what has happened since bears on it."""
        memory = self.memories[session.project]
        if ahead and self.keys.isdisjoint(ahead.keys) and all(memory.get(k) == v for k, v in ahead.recalled.items()):
            played = ahead
            self._progress(session.size)
        else:
            with redirect_stdout(sys.stderr):  # What a gate prints must not end up in the JSON.
                played = self._play(session)
        self.keys |= played.keys
        memory |= played.remembered
        return played

    def _play(self, session: Session) -> Played:
        # A project that is not on this machine gets the gates of the current one.
        runner = self._runner(session.project if is_here(session.project) else project_root(Path.cwd()))
        skipped = (f"Skipped {path}: run `agent-jev trust` in its project." for path in runner.config.untrusted)
        played = Played(problems=[*runner.registry.problems, *skipped])
        memory = self._scratch.begin(self.memories[session.project])
        meter = Meter(self._progress)
        heard = any(gate.hook == "before_tool" for gate in runner.registry.gates)

        def read(transcript: Transcript) -> Iterator[Moment]:
            return reader(transcript.host)(transcript, session.project, self._env, heard).moments(meter)

        repeating = False
        for moment, transcript in _interleaved(session.transcripts, read):
            in_range = not self._since or day_of(moment.time) >= self._since
            key = int(digest(moment.key)[:15], 16)
            # A copy that breaks off in mid-turn seems to end on a stop that the fuller one does not have.
            if repeating := key in self.keys or key in played.keys or (repeating and _is_stop(moment)):
                played.totals["duplicate_calls"] += moment.calls * in_range
                continue
            played.keys.add(key)
            if in_range and not moment.key.startswith("start "):
                played.totals["sessions"] = 1
                played.totals["tool_calls"] += moment.calls
                played.totals["failed_calls"] += moment.failed
            for event in moment.events:
                if (outcome := _handle(runner, event, played)) and in_range:
                    _note(outcome, transcript, played)
        played.totals["unreadable_lines"] = meter.unreadable
        played.recalled, played.remembered = memory.recalled, dict(memory)
        return played


def _handle(runner: Runner, event: Event, played: Played) -> Outcome | None:
    if (outcome := runner.handle(event)) is None:
        return None
    played.faults += [(run.gate, run.fault.strip().splitlines()[-1]) for run in outcome.runs if run.fault]
    return None if outcome.again else outcome


def _note(outcome: Outcome, transcript: Transcript, played: Played) -> None:
    facts = note_of(outcome)
    if not facts.keys() <= ROUTINE or isinstance(outcome.event, StopEvent):
        played.notes.append(encode(facts))
    for said in outcome.said:
        message, where = (text.encode(errors="replace").decode() for text in (said.text, str(transcript.path)))
        played.examples.append(Example(said.gate, timestamp(said.time), where, f"{said.tag}: {message}"))


def _is_stop(moment: Moment) -> bool:
    return any(isinstance(event, StopEvent) for event in moment.events)


def is_here(folder: Path) -> bool:
    return folder.is_absolute() and os.path.isdir(folder)


def _interleaved(
    transcripts: Sequence[Transcript], read: Callable[[Transcript], Iterator[Moment]]
) -> Iterator[tuple[Moment, Transcript]]:
    """The moments of a session and its subagents in order of time. A file is opened only once its time has come."""
    agents: dict[str, list[Transcript]] = {}
    for transcript in transcripts:
        agents.setdefault(transcript.agent, []).append(transcript)

    def stream(copies: list[Transcript]) -> Iterator[tuple[Moment, Transcript]]:
        return ((moment, transcript) for transcript in copies for moment in read(transcript))

    order = count()
    heap: list[tuple[float, int, tuple[Moment, Transcript] | None, Iterator[tuple[Moment, Transcript]]]]
    heap = sorted((copies[0].started, next(order), None, stream(copies)) for copies in agents.values())
    while heap:
        _, _, current, rest = heapq.heappop(heap)
        if current:
            yield current
        if not heap:
            yield from rest
        elif following := next(rest, None):
            heapq.heappush(heap, (following[0].time, next(order), following, rest))
