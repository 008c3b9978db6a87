"""A report as one HTML file that loads nothing else."""

from base64 import b64encode
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent_jev_hooks.display import counted, plain
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.reports.model import AuditReport, Report

ASSETS = Path(__file__).with_name("assets")
MAX_ROWS = 1_000
MIN_BARS, MAX_BARS = 14, 90
COLOURS = 5
"""The commonest classes get one each, and the rest share a grey."""


class Bar(NamedTuple):
    first_day: date
    parts: list[int]
    """Failures in each coloured class, then in all the others."""


def render(report: Report, scope: str, top: int) -> str:
    """The page lists `top` failures until it is asked for more."""
    by_class: Counter[str] = Counter()
    for row in report.failures:
        by_class[row.kind] += row.count
    colours = {kind: number for number, (kind, _) in enumerate(by_class.most_common(COLOURS))}
    script = (ASSETS / "page.js").read_text(encoding="utf-8")
    days_a_bar, bars = _bars(report, colours)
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
        days_a_bar=days_a_bar,
        bars=bars,
        top=top,
        trends=wording.Trends(today()),
        wording=wording,
        counted=counted,
        today=today(),
        script_hash=b64encode(sha256(script.removesuffix("\n").encode()).digest()).decode(),
    )


def _as_text(value: object) -> object:
    """Runs on every value before it is escaped."""
    if type(value) is int:
        return f"{value:,}"
    if type(value) is float:
        return f"{value:g}"
    return plain(value) if type(value) is str else value


def _bars(report: Report, colours: dict[str, int]) -> tuple[int, list[Bar]]:
    """The days in a bar, and the bars from the first failure to the last, which for an audit may be long ago."""
    by_label: defaultdict[str, list[int]] = defaultdict(lambda: [0] * (COLOURS + 1))
    for row in report.failures:
        colour = colours.get(row.kind, COLOURS)
        for bucket in row.counts:
            by_label[bucket.day][colour] += bucket.count
    by_day = {}
    for label, parts in by_label.items():
        with suppress(ValueError):  # The undated total of old days.
            by_day[date.fromisoformat(label).toordinal()] = parts
    if not by_day:
        return 1, []
    last = max(by_day)
    span = max(last - min(by_day) + 1, MIN_BARS)
    step = 1 if span <= MAX_BARS else wording.WEEK * ceil(span / wording.WEEK / MAX_BARS)
    starts = range(last - step + 1, last - span - step + 1, -step)
    bars = [Bar(date.fromordinal(max(start, 1)), [0] * (COLOURS + 1)) for start in starts]
    for day, parts in by_day.items():
        for colour, count in enumerate(parts):
            bars[(last - day) // step].parts[colour] += count
    return step, bars[::-1]
