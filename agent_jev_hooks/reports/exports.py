"""A report for other programs: JSON and CSV."""

import csv
import io
import re
from functools import lru_cache

import msgspec

from agent_jev_hooks.display import plain
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.reports.model import Report

COLUMNS = "signature class tool count sessions projects trend fixed_by first_seen last_seen fingerprint"

_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")  # JSON allows these raw, and some terminals obey them.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@＝＋－＠])""")  # Where `;` separates, it starts a cell too.


def as_json(value: object) -> bytes:
    return _C1_CONTROL.sub(lambda match: b"\\u%04x" % match[0][1], msgspec.json.encode(value)) + b"\n"


def as_csv(report: Report) -> bytes:
    trends = wording.Trends(today())
    common = lru_cache(maxsize=1024)(_cell)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS.split())
    writer.writerows(
        (
            _cell(row.signature),
            common(row.kind),
            common(row.tool),
            row.count,
            row.sessions,
            common(", ".join(wording.projects(row))),
            trends.word(row),
            common(wording.fix(row)),
            _cell(row.first_seen),
            _cell(row.last_seen),
            _cell(row.fingerprint),
        )
        for row in report.failures
    )
    return text.getvalue().encode()


def _cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    if text[:1].isalnum() and ";" not in text and text.isprintable():
        return text
    return _FORMULA.sub("'", plain(text))
