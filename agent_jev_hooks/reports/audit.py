"""Replay past transcripts through the gates, in memory."""

import heapq
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

from agent_jev_hooks.config import load_config
from agent_jev_hooks.events import Event, StopEvent
from agent_jev_hooks.hosts.history import Moment, Transcript, reader
from agent_jev_hooks.hosts.transcripts import Meter
from agent_jev_hooks.outcome import Outcome
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.reports.filters import Filter
from agent_jev_hooks.reports.model import AuditReport, Example
from agent_jev_hooks.runner import Runner
from agent_jev_hooks.state.counts.activity import Activity
from agent_jev_hooks.state.counts.failure_counts import MAX_ROWS
from agent_jev_hooks.state.counts.journal import encode
from agent_jev_hooks.state.counts.notes import note_of
from agent_jev_hooks.state.counts.records import day_of, decode_note, project_label, timestamp
from agent_jev_hooks.state.sessions import Sessions

EXAMPLES_A_GATE = 3
OPEN_RUNNERS = 16
UNKNOWN_PROJECT = Path("/unknown")


class Audit:
    def __init__(self, only: Filter) -> None:
        self.problems: dict[str, None] = {}
        """Mistakes in config and gates, each once. Without them, a gate that never ran would pass for a quiet one."""
        self._only, self._matches = only, only.matcher()
        self._report = AuditReport(machine="", failures=[])
        self._activity = Activity()
        self._meter = Meter()
        self._seen: set[int] = set()
        self._examples: dict[str, list[Example]] = {}
        self._sessions = Sessions(None)
        self._runners: dict[Path, Runner] = {}
        self._env = dict(os.environ)

    def wanted(self, transcript: Transcript) -> bool:
        last_write = day_of(transcript.path.stat().st_mtime + 86400)  # A database's own file lags behind its log.
        return self._matches(last_write, project_label(str(_project(transcript))), transcript.host)

    def run(self, transcripts: Sequence[Transcript], progress: Callable[[int], None]) -> AuditReport:
        """`progress` is told of each further stretch of bytes that has been read."""
        self._meter = Meter(progress)
        with redirect_stdout(sys.stderr):  # What a gate prints must not end up in the JSON.
            for session in _by_session(transcripts):
                self._replay(session)
        report = self._report
        report.transcripts, report.unreadable_lines = len(transcripts), self._meter.unreadable
        report.tidy()
        report.summarise(self._activity)
        report.events = []  # A replay's times say nothing of the hooks'.
        report.examples = [example for _, examples in sorted(self._examples.items()) for example in examples]
        return report

    def _replay(self, transcripts: Sequence[Transcript]) -> None:
        first = min(transcripts, key=lambda transcript: bool(transcript.agent))
        project, counted, repeating = _project(first), False, False
        runner = self._runner(project)
        for moment, transcript in _interleaved(transcripts, lambda it: self._moments(it, project)):
            in_range = day_of(moment.time) >= self._only.since
            # A copy that breaks off in mid-turn seems to end on a stop that the fuller one does not have.
            if (key := hash(moment.key)) in self._seen or (repeating and _is_stop(moment)):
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
        if not _is_here(project):
            project = project_root(Path.cwd())
        if project not in self._runners:
            if len(self._runners) >= OPEN_RUNNERS:
                del self._runners[next(iter(self._runners))]
            runner = self._runners[project] = Runner(load_config(project), self._sessions, replay=True)
            skipped = (f"Skipped {path}: run `agent-jev trust` in its project." for path in runner.config.untrusted)
            self.problems |= dict.fromkeys([*runner.registry.problems, *skipped])
        return self._runners[project]

    def _handle(self, runner: Runner, event: Event) -> Outcome | None:
        outcome = runner.handle(event)
        for run in outcome.runs if outcome else ():
            if run.fault:
                faults = self._report.gate_faults
                faults[run.gate] = faults.get(run.gate, 0) + 1
                if faults[run.gate] == 1:
                    self.problems[f"The gate {run.gate} failed: {run.fault.strip().splitlines()[-1]}"] = None
        return None if outcome is None or outcome.again else outcome

    def _count(self, outcome: Outcome, transcript: Transcript) -> None:
        note = decode_note(encode(note_of(outcome)))
        self._activity.add(note)
        self._report.add(note)
        if len(self._report.failures) > 2 * MAX_ROWS:
            self._report.tidy()
        for said in outcome.said:
            message = f"{said.tag}: {said.text}".encode(errors="replace").decode()
            where = os.fsencode(transcript.path).decode(errors="replace")
            examples = [it for it in self._examples.get(said.gate, ()) if it.message != message]
            examples.append(Example(said.gate, timestamp(said.time), where, message))
            self._examples[said.gate] = heapq.nlargest(EXAMPLES_A_GATE, examples, key=lambda it: it.time)


def _is_stop(moment: Moment) -> bool:
    return any(isinstance(event, StopEvent) for event in moment.events)


def _is_here(folder: Path) -> bool:
    return folder.is_absolute() and os.path.isdir(folder)


def _project(transcript: Transcript) -> Path:
    folder = Path(transcript.folder.replace("\\", "/").replace("\0", "")) if transcript.folder else UNKNOWN_PROJECT
    return project_root(folder) if _is_here(folder) else folder


def _by_session(transcripts: Iterable[Transcript]) -> Iterable[list[Transcript]]:
    """Oldest first, so that remedies are learned before they are needed. Of two copies, the fuller comes first."""
    sessions: dict[tuple[str, str], list[Transcript]] = {}
    for transcript in sorted(transcripts, key=lambda it: (it.started, -it.size, it.path)):
        sessions.setdefault((transcript.host, transcript.session), []).append(transcript)
    return sessions.values()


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
