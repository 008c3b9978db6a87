"""Combine the counts files of a team's machines."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.reports.model import Report
from agent_jev_hooks.state.counts import store
from agent_jev_hooks.state.counts.failure_counts import FailureCounts, Row

MAX_BYTES = 256 * 2**20


def merge(paths: Sequence[Path]) -> tuple[Report, list[str]]:
    """The same report for any order of the files, and a word on each that was left out."""
    latest, notes = _latest_copies(paths)
    sources = sorted(latest, key=lambda source: (-source.scheme, _machines(source)))
    machines = sorted(machine for source in sources for machine in _machines(source))
    merged = Report(machine="", machines=machines, failures=[], scheme=sources[0].scheme)
    _add_up(merged, sources)
    return merged, notes


def _add_up(merged: FailureCounts, sources: Sequence[FailureCounts]) -> None:
    """Give `merged` the failures of sources that count different events. Their rows are taken, not copied."""
    rows: dict[str, Row] = {}
    combined: dict[str, Row] = {}
    for source in sources:
        merged.folded.rows += source.folded.rows
        merged.folded.count += source.folded.count
        for row in source.failures:
            if (kept := rows.setdefault(row.fingerprint, row)) is not row:
                _absorb(kept, row)
                combined[kept.fingerprint] = kept
    for kept, outdated in _same_across_schemes(list(rows.values())):
        _absorb(kept, rows.pop(outdated.fingerprint))
        combined[kept.fingerprint] = kept
    for row in combined.values():
        row.rebucket()
    merged.failures = list(rows.values())


def _latest_copies(paths: Sequence[Path]) -> tuple[list[Report], list[str]]:
    """Of several copies from one machine, the fullest stands for all."""
    copies: dict[tuple[str, ...], tuple[Report, Path]] = {}
    notes = []
    homes: dict[str, tuple[Path, tuple[str, ...]]] = {}
    for path in dict.fromkeys(paths):
        source = _read(path)
        machines = _machines(source)
        for machine in machines:
            other, others = homes.setdefault(machine, (path, machines))
            if others != machines:
                raise UserError(
                    f"{path} and {other} both hold the counts of machine {machine!r}, and one of them is already a "
                    "merge, so they cannot be told apart. Merge the machines' own files."
                )
        if machines in copies:
            (_, older), (source, path) = sorted([(source, path), copies[machines]], key=lambda it: _fullness(it[0]))
            notes.append(f"Left out {older}: {path} is from the same machine, and has counted at least as much.")
        copies[machines] = source, path
    return [source for source, _ in copies.values()], notes


def _read(path: Path) -> Report:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 2**20} MB, too large for a failure_counts.json.")
    try:
        source = store.parse(path, Report)
    except store.DAMAGE as error:
        raise UserError(f"{path} is not a whole failure_counts.json: {error}") from None
    for day in sorted({bucket.day for row in source.failures for bucket in row.counts}):
        if not re.fullmatch(r"(\d{4}-\d\d-\d\d)?", day):
            raise UserError(f"{path} has the day {day!r}, where a failure_counts.json has one like 2026-03-31.")
    if not _machines(source):
        raise UserError(f"{path} names no machine. An audit cannot be merged: its failures may be in live counts too.")
    return source


def _machines(source: Report) -> tuple[str, ...]:
    return (source.machine,) if source.machine else tuple(sorted(source.machines))


def _fullness(source: Report) -> tuple[int, str, bytes]:
    """A machine's total only ever grows. The content breaks a tie, so that the order of the files never does."""
    last_fix = max((row.fix.time for row in source.failures if row.fix), default="")
    return source.total, last_fix, msgspec.json.encode(source.failures)


def _same_across_schemes(rows: list[Row]) -> list[tuple[Row, Row]]:
    """Pairs of rows that read the same, and whose fingerprints came from different releases. The newer is first."""
    if len({row.scheme for row in rows}) < 2:
        return []
    newest: dict[tuple[str, str, str], Row] = {}
    pairs = []
    for row in sorted(rows, key=lambda row: (-row.scheme, -row.count, row.fingerprint)):
        kept = newest.setdefault((row.kind, row.tool, row.signature), row)
        if kept.scheme > row.scheme:
            pairs.append((kept, row))
    return pairs


def _absorb(kept: Row, row: Row) -> None:
    kept.count += row.count
    kept.sessions += row.sessions
    kept.scheme = max(kept.scheme, row.scheme)
    kept.first_seen = min(kept.first_seen, row.first_seen)
    kept.last_seen = max(kept.last_seen, row.last_seen)
    kept.last_session = ""
    kept.counts += row.counts
    if row.fix and (kept.fix is None or row.fix.time > kept.fix.time):
        kept.fix = row.fix
