"""An audit: sort transcripts into sessions, replay them on a few processors, and add up the results."""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from agent_jev_hooks.hosts.history import Transcript
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.reports.filters import Filter
from agent_jev_hooks.reports.model import AuditReport, Example
from agent_jev_hooks.reports.replay import Played, Replay, Session, is_here
from agent_jev_hooks.state.counts.activity import Activity
from agent_jev_hooks.state.counts.failure_counts import MAX_ROWS
from agent_jev_hooks.state.counts.records import day_of, decode_note, project_label

MAX_PROCESSES = 3
"""Each takes about 45 MB."""
BATCH_BYTES = 4 * 2**20
BATCHES_AHEAD = 12
EXAMPLES_A_GATE = 3
UNKNOWN_PROJECT = Path("/unknown")


def sessions_in(transcripts: Iterable[Transcript], only: Filter) -> list[Session]:
    """Project by project, and oldest first, so that a remedy is learned before it is needed."""
    grouped: dict[tuple[str, str], list[Transcript]] = {}
    for transcript in sorted(transcripts, key=lambda it: (it.started, -it.size, it.path)):
        grouped.setdefault((transcript.host, transcript.session), []).append(transcript)
    matches = only.matcher()
    projects: dict[Path, list[Session]] = {}
    for (host, _), group in grouped.items():
        project = _project(min(group, key=lambda it: bool(it.agent)))
        if matches(only.since, project_label(str(project)), host) and _written_since(group, only.since):
            projects.setdefault(project, []).append(Session(project, group))
    return [session for sessions in projects.values() for session in sessions]


def audit(sessions: Sequence[Session], since: str, progress: Callable[[int], None]) -> tuple[AuditReport, list[str]]:
    """The report, and any mistakes in config and gates. `progress` is told of each further stretch of bytes read."""
    report = AuditReport(machine="", failures=[], transcripts=sum(len(it.transcripts) for it in sessions))
    activity = Activity()
    totals: Counter[str] = Counter()
    problems: dict[str, None] = {}
    for played in _played(sessions, since, progress):
        totals += played.totals
        problems |= dict.fromkeys(played.problems)
        for note in map(decode_note, played.notes):
            activity.add(note)
            report.add(note)
        if len(report.failures) > 2 * MAX_ROWS:
            report.tidy()
        for gate, error in played.faults:
            if gate not in report.gate_faults:
                problems[f"The gate {gate} failed: {error}"] = None
            report.gate_faults[gate] = report.gate_faults.get(gate, 0) + 1
        report.examples = _latest([*report.examples, *played.examples])
    for name, total in totals.items():
        setattr(report, name, total)
    report.tidy()
    report.summarise(activity)
    report.events = []  # A replay's times say nothing of the hooks'.
    return report, list(problems)


def _project(transcript: Transcript) -> Path:
    folder = Path(transcript.folder.replace("\\", "/").replace("\0", "")) if transcript.folder else UNKNOWN_PROJECT
    return project_root(folder) if is_here(folder) else folder


def _written_since(transcripts: Iterable[Transcript], day: str) -> bool:
    """A database's own file lags behind its log, so its date says nothing."""
    return not day or any(it.path.suffix == ".db" or day_of(it.path.stat().st_mtime) >= day for it in transcripts)


def _latest(examples: Iterable[Example]) -> list[Example]:
    """The last few different things that each gate said."""
    by_gate: dict[str, dict[str, Example]] = {}
    for example in sorted(examples, key=lambda it: (it.time, it.message, it.transcript), reverse=True):
        by_gate.setdefault(example.gate, {}).setdefault(example.message, example)
    return [example for gate in sorted(by_gate) for example in list(by_gate[gate].values())[:EXAMPLES_A_GATE]]


def _played(sessions: Sequence[Session], since: str, progress: Callable[[int], None]) -> Iterator[Played]:
    """Other processes play ahead. This one plays a session again if they knew too little, so the result is the same."""
    replay, batches = Replay(since, progress), deque(_batches(sessions))
    if (processes := min(MAX_PROCESSES, os.cpu_count() or 1, len(batches))) < 2:
        yield from map(replay.play, sessions)
        return
    begun: deque[tuple[list[Session], Future[list[Played]]]] = deque()
    context = multiprocessing.get_context("spawn")  # A fork would inherit the gates' idle threads as dead ones.
    with ProcessPoolExecutor(processes, context, _end_with_parent) as pool:
        while batches or begun:
            while batches and len(begun) < BATCHES_AHEAD:
                batch = batches.popleft()
                memories = {session.project: dict(replay.memories[session.project]) for session in batch}
                begun.append((batch, pool.submit(_play_ahead, batch, since, memories)))
            batch, ahead = begun.popleft()
            yield from map(replay.play, batch, ahead.result())


def _batches(sessions: Iterable[Session]) -> list[list[Session]]:
    batches: list[list[Session]] = []
    room = 0
    for session in sessions:
        if room <= 0:
            batches.append([])
            room = BATCH_BYTES
        batches[-1].append(session)
        room -= session.size
    return batches


def _end_with_parent() -> None:
    """Quietly at Ctrl-C, and also if the parent is killed, which a pool's processes would outlive for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


_childs_replay = cache(Replay)


def _play_ahead(batch: list[Session], since: str, memories: dict[Path, dict[str, Any]]) -> list[Played]:
    replay = _childs_replay(since)  # It keeps its gates loaded.
    replay.keys.clear()
    replay.memories.update(memories)
    return [replay.play(session) for session in batch]
