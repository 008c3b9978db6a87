"""A report: the failure counts, and the sum of what the gates did. Every format is drawn from this."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from msgspec import Struct, field

from agent_jev_hooks.facts import Action
from agent_jev_hooks.state.counts.activity import STEPS_PER_DOUBLING, Activity, SkillCalls, Timings, Verdicts
from agent_jev_hooks.state.counts.failure_counts import FailureCounts
from agent_jev_hooks.state.counts.followups import Next

NEXT: tuple[Next, ...] = get_args(Next)


class GateLine(Struct):
    gate: str
    tag: str
    action: Action
    shown: bool
    count: int = 0
    next: dict[Next, int] = field(default_factory=lambda: dict.fromkeys(NEXT, 0))


class Stops(Struct):
    checked: int = 0
    blocks: dict[str, int] = field(default_factory=dict)
    """By reason."""


class EventLine(Struct):
    hook: str
    count: int
    median_ms: float
    p95_ms: float


class SkillLine(Struct):
    name: str
    calls: int
    failures: int
    mean_seconds: float | None


class Report(FailureCounts, kw_only=True):
    machines: list[str] = field(default_factory=list)
    """For a merged report, whose `machine` is empty: the machines in it."""
    stops: Stops = field(default_factory=Stops)
    gates: list[GateLine] = field(default_factory=list)
    events: list[EventLine] = field(default_factory=list)
    skills: list[SkillLine] = field(default_factory=list)

    def summarise(self, activity: Activity) -> None:
        self.gates = _gates(activity.verdicts)
        self.events = _events(activity.timings)
        self.skills = _skills(activity.skills)
        blocks: Counter[str] = Counter()
        for row in activity.verdicts:
            if row.at_stop and row.shown and row.action != "advise":
                blocks[row.tag] += row.count
        checked = sum(line.count for line in self.events if line.hook == "on_stop")
        self.stops = Stops(checked, dict(blocks.most_common()))


class Example(Struct):
    """One thing that a gate would have said."""

    gate: str
    time: str
    transcript: str
    message: str


class AuditReport(Report, kw_only=True):
    transcripts: int = 0
    sessions: int = 0
    tool_calls: int = 0
    failed_calls: int = 0
    """Every tool error and non-zero exit, the harmless and the cancelled included."""
    duplicate_calls: int = 0
    unreadable_lines: int = 0
    skipped_files: int = 0
    gate_faults: dict[str, int] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)


def _gates(rows: Iterable[Verdicts]) -> list[GateLine]:
    lines: dict[tuple[str, str, Action, bool], GateLine] = {}
    totals: Counter[str] = Counter()
    for row in rows:
        key = (row.gate, row.tag, row.action, row.shown)
        line = lines.setdefault(key, GateLine(*key))
        line.count += row.count
        totals[row.gate] += row.count
        for came_next, count in row.next.items():
            line.next[came_next] += count
    return sorted(lines.values(), key=lambda line: (-totals[line.gate], line.gate, -line.count, line.tag))


def _events(rows: Iterable[Timings]) -> list[EventLine]:
    hooks: dict[str, Counter[int]] = {}
    for row in rows:
        hooks.setdefault(row.hook, Counter()).update(row.steps)
    lines = [EventLine(hook, steps.total(), _ms(steps, 0.5), _ms(steps, 0.95)) for hook, steps in hooks.items()]
    return sorted(lines, key=lambda line: (-line.count, line.hook))


def _ms(steps: Counter[int], quantile: float) -> float:
    remaining = steps.total() * quantile
    for step in sorted(steps):
        if (remaining := remaining - steps[step]) <= 0:
            return float(f"{2 ** (step / STEPS_PER_DOUBLING) / 1000:.2g}")
    return 0.0


def _skills(rows: Iterable[SkillCalls]) -> list[SkillLine]:
    by_name: dict[str, list[SkillCalls]] = {}
    for row in rows:
        by_name.setdefault(row.name, []).append(row)
    lines = []
    for name, days in by_name.items():
        timed = sum(day.timed for day in days)
        mean = round(sum(day.seconds for day in days) / timed, 3) if timed else None
        lines.append(SkillLine(name, sum(day.calls for day in days), sum(day.failures for day in days), mean))
    return sorted(lines, key=lambda line: (-line.calls, line.name))
