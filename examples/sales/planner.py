"""A planner is any callable. This one looks up the months that the request names, then sees what came of it."""

import re

from agent_jev_hooks.skills import Plan, Progress, Step


def plan(progress: Progress) -> Plan:
    months = re.findall(r"\d{4}-\d\d", progress.request)
    if len(months) != 2:
        return Plan(done=False, reply="Name two months, as in 2026-07.")
    if not progress.calls:
        return Plan([Step("monthly-sales", {"month": month}, id=month) for month in months], done=False)
    if progress.calls[-1].status != "ok":
        return Plan(done=False)
    compare = Step("compare-periods", {"before": {"$from": min(months)}, "after": {"$from": max(months)}})
    writer = progress.delegated.get("write-conclusion", "")
    return Plan([compare, Step("write-conclusion", {"comparison": {"$from": "compare-periods"}}, agent=writer)])
