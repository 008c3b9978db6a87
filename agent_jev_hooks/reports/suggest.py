"""Draft lines for AGENTS.md or CLAUDE.md from the failures that keep coming back."""

from agent_jev_hooks.display import counted, plain
from agent_jev_hooks.reports import wording
from agent_jev_hooks.reports.filters import project_name
from agent_jev_hooks.reports.model import Report
from agent_jev_hooks.state.counts.failure_counts import Row
from agent_jev_hooks.state.counts.harmless import is_harmless

MIN_COUNT = 3
MIN_SESSIONS = 2

# The classes that a line of instructions can prevent. A failing test or a stale edit is part of the work.
GAPS = {
    "missing_dependency": "say how to install or start what is missing",
    "wrong_path": "give the right path",
    "bad_invocation": "give the right way to call it",
    "permission": "say which route is allowed",
    "timeout": "give a narrower command, or say to run it in the background",
    "state_conflict": "say how to get back to a clean state",
    "transient": "say how long to wait, and when to give up",
}


def suggestions(report: Report, top: int) -> str:
    """Markdown with a heading for each project. Empty if nothing recurs that instructions could prevent."""
    sections: dict[str, list[str]] = {}
    for row in report.failures:
        if (row.count >= MIN_COUNT or row.sessions >= MIN_SESSIONS) and (line := _line(row)):
            project = project_name(row.fix.project) if row.fix else next(iter(wording.projects(row)), "")
            sections.setdefault(project, []).append(line)
            if (top := top - 1) == 0:
                break
    return "\n\n".join(
        "\n".join([f"## Known failures in {_code(project)}", "", *lines]) for project, lines in sections.items()
    )


def _line(row: Row) -> str:
    seen = f"<!-- {counted(row.count, 'time')} in {counted(row.sessions, 'session')} -->"
    commands = row.fix.commands if row.fix and not row.fix.paths else ()
    # A merged file is somebody else's word, so its commands are checked again.
    if commands and all(is_harmless(command, row.kind, row.signature) for command in commands):
        return f"- If you see {_code(row.signature)}, run {', then '.join(map(_code, commands))}. {seen}"
    if row.kind in GAPS:
        return f"- If you see {_code(row.signature)}: TODO, {GAPS[row.kind]}. {seen}"
    return ""


def _code(text: str) -> str:
    """A code span that the text cannot break out of."""
    fence = "`"
    while fence in text:
        fence += "`"
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{plain(text) or '?'}{pad}{fence}"
