"""What the counts need to know of one event. `records.Note` is the same shape, typed, for reading it back."""

from typing import Any

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.facts import Entry, digest
from agent_jev_hooks.state.counts.fixes import find_fix
from agent_jev_hooks.state.counts.followups import settled
from agent_jev_hooks.state.outcome import Outcome

ROUTINE = {"time", "project", "host", "hook", "micros"}
"""What every note holds."""
SAMPLE_LENGTH = 80
REDACTED_LENGTH = 8000  # Redact well past the cut, so that a secret lying across it is seen whole.


def note_of(outcome: Outcome) -> dict[str, Any]:
    event, ledger = outcome.event, outcome.ledger
    entry = ledger.current
    note: dict[str, Any] = {
        "time": event.time,
        "project": str(event.project),
        "host": event.host,
        "hook": event.hook,
        "micros": round(outcome.seconds * 1e6),
    }
    if outcome.said:
        note["said"] = [_verdict(said) for said in outcome.said]
    if follow_ups := settled(ledger):
        note["settled"] = [
            _verdict(verdict) | {"time": verdict.time, "next": came_next} for verdict, came_next in follow_ups
        ]
    if entry.failure:
        from agent_jev_hooks.signals.fingerprint import SCHEME  # Loaded already, if there is a failure.

        session = digest(event.session_id)[:8] if outcome.new_failure else ""
        note["failure"] = entry.failure._asdict() | {"scheme": SCHEME, "tool": entry.tool, "new_session": session}
    elif fix := find_fix(ledger):
        note["fixed"] = {"fingerprint": fix.failure.fingerprint, "commands": fix.commands, "paths": fix.paths}
    if isinstance(event, ToolEvent):
        if entry.failure and event.env.get("AGENT_JEV_DEBUG") == "1":
            note["sample"] = _short(event.output.lstrip())
        if event.tool == "skill" and entry.status in ("ok", "failed"):
            name = str(event.input.get("skill") or event.host_tool)
            note["skill"] = skill_note(name, entry.status == "failed", event.seconds)
    return note


def skill_note(name: str, failed: bool, seconds: float | None) -> dict[str, Any]:
    return {"name": _short(name), "failed": failed, "seconds": seconds}


def _verdict(verdict: Entry) -> dict[str, Any]:
    return {
        "gate": verdict.gate,
        "tag": verdict.tag[:SAMPLE_LENGTH],
        "action": verdict.action,
        "shown": verdict.shown,
        "at_stop": verdict.hook == "on_stop",
    }


def _short(text: str) -> str:
    from agent_jev_hooks.signals.redaction import redact  # Few events need it.

    return redact(text[:REDACTED_LENGTH])[:SAMPLE_LENGTH]
