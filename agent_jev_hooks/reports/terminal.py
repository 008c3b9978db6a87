"""A report for the terminal. Stored text goes in as `Text`, never as markup."""

from collections.abc import Sequence

from msgspec.structs import astuple
from rich.console import Console
from rich.text import Text

from agent_jev_hooks.display import console, counted, plain, print_table
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.reports.model import NEXT, AuditReport, Report
from agent_jev_hooks.state.counts.failure_counts import Row

BARS = "·▁▂▃▄▅▆▇█"
SHOWN_PROJECTS = 3
TREND_STYLES = {"rising": "red", "new": "yellow", "falling": "green"}


def hang(out: Console, lead: Text, body: Text) -> None:
    """Print `body` after `lead`, and wrap it under its own start."""
    for line in body.wrap(out, max(out.width - lead.cell_len, 20)):
        line = lead + line
        line.rstrip()
        out.print(line, soft_wrap=True)
        lead = Text(" " * lead.cell_len)


def show(report: Report, scope: str, top: int, if_empty: str) -> None:
    out = console()
    if isinstance(report, AuditReport):
        out.print(wording.coverage(report), style="dim")
    out.print(Text.assemble((wording.headline(report), "bold"), (plain(f" ({scope})" if scope else ""), "dim")))
    out.print("" if report.failures else plain(if_empty))
    _failures(out, report.failures[:top])
    if (more := len(report.failures) - top) > 0:
        out.print(f"\n{more:,} more: raise --top, or use --html FILE.", style="dim")
    if report.gates:
        _heading(out, wording.gates_title(report))
        out.print(wording.gates_note(report), style="dim")
        print_table(
            ["Gate", "Tag", "Verdict", "Times", *map(str.title, NEXT)],
            ([it.gate, it.tag, wording.verdict(it), it.count, *map(it.next.get, NEXT)] for it in report.gates),
        )
    if stops := wording.stops(report):
        out.print(f"\n{plain(stops)}")
    if isinstance(report, AuditReport) and report.examples:
        _heading(out, "The latest from each gate")
        width = max(len(example.gate) for example in report.examples) + 2
        for example in report.examples:
            hang(out, Text.assemble((plain(example.gate).ljust(width), "cyan")), Text(plain(example.message)))
            out.print(plain(f"{'':{width}}{example.time[:10]}  {example.transcript}"), style="dim", soft_wrap=True)
    if report.skills:
        _heading(out, "Skills")
        print_table(["Skill", "Calls", "Failures", "Mean seconds"], map(astuple, report.skills))
    if report.events:
        _heading(out, "Time spent on each event")
        print_table(["Hook", "Events", "Median ms", "95% ms"], map(astuple, report.events))


def _failures(out: Console, rows: Sequence[Row]) -> None:
    trends = wording.Trends(today())
    for row in rows:
        margin = Text(" " * len(f"{rows[0].count:,}x  "))
        hang(out, Text.assemble((f"{row.count:,}x  ".rjust(len(margin)), "bold")), Text(plain(row.signature)))
        trend = _trend(row, trends, draw=out.encoding.startswith("utf"))
        for shown in range(SHOWN_PROJECTS, 0, -1):
            facts = Text.assemble((plain(row.kind), "cyan"), (f"  {plain(_reach(row, shown))}  ", "dim"), trend)
            if facts.cell_len + len(margin) <= out.width:
                break
        hang(out, margin, facts)
        if fix := wording.fix(row):
            hang(out, margin, Text(f"fixed last time by {plain(fix)}", "green"))


def _reach(row: Row, shown: int) -> str:
    names = wording.projects(row)
    where = f" in {', '.join(names[:shown])}" if names else ""
    return counted(row.sessions, "session") + where + (f" +{len(names) - shown}" if names[shown:] else "")


def _trend(row: Row, trends: wording.Trends, draw: bool) -> Text:
    word, daily = trends.word(row), trends.daily(row)
    if word == "quiet":
        return Text(plain(f"last seen {row.last_seen[:10]}"), "dim")
    bars = (BARS[-(-count * (len(BARS) - 1) // max(daily))] for count in daily)
    sparkline = f" {''.join(bars)}" if draw and row.count > 1 and any(daily) else ""
    return Text.assemble((word, TREND_STYLES.get(word, "dim")), (sparkline, "dim"))


def _heading(out: Console, title: str) -> None:
    out.print(f"\n{title}", style="bold")
