"""What an agent did after a gate spoke, read from the ledger.

A verdict is settled by that agent's next check, or else by the end of the turn. Only those events look back, and only
as far as the last such event, so every verdict is settled once and nothing needs remembering.
"""

from collections.abc import Sequence
from typing import Literal

from agent_jev_hooks.facts import Entry
from agent_jev_hooks.state.ledger import Ledger

Next = Literal["passed", "failed", "changed", "ignored"]

ONLY_LOOKING = ("read", "search")


def settled(ledger: Ledger) -> list[tuple[Entry, Next]]:
    """The verdicts that the event in hand settles, each with what came next."""
    now = ledger.current
    everyone = _ends_turn(now)
    if not everyone and not _check_outcome(now):
        return []
    found: list[tuple[Entry, Next]] = []
    verdicts: dict[str, list[Entry]] = {}  # By agent, those whose subject the walk back has yet to reach.
    actions: dict[str, Entry] = {}  # By agent, the first thing it did after the point that the walk has reached.
    checked: set[str] = set()  # Agents whose earlier verdicts an earlier check settled.
    for age, entry in enumerate(reversed(ledger)):
        agent = entry.agent
        if agent not in checked and (everyone or agent == now.agent):
            if entry.kind == "verdict":
                verdicts.setdefault(agent, []).append(entry)
                continue
            for verdict in verdicts.pop(agent, ()):
                found.append((verdict, _came_next(entry, actions.get(agent), now)))
            if entry.kind == "tool" and entry.tool not in ONLY_LOOKING:
                actions[agent] = entry
            if age and _check_outcome(entry):
                checked.add(agent)
        if age and (_ends_turn(entry) or (not everyone and checked)):
            break
    return found


def _came_next(subject: Entry, action: Entry | None, end: Entry) -> Next:
    if action is None:  # Stopping is a change of course after a call, and none after a stop or a prompt.
        return "changed" if subject.kind in ("before", "tool") and subject.status != "ok" else "ignored"
    retry_worked = subject.status == "failed" and action.status != "failed"
    if subject.call and action.call == subject.call and not retry_worked:
        return "ignored"
    return _check_outcome(end) or "changed"


def _ends_turn(entry: Entry) -> bool:
    return entry.kind in ("stop", "prompt") and not entry.agent


def _check_outcome(entry: Entry) -> Literal["passed", "failed"] | None:
    if not entry.steps or entry.kind != "tool":
        return None
    outcomes: Sequence[str] = [step.outcome for step in entry.steps]
    return "failed" if "failed" in outcomes else "passed" if "passed" in outcomes else None
