"""An audit: sort transcripts into sessions, replay them on a few processors, and add up the results."""

import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any

from agent_jev_hooks.hosts.history import Transcript
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.reports.filters import Filter
from agent_jev_hooks.reports.merge import add_up
from agent_jev_hooks.reports.model import AuditReport
from agent_jev_hooks.reports.replay import Replay, Replayed, Session, is_here, latest
from agent_jev_hooks.state.counts.activity import Activity
from agent_jev_hooks.state.counts.records import day_of, project_label

MAX_PROCESSES = 3
BYTES_A_PROCESS = 10 * 2**20
"""Less is not worth starting one for."""
UNKNOWN_PROJECT = Path("/unknown")
TOTALS = ("sessions", "tool_calls", "failed_calls", "duplicate_calls", "unreadable_lines")

_bytes_read: Any = None
"""In a child process, the counter that all of them share."""


def sessions_in(transcripts: Iterable[Transcript], only: Filter) -> list[Session]:
    """Oldest first, so that a remedy is learned before it is needed."""
    grouped: dict[tuple[str, str], list[Transcript]] = {}
    for transcript in sorted(transcripts, key=lambda it: (it.started, -it.size, it.path)):
        grouped.setdefault((transcript.host, transcript.session), []).append(transcript)
    matches, sessions = only.matcher(), []
    for (host, _), group in grouped.items():
        project = _project(min(group, key=lambda it: bool(it.agent)))
        if matches(only.since, project_label(str(project)), host) and _written_since(group, only.since):
            sessions.append(Session(project, group))
    return sessions


def size_of(sessions: Iterable[Session]) -> int:
    return sum(transcript.size for session in sessions for transcript in session.transcripts)


def audit(sessions: Sequence[Session], since: str, progress: Callable[[int], None]) -> tuple[AuditReport, list[str]]:
    """The report, and any mistakes in config and gates. `progress` is told of each further stretch of bytes read."""
    shares = _shares(sessions)
    parts = _in_parallel(shares, since, progress) if len(shares) > 1 else []
    if not parts or _overlap(parts):
        parts = [Replay(since, progress).run(sessions)]
    report = AuditReport(machine="", failures=[], transcripts=sum(len(it.transcripts) for it in sessions))
    add_up(report, [part.report for part in parts])
    report.tidy()
    for name in TOTALS:
        setattr(report, name, sum(getattr(part.report, name) for part in parts))
    report.gate_faults = dict(sum((Counter(part.report.gate_faults) for part in parts), Counter()))
    report.examples = latest(example for part in parts for example in part.report.examples)
    tables = ("verdicts", "timings", "skills")
    rows: dict[str, Any] = {name: [row for part in parts for row in getattr(part.activity, name)] for name in tables}
    report.summarise(Activity(**rows))
    report.events = []  # A replay's times say nothing of the hooks'.
    return report, list(dict.fromkeys(problem for part in parts for problem in part.problems))


def _project(transcript: Transcript) -> Path:
    folder = Path(transcript.folder.replace("\\", "/").replace("\0", "")) if transcript.folder else UNKNOWN_PROJECT
    return project_root(folder) if is_here(folder) else folder


def _written_since(transcripts: Iterable[Transcript], day: str) -> bool:
    """A database's own file lags behind its log, so its date says nothing."""
    return not day or any(it.path.suffix == ".db" or day_of(it.path.stat().st_mtime) >= day for it in transcripts)


def _shares(sessions: Sequence[Session]) -> list[list[Session]]:
    """Even shares of whole projects, since what a gate remembers passes between a project's sessions."""
    sizes: Counter[Path] = Counter()
    for session in sessions:
        sizes[session.project] += size_of([session])
    loads = [0] * max(1, min(MAX_PROCESSES, os.cpu_count() or 1, len(sizes), sizes.total() // BYTES_A_PROCESS))
    share_of = {}
    for project, size in sizes.most_common():
        share_of[project] = lightest = loads.index(min(loads))
        loads[lightest] += size
    return [[session for session in sessions if share_of[session.project] == share] for share in range(len(loads))]


def _overlap(parts: Sequence[Replayed]) -> bool:
    """Whether two processes played the same moment, as when a session was forked into another project."""
    seen: set[int] = set()
    for part in parts:
        if not seen.isdisjoint(part.keys):
            return True
        seen.update(part.keys)
    return False


def _in_parallel(shares: list[list[Session]], since: str, progress: Callable[[int], None]) -> list[Replayed]:
    counter, told = multiprocessing.Value("q", 0), 0
    with ProcessPoolExecutor(len(shares), initializer=_begin, initargs=(counter,)) as pool:
        futures = [pool.submit(_replay, share, since) for share in shares]
        while wait(futures, timeout=0.2).not_done:
            progress((now := counter.value) - told)
            told = now
        return [future.result() for future in futures]


def _begin(counter: Any) -> None:
    global _bytes_read
    _bytes_read = counter


def _replay(sessions: list[Session], since: str) -> Replayed:
    def advance(size: int) -> None:
        with _bytes_read.get_lock():
            _bytes_read.value += size

    return Replay(since, advance).run(sessions)
