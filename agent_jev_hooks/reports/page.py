"""A report as one HTML file that loads nothing else."""

from base64 import b64encode
from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent_jev_hooks import __version__
from agent_jev_hooks.display import counted, plain
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.reports.model import NEXT, AuditReport, Report

ASSETS = Path(__file__).with_name("assets")
MAX_ROWS = 1_000
MIN_DAYS, MAX_DAYS = 14, 90
COLOURS = 5
"""The commonest classes get one each, and the rest share a grey."""


class Day(NamedTuple):
    label: str
    parts: list[int]
    """Failures in each coloured class, then in all the others."""


def render(report: Report, scope: str) -> str:
    by_class: Counter[str] = Counter()
    for row in report.failures:
        by_class[row.kind] += row.count
    colours = {kind: number for number, (kind, _) in enumerate(by_class.most_common(COLOURS))}
    script = (ASSETS / "page.js").read_text(encoding="utf-8")
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    return environment.get_template("page.html.j2").render(
        report=report,
        audit=isinstance(report, AuditReport),
        scope=scope,
        rows=report.failures[:MAX_ROWS],
        recurring=[row.count for row in report.failures if row.count > 1],
        classes=by_class.most_common(),
        colours=colours,
        grey=COLOURS,
        days=_days(report, colours),
        trends=wording.Trends(today()),
        wording=wording,
        counted=counted,
        outcomes=dict(
            zip(NEXT, ("Check passed", "Check failed", "Changed course", "Carried on"), strict=True),
        ),
        today=today(),
        version=__version__,
        script_hash=b64encode(sha256(script.removesuffix("\n").encode()).digest()).decode(),
    )


def _as_text(value: object) -> object:
    """Runs on every value before it is escaped."""
    if type(value) is int:
        return f"{value:,}"
    return plain(value) if type(value) is str else value


def _days(report: Report, colours: dict[str, int]) -> list[Day]:
    """The days up to the last failure, which for an audit or an old file may be long ago."""
    seen: dict[str, list[int]] = {}
    for row in report.failures:
        colour = colours.get(row.kind, COLOURS)
        for bucket in row.counts:
            if bucket.day not in seen:
                seen[bucket.day] = [0] * (COLOURS + 1)
            seen[bucket.day][colour] += bucket.count
    dates = []
    for label in seen:
        with suppress(ValueError):  # The undated total of old days.
            dates.append(max(date.fromisoformat(label), date.fromtimestamp(0)))
    if not dates:
        return []
    first, last = min(dates), max(dates)
    length = min(max((last - first).days + 1, MIN_DAYS), MAX_DAYS)
    labels = [(last - timedelta(days=ago)).isoformat() for ago in reversed(range(length))]
    return [Day(label, seen.get(label, [])) for label in labels]
