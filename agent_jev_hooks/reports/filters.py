"""`--since`, `--project` and `--host`."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from agent_jev_hooks.errors import UserError, unknown
from agent_jev_hooks.paths import project_root
from agent_jev_hooks.state.counts.activity import Activity
from agent_jev_hooks.state.counts.failure_counts import FailureCounts, Folded
from agent_jev_hooks.state.counts.records import day_of, project_label

DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_SPAN = r"(\d{1,4}|last) ?(h(?:ou)?rs?|h|d(?:ays?)?|w(?:eeks?)?|mo(?:nths?)?|y(?:ears?)?)(?: ago)?"
_DAY_SPELLINGS = ("%Y %m %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
"""None in which the day and the month could be mixed up."""


def today() -> date:
    return datetime.now(UTC).date()


def first_day(since: str) -> str:
    """The UTC day that `--since` names."""
    text = " ".join(since.lower().split())
    if span := re.fullmatch(_SPAN, {"today": "0d", "yesterday": "1d"}.get(text, text)):
        days = (1 if span[1] == "last" else int(span[1])) * DAYS_IN[span[2][0]]
        return day_of(max(time.time() - days * 86400, 0))
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.upper())
        return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
    for spelling in _DAY_SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/., ]+", " ", text), spelling).date().isoformat()
    raise UserError(f"--since {since!r} is not a date like 2026-03-31, a span like 12h, 7d, 2w or 3mo, or today.")


def project_name(label: str) -> str:
    return label.rpartition("/")[2] or label


class Filter(NamedTuple):
    since: str = ""
    """A day, as `first_day` gives it."""
    project: str = ""
    """A project's name, or a path in it."""
    host: str = ""

    @classmethod
    def parse(cls, since: str, project: str, host: str | None) -> "Filter":
        return cls(first_day(since) if since else "", project, host or "")

    def describe(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._asdict().items() if value)

    def advice(self, labels: Iterable[str]) -> str:
        """What to try if nothing is left, given the projects that there were."""
        if self.project:
            matches, known = Filter(project=self.project).matcher(), set(labels)
            if not any(matches("", label, "") for label in known):
                return f"--project: {unknown('project', self.project, set(map(project_name, known)))}"
        return "Try without the filters."

    def matcher(self) -> Callable[[str, str, str], bool]:
        """A test of a day, a project's label and a host."""
        is_path = self.project in (".", "..", "~") or "/" in self.project or os.sep in self.project
        folder = Path(os.path.abspath(os.path.expanduser(self.project)))
        labels = {self.project, project_label(str(folder)), project_label(str(project_root(folder)))}

        @cache
        def matches(day: str, label: str, host: str) -> bool:
            ours = label in labels if is_path else self.project.casefold() in ("", project_name(label).casefold())
            return ours and day >= self.since and self.host in ("", host)

        return matches

    def narrow_failures(self, counts: FailureCounts) -> None:
        if not any(self):
            return
        matches = self.matcher()
        for row in counts.failures:
            kept = [bucket for bucket in row.counts if matches(bucket.day, bucket.project, bucket.host)]
            if len(kept) == 1 == len(row.counts) and kept[0].count == row.count:
                continue
            row.counts, row.count = kept, sum(bucket.count for bucket in kept)
            if kept:
                row.sessions = max(1, sum(bucket.sessions for bucket in kept))
                days = [bucket.day for bucket in kept]
                row.first_seen = max(row.first_seen, f"{min(days)}T00:00:00Z") if min(days) else row.first_seen
                row.last_seen = min(row.last_seen, f"{max(days)}T23:59:59Z")
                if row.fix and self.project and row.fix.project not in {bucket.project for bucket in kept}:
                    row.fix = None
        counts.failures = [row for row in counts.failures if row.count]
        counts.folded = Folded()

    def narrow_activity(self, activity: Activity) -> Activity:
        matches = self.matcher()
        tables = {
            name: [row for row in getattr(activity, name) if matches(row.day, row.project, row.host)]
            for name in ("verdicts", "timings", "skills")
        }
        return replace(activity, **tables)
