"""Warn an agent that keeps meeting the same failure, or going back and forth between two."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_jev_hooks import Advise, Entry, Ledger, gate

from .history import remembered

UNCHANGED_TRIES = 3
EDITED_TRIES = 5
"""Editing between tries is ordinary debugging, and gets more rope."""

_LOOK_BACK = 500
_REMINDERS = (10, 20, 40, 80)
_WAITS = r"(?i)(?<![\w./-])(?:(?:start-)?sleep \d|gh run (?:watch|view)|kubectl (?:wait|rollout)|pg_isready)|/health"

_BACK_OFF = "Back off: wait longer before each try, or wait on the condition with a time limit."
_CHANGE_COURSE = "Another try will end the same. Read the error, question your assumption and change the approach."
_NOT_REACHING = "Your edits are not reaching it. Check that you are changing the code that runs, and find the cause."
_NEXT_STEPS = {
    "transient": _BACK_OFF,
    "permission": "It will be refused again. Stop, and tell the user what access you need.",
    "stale_edit": "Read the file as it is now, and build a smaller edit from that text.",
    "timeout": "Run a smaller part or run it in the background, and find out what it is waiting for.",
}


class Try(NamedTuple):
    """A failed call, and what the agent did between it and the call in hand."""

    fingerprint: str
    call: str
    edits: int
    waited: bool


@gate
def on_tool_failure(ledger: Ledger) -> Advise | None:
    now = ledger.current
    if now.failure is None:
        return None
    tries = _open_failures(ledger, now.failure.fingerprint)
    same = [each for each in tries if each.fingerprint == now.failure.fingerprint]
    unchanged = sum(not each.edits for each in same)
    step = _BACK_OFF if same[-1].waited else _NEXT_STEPS.get(now.failure.kind, _CHANGE_COURSE)
    if now.failure.kind == "permission":
        step = _NEXT_STEPS["permission"]  # Waiting does not change a refusal.

    if _is_due(unchanged, UNCHANGED_TRIES):
        return Advise(f"This has failed the same way {unchanged} times, with no edit in between. {step}")
    if unchanged < UNCHANGED_TRIES and _is_due(len(same), EDITED_TRIES):
        if step == _CHANGE_COURSE:
            step = _NOT_REACHING
        return Advise(f"This has failed the same way {len(same)} times. {step}")
    if len(same) == 2 and _alternates(tries):
        return Advise(f"You are going back and forth between the same two failures. {_way_out(tries, step)}")
    return None


def _open_failures(ledger: Ledger, fingerprint: str) -> list[Try]:
    """This agent's failures since the user last spoke that no success has ended, newest first."""
    now = ledger.current
    tries = [Try(fingerprint, now.call, 0, False)]
    edits, waited = _edits(now), _waits(now)
    succeeded: set[str] = set()
    passed: set[str] = set()
    for entry in remembered(ledger, _LOOK_BACK):
        if entry.kind == "prompt" and entry.agent in ("", now.agent):
            break
        if entry.kind != "tool":
            continue
        if entry.agent == now.agent:
            if entry.failure:
                ended = entry.call in succeeded or any(step.kind in passed for step in entry.steps)
                if entry.failure.fingerprint == fingerprint and (ended or now.call in succeeded):
                    break
                if not ended:
                    tries.append(Try(entry.failure.fingerprint, entry.call, edits, waited))
            elif entry.status == "ok" and all(step.outcome != "failed" for step in entry.steps):
                succeeded.add(entry.call)  # Unless a pipe hid the failure of a check.
                passed.update(step.kind for step in entry.steps if step.outcome == "passed" and step.kind != "run")
            waited = waited or _waits(entry)
        edits += _edits(entry)
    return tries


def _edits(entry: Entry) -> int:
    return sum(step.kind == "change" for step in entry.steps)


def _waits(entry: Entry) -> bool:
    return entry.tool == "shell" and re.search(_WAITS, entry.text) is not None


def _is_due(count: int, first: int) -> bool:
    """Three warnings in a row, then ever rarer reminders."""
    return first <= count < first + 3 or count in _REMINDERS


def _alternates(tries: Sequence[Try]) -> bool:
    """Whether the last four failures went A, B, A, B. Two checks that each still fail after an edit do not count."""
    if len(tries) < 4:
        return False
    b2, a2, b1, a1 = tries[:4]
    swings = a1.fingerprint == a2.fingerprint != b1.fingerprint == b2.fingerprint
    return swings and (not a1.edits or a1.call == b1.call == a2.call == b2.call)


def _way_out(tries: Sequence[Try], step: str) -> str:
    if tries[3].edits:
        return "Each fix undoes the other. Find one change that satisfies both."
    return step
