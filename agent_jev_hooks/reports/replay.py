"""Play past sessions to the gates, in memory, and count what happens."""

import heapq
import os
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.config import load_config
from agent_jev_hooks.events import Event, StopEvent
from agent_jev_hooks.facts import digest
from agent_jev_hooks.hosts.history import Moment, Transcript, reader
from agent_jev_hooks.hosts.transcripts import Meter
from agent_jev_hooks.outcome import Outcome
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.reports.model import AuditReport, Example
from agent_jev_hooks.runner import Runner
from agent_jev_hooks.state.counts.activity import Activity
from agent_jev_hooks.state.counts.failure_counts import MAX_ROWS
from agent_jev_hooks.state.counts.journal import encode
from agent_jev_hooks.state.counts.notes import ROUTINE, note_of
from agent_jev_hooks.state.counts.records import day_of, decode_note, timestamp
from agent_jev_hooks.state.sessions import Sessions

EXAMPLES_A_GATE = 3
OPEN_RUNNERS = 16


class Session(NamedTuple):
    project: Path
    transcripts: Sequence[Transcript]
    """Its own, its subagents' and any copies of them, oldest first. Of two copies, the fuller comes first."""


class Replayed(NamedTuple):
    report: AuditReport
    activity: Activity
    problems: list[str]
    """Mistakes in config and gates. Untold, a gate that never ran would pass for a quiet one."""
    keys: Sequence[int]
    """Of the moments that were played."""


class Replay:
    def __init__(self, since: str, progress: Callable[[int], None]) -> None:
        """What came before the day `since` is played but not counted. `progress` is told of the bytes read."""
        self._since = since
        self._report = AuditReport(machine="", failures=[])
        self._activity = Activity()
        self._problems: dict[str, None] = {}
        self._meter = Meter(progress)
        self._seen: set[int] = set()
        self._sessions = Sessions(None)
        self._runners: dict[Path, Runner] = {}
        self._env = dict(os.environ)

    def run(self, sessions: Iterable[Session]) -> Replayed:
        with redirect_stdout(sys.stderr):  # What a gate prints must not end up in the JSON.
            for session in sessions:
                self._play(session)
        self._report.unreadable_lines = self._meter.unreadable
        return Replayed(self._report, self._activity, list(self._problems), array("q", self._seen))

    def _play(self, session: Session) -> None:
        runner = self._runner(session.project)
        counted = repeating = False
        for moment, transcript in _interleaved(session.transcripts, lambda it: self._moments(it, session.project)):
            in_range = not self._since or day_of(moment.time) >= self._since
            key = int(digest(moment.key)[:15], 16)
            # A copy that breaks off in mid-turn seems to end on a stop that the fuller one does not have.
            if key in self._seen or (repeating and _is_stop(moment)):
                self._report.duplicate_calls += moment.calls * in_range
                repeating = True
                continue
            self._seen.add(key)
            repeating = False
            if in_range:
                counted |= not moment.key.startswith("start ")
                self._report.tool_calls += moment.calls
                self._report.failed_calls += moment.failed
            for event in moment.events:
                if (outcome := self._handle(runner, event)) and in_range:
                    self._count(outcome, transcript)
        self._report.sessions += counted

    def _moments(self, transcript: Transcript, project: Path) -> Iterator[Moment]:
        return reader(transcript.host)(transcript, project, self._env).moments(self._meter)

    def _runner(self, project: Path) -> Runner:
        """A project that is not on this machine gets the gates of the current one."""
        if not is_here(project):
            project = project_root(Path.cwd())
        if project not in self._runners:
            if len(self._runners) >= OPEN_RUNNERS:
                del self._runners[next(iter(self._runners))]
            runner = self._runners[project] = Runner(load_config(project), self._sessions, replay=True)
            skipped = (f"Skipped {path}: run `agent-jev trust` in its project." for path in runner.config.untrusted)
            self._problems |= dict.fromkeys([*runner.registry.problems, *skipped])
        return self._runners[project]

    def _handle(self, runner: Runner, event: Event) -> Outcome | None:
        outcome = runner.handle(event)
        for run in outcome.runs if outcome else ():
            if run.fault:
                faults = self._report.gate_faults
                faults[run.gate] = faults.get(run.gate, 0) + 1
                if faults[run.gate] == 1:
                    self._problems[f"The gate {run.gate} failed: {run.fault.strip().splitlines()[-1]}"] = None
        return None if outcome is None or outcome.again else outcome

    def _count(self, outcome: Outcome, transcript: Transcript) -> None:
        facts = note_of(outcome)
        if facts.keys() <= ROUTINE and not isinstance(outcome.event, StopEvent):
            return
        note = decode_note(encode(facts))
        self._activity.add(note)
        self._report.add(note)
        if len(self._report.failures) > 2 * MAX_ROWS:
            self._report.tidy()
        for said in outcome.said:
            message, where = (text.encode(errors="replace").decode() for text in (said.text, str(transcript.path)))
            example = Example(said.gate, timestamp(said.time), where, f"{said.tag}: {message}")
            self._report.examples = latest([*self._report.examples, example])


def latest(examples: Iterable[Example]) -> list[Example]:
    """The last few different things that each gate said."""
    by_gate: dict[str, dict[str, Example]] = {}
    for example in sorted(examples, key=lambda it: (it.time, it.message, it.transcript), reverse=True):
        by_gate.setdefault(example.gate, {}).setdefault(example.message, example)
    return [example for gate in sorted(by_gate) for example in list(by_gate[gate].values())[:EXAMPLES_A_GATE]]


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
