"""Give a report in the format that was asked for. Each format's libraries load only when it is used."""

import sys
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.reports.model import Report


class Format(NamedTuple):
    as_json: bool
    as_csv: bool
    html: Path | None
    suggest: bool
    top: int


def emit(report: Report, form: Format, scope: str, if_empty: str) -> None:
    """`scope` names the filters, and `if_empty` is the next step when nothing failed."""
    if form.as_json or form.as_csv:
        from agent_jev_hooks.reports import exports

        write(exports.as_json(report) if form.as_json else exports.as_csv(report))
    elif form.html:
        _write_page(report, scope, form.top, form.html)
    elif form.suggest:
        from agent_jev_hooks.reports.suggest import suggestions

        if lines := suggestions(report, form.top):
            write(f"{lines}\n".encode())
        else:
            print("Nothing to suggest: no failure that instructions could prevent keeps recurring.", file=sys.stderr)
    else:
        from agent_jev_hooks.reports import terminal

        terminal.show(report, scope, form.top, if_empty)


def write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _write_page(report: Report, scope: str, top: int, path: Path) -> None:
    if path.suffix.lower() in (".json", ".jsonl") and path.exists():  # As in `--merge --html *.json`.
        raise UserError(f"--html would overwrite {path}. Name the page to write, such as report.html.")
    from agent_jev_hooks.reports.page import render

    page = render(report, scope, top).encode()
    if str(path) == "-":
        write(page)
    else:
        path.write_bytes(page)
        print(f"Wrote {path}", file=sys.stderr)
