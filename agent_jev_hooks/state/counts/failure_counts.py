"""`failure_counts.json`: each distinct failure, and where and when it was seen."""

import os
from functools import cached_property
from operator import attrgetter
from typing import Annotated, ClassVar, Self

from msgspec import Meta, Struct, field

from agent_jev_hooks.signals.fingerprint import SCHEME
from agent_jev_hooks.state.counts.base import Tally
from agent_jev_hooks.state.counts.records import Failed, Note, day_of, timestamp

MAX_ROWS = 5_000
MAX_BUCKETS = 20_000

Count = Annotated[int, Meta(ge=0, le=2**53)]
Day = Annotated[str, Meta(max_length=10)]


class Bucket(Struct, gc=False):
    project: str
    host: str
    day: Day
    """Empty for old days that were added together to save room."""
    count: Count = 0
    sessions: Count = 0
    """The sessions that met the failure here for their first time."""


class LastFix(Struct, gc=False):
    """What was done between a failure and the same command's success."""

    time: str
    project: str
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Row(Struct, gc=False):
    fingerprint: str
    kind: str = field(name="class")
    tool: str
    signature: str
    count: Count
    sessions: Count
    first_seen: str
    last_seen: str
    last_session: str = ""
    scheme: int = 1
    fix: LastFix | None = None
    counts: list[Bucket] = []  # msgspec makes a new list each time.

    def bucket(self, project: str, host: str, day: str) -> Bucket:
        for bucket in reversed(self.counts):
            if bucket.day == day and bucket.project == project and bucket.host == host:
                return bucket
        self.counts.append(Bucket(project, host, day))
        return self.counts[-1]

    def rebucket(self) -> None:
        """Add together the buckets of one project, host and day."""
        merged: dict[tuple[str, str, str], Bucket] = {}
        for bucket in self.counts:
            kept = merged.setdefault((bucket.day, bucket.project, bucket.host), bucket)
            if kept is not bucket:
                kept.count += bucket.count
                kept.sessions += bucket.sessions
        self.counts = [merged[key] for key in sorted(merged)]


class Folded(Struct):
    """The rows that were dropped to keep the file small."""

    rows: Count = 0
    count: Count = 0


class FailureCounts(Tally, kw_only=True):
    file_name: ClassVar[str] = "failure_counts.json"

    machine: str
    """Random, and made when the file is."""
    scheme: int = SCHEME
    folded: Folded = field(default_factory=Folded)
    failures: list[Row]

    @classmethod
    def empty(cls) -> Self:
        return cls(machine=os.urandom(16).hex(), failures=[])

    @property
    def total(self) -> int:
        return self.folded.count + sum(row.count for row in self.failures)

    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {row.fingerprint: row for row in self.failures}

    @cached_property
    def _outdated(self) -> dict[tuple[str, str, str], Row]:
        return {(row.kind, row.tool, row.signature): row for row in self.failures if row.scheme < SCHEME}

    def add(self, note: Note) -> bool:
        if note.fixed and (row := self._rows.get(note.fixed.fingerprint)):
            fix = LastFix(timestamp(note.time), note.project, note.fixed.commands, note.fixed.paths)
            if row.fix is None or row.fix.time <= fix.time:
                row.fix = fix
            return True
        if note.failure is None:
            return False
        now = timestamp(note.time)
        row = self._row(note.failure, now)
        bucket = row.bucket(note.project, note.host, day_of(note.time))
        # A very long session's ledger is cut down, and forgets that it has met this failure.
        new_session = note.failure.new_session not in ("", row.last_session) or not row.sessions
        row.last_session = note.failure.new_session or row.last_session
        for tally in (row, bucket):
            tally.count += 1
            tally.sessions += new_session
        row.first_seen, row.last_seen = min(row.first_seen, now), max(row.last_seen, now)
        return True

    def _row(self, failed: Failed, now: str) -> Row:
        """The failure's row. After an upgrade that changed fingerprints, it takes over the one that reads the same."""
        row = self._rows.get(failed.fingerprint)
        if row is None:
            row = self._outdated.pop((failed.kind, failed.tool, failed.signature), None)
            if row is None or row.scheme >= failed.scheme:
                row = Row(failed.fingerprint, failed.kind, failed.tool, failed.signature, 0, 0, now, now)
                self.failures.append(row)
            self._rows.pop(row.fingerprint, None)
            self._rows[failed.fingerprint] = row
        row.fingerprint, row.scheme = failed.fingerprint, failed.scheme
        self.scheme = max(self.scheme, failed.scheme)
        return row

    def sort(self) -> None:
        """Most frequent first, then most widespread, then most recent."""
        self.failures.sort(key=attrgetter("count", "sessions", "last_seen", "fingerprint"), reverse=True)

    def tidy(self) -> None:
        self.sort()
        self._drop_rows()
        self._drop_days()

    def _drop_rows(self) -> None:
        """Fold the rarest and oldest rows into a total. The newest tenth is spared, or nothing new could recur."""
        if (excess := len(self.failures) - MAX_ROWS) <= 0:
            return
        candidates = sorted(self.failures, key=attrgetter("last_seen"))[: -MAX_ROWS // 10]
        dropped = sorted(candidates, key=attrgetter("count"))[:excess]
        self.folded.rows += len(dropped)
        self.folded.count += sum(row.count for row in dropped)
        gone = set(map(id, dropped))
        self.failures = [row for row in self.failures if id(row) not in gone]
        for index in ("_rows", "_outdated"):
            vars(self).pop(index, None)

    def _drop_days(self) -> None:
        """Add the oldest days together. If there are too many projects for that to do, forget their breakdown."""
        for forget in (False, True):
            if (excess := sum(len(row.counts) for row in self.failures) - MAX_BUCKETS) <= 0:
                return
            buckets = [bucket for row in self.failures for bucket in row.counts if forget or bucket.day]
            oldest = sorted(buckets, key=attrgetter("day"))[: excess + MAX_BUCKETS // 4]
            for bucket in oldest:
                bucket.day = ""
            gone = set(map(id, oldest if forget else ()))
            for row in self.failures:
                row.counts = [bucket for bucket in row.counts if id(bucket) not in gone]
                row.rebucket()
