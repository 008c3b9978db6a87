"""Words and figures that the formats share."""

from datetime import date, timedelta

from agent_jev_hooks.display import counted
from agent_jev_hooks.reports.filters import project_name
from agent_jev_hooks.reports.model import AuditReport, GateLine, Report
from agent_jev_hooks.state.counts.failure_counts import Row
from agent_jev_hooks.state.counts.followups import Next

WEEK = 7

NEXT_LABELS: dict[Next, str] = {
    "passed": "Check passed",
    "failed": "Check failed",
    "changed": "Changed course",
    "ignored": "Ignored",
}
_ACTIONS = {"advise": "advice", "ask": "ask", "block": "block"}


def projects(row: Row) -> list[str]:
    """The names of a failure's projects, the worst hit first."""
    if len(row.counts) == 1:
        return [project_name(row.counts[0].project)]
    totals: dict[str, int] = {}
    for bucket in row.counts:
        name = project_name(bucket.project)
        totals[name] = totals.get(name, 0) + bucket.count
    return sorted(totals, key=totals.__getitem__, reverse=True)


def fix(row: Row) -> str:
    """What fixed a failure last time, or nothing."""
    if row.fix is None:
        return ""
    edits = [f"editing {', '.join(row.fix.paths)}"] if row.fix.paths else []
    return ", then ".join(edits + [f"`{command}`" for command in row.fix.commands])


def verdict(line: GateLine) -> str:
    return _ACTIONS[line.action] + ("" if line.shown else ", not shown")


def headline(report: Report) -> str:
    if not report.total:
        return "No failures."
    recurring = sum(row.count > 1 for row in report.failures)
    text = f"{counted(report.total, 'failure')}: {len(report.failures):,} distinct, {recurring:,} recurring"
    if report.machines:
        text += f", from {counted(len(report.machines), 'machine')}"
    if report.folded.count:
        text += f". The total includes {report.folded.count:,} old, rare ones that are no longer listed"
    return f"{text}."


def gates_title(report: Report) -> str:
    return "What the gates would have said" if isinstance(report, AuditReport) else "What the gates said"


def gates_note(report: Report) -> str:
    unseen = isinstance(report, AuditReport) or not all(line.shown for line in report.gates)
    note = "Then the agent ran a check (passed, failed), changed course, or ignored it."
    return note + (" Where it was not told, that is what it did by itself." if unseen else "")


def stops(report: Report) -> str:
    if not report.stops.checked:
        return ""
    checked = f"{counted(report.stops.checked, 'stop')} checked"
    if not report.stops.blocks:
        return f"{checked}; none {'would have been ' if isinstance(report, AuditReport) else ''}sent back."
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in report.stops.blocks.items())
    return f"{checked}; {'would have been ' if isinstance(report, AuditReport) else ''}sent back: {reasons}."


def coverage(report: AuditReport) -> str:
    """What an audit read, and what it could not."""
    text = (
        f"Read {counted(report.sessions, 'session')} in {counted(report.transcripts, 'transcript')}: "
        f"{counted(report.tool_calls, 'tool call')}, of which {report.failed_calls:,} failed, counting harmless exits "
        f"and cancelled calls. {counted(report.unreadable_lines, 'line')} could not be read."
    )
    if report.duplicate_calls:
        text += f" Left out {counted(report.duplicate_calls, 'call')} that resumed or copied transcripts repeat."
    if report.skipped_files:
        text += f" Skipped {counted(report.skipped_files, 'file')} with no transcript."
    return text


class Trends:
    """Compares the last seven days with the seven before."""

    def __init__(self, today: date) -> None:
        self.days = [(today - timedelta(days=ago)).isoformat() for ago in reversed(range(2 * WEEK))]

    def daily(self, row: Row) -> list[int]:
        counts = dict.fromkeys(self.days, 0)
        for bucket in row.counts:
            if bucket.day in counts:
                counts[bucket.day] += bucket.count
        return list(counts.values())

    def word(self, row: Row) -> str:
        last_week, this_week = self.days[0], self.days[WEEK]
        if row.last_seen < this_week:
            return "quiet"
        if row.first_seen >= this_week:
            return "new"
        now = sum(bucket.count for bucket in row.counts if bucket.day >= this_week)
        before = sum(bucket.count for bucket in row.counts if last_week <= bucket.day < this_week)
        if abs(now - before) < 2 or max(now, before) < 1.5 * min(now, before):
            return "steady"
        return "rising" if now > before else "falling"
