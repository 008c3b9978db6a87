"""A report for the terminal. Stored text goes in as `Text`, never as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from agent_jev_hooks.display import counted, plain
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.reports.model import NEXT, AuditReport, Report
from agent_jev_hooks.state.counts.failure_counts import Row

BARS = "·▁▂▃▄▅▆▇█"
SHOWN_PROJECTS = 3
PIPED_WIDTH = 240
TREND_STYLES = {"rising": "red", "new": "yellow", "falling": "green"}


def console() -> Console:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else PIPED_WIDTH)


def show(report: Report, scope: str, top: int, if_empty: str) -> None:
    out = console()
    if isinstance(report, AuditReport):
        out.print(wording.coverage(report), style="dim")
    out.print(Text.assemble((wording.headline(report), "bold"), (plain(f" ({scope})" if scope else ""), "dim")))
    if report.failures:
        out.print()
        out.print(*_lines(_failures(report.failures[:top], out.encoding.startswith("utf")), out), sep="\n")
    else:
        out.print(if_empty)
    if (more := len(report.failures) - top) > 0:
        out.print(f"\n{more:,} more: raise --top, or use --html FILE.", style="dim")
    if report.gates:
        _heading(out, "What the gates would have said" if isinstance(report, AuditReport) else "What the gates said")
        _table(
            out,
            ["Gate", "Tag", "Verdict"],
            ["Times", "Check\npassed", "Check\nfailed", "Changed\ncourse", "Carried\non"],
            ([it.gate, it.tag, wording.verdict(it), it.count, *map(it.next.get, NEXT)] for it in report.gates),
        )
    if stops := wording.stops(report):
        out.print(f"\n{plain(stops)}")
    if isinstance(report, AuditReport) and report.examples:
        _heading(out, "The latest from each gate")
        for example in report.examples:
            out.print(plain(example.message))
            out.print(plain(f"  {example.time[:10]}  {example.transcript}"), style="dim", soft_wrap=True)
    if report.skills:
        _heading(out, "Skills")
        rows = ([line.name, line.calls, line.failures, line.mean_seconds] for line in report.skills)
        _table(out, ["Skill"], ["Calls", "Failures", "Mean seconds"], rows)
    if report.events:
        _heading(out, "Our own time")
        rows = ([line.hook, line.count, line.median_ms, line.p95_ms] for line in report.events)
        _table(out, ["Hook"], ["Events", "Median ms", "95% ms"], rows)


def _failures(rows: Sequence[Row], draw: bool) -> Table:
    trends = wording.Trends(today())
    grid = Table.grid(Column(justify="right", style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        names, trend = wording.projects(row), trends.word(row)
        where = ", ".join(names[:SHOWN_PROJECTS]) + (f" +{more}" if (more := len(names[SHOWN_PROJECTS:])) else "")
        facts = Text.assemble(
            (plain(row.kind), "cyan"),
            (plain(f"  {counted(row.sessions, 'session')}  {where}  last {row.last_seen[:10]}  "), "dim"),
            (trend, TREND_STYLES.get(trend, "dim")),
            (f" {_sparkline(daily)}" if draw and row.count > 1 and any(daily := trends.daily(row)) else "", "dim"),
        )
        grid.add_row(f"{row.count:,}x", Text(plain(row.signature)))
        grid.add_row("", facts)
        if fix := wording.fix(row):
            grid.add_row("", Text(f"fixed last time by {plain(fix)}", "green"))
    return grid


def _sparkline(counts: Sequence[int]) -> str:
    return "".join(BARS[-(-count * (len(BARS) - 1) // max(counts))] for count in counts)


def _heading(out: Console, title: str) -> None:
    out.print(f"\n{title}", style="bold")


def _table(out: Console, words: list[str], figures: list[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    columns = [Column(name, overflow="fold") for name in words] + [Column(name, justify="right") for name in figures]
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim", padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(Text(plain(cell) if isinstance(cell, str) else f"{cell:,}" if cell else "-") for cell in row))
    out.print(table)


def _lines(table: Table, out: Console) -> list[Text]:
    """A table's lines without the padding at their ends, which is wide in a pipe."""
    lines = [Text.assemble(*((part.text, part.style or "") for part in line)) for line in out.render_lines(table)]
    for line in lines:
        line.rstrip()
    return lines
