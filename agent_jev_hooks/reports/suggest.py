"""Draft lines for AGENTS.md or CLAUDE.md from the failures that keep coming back."""

from collections.abc import Iterator
from itertools import islice, takewhile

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
    """Markdown with a heading for each project. Empty if nothing recurs there that instructions could prevent."""
    drafts: dict[tuple[str, str], str] = {}
    for row in takewhile(lambda row: row.count > 1, report.failures):
        for project, count, sessions in _by_project(row):
            if (count >= MIN_COUNT or sessions >= MIN_SESSIONS) and (line := _line(row, project)):
                seen = f"<!-- {counted(count, 'time')} in {counted(max(sessions, 1), 'session')} -->"
                drafts.setdefault((project, line), f"{line} {seen}")
        if len(drafts) >= top:
            break
    sections: dict[str, list[str]] = {}
    for (project, _), line in islice(drafts.items(), top):
        sections.setdefault(project, []).append(line)
    return "\n\n".join(
        "\n".join([f"## Known failures in {_code(project)}", "", *lines]) for project, lines in sections.items()
    )


def _by_project(row: Row) -> Iterator[tuple[str, int, int]]:
    """By name, since a team keeps one project in different folders: the count and the sessions."""
    for name in wording.projects(row):
        buckets = [bucket for bucket in row.counts if project_name(bucket.project) == name]
        yield name, sum(bucket.count for bucket in buckets), sum(bucket.sessions for bucket in buckets)


def _line(row: Row, project: str) -> str:
    commands = row.fix.commands if row.fix and not row.fix.paths and project_name(row.fix.project) == project else ()
    # A merged file is somebody else's word, so its commands are checked again.
    if commands and all(is_harmless(command, row.kind, row.signature) for command in commands):
        return f"- If you see {_code(row.signature)}, run {', then '.join(map(_code, commands))}."
    if row.kind in GAPS:
        return f"- If you see {_code(row.signature)}: TODO, {GAPS[row.kind]}."
    return ""


def _code(text: str) -> str:
    """A code span that the text cannot break out of."""
    fence = "`"
    while fence in text:
        fence += "`"
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{plain(text) or '?'}{pad}{fence}"
