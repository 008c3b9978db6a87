"""What several verdicts come to, and the caps that keep any gate from wearing the agent out."""

import re
from collections.abc import Iterable, Sequence

from agent_jev_hooks.events import Event
from agent_jev_hooks.facts import Action, Entry, digest, one_line
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.verdicts import PREFIX, Decision, Verdict

MAX_STOP_BLOCKS = 3  # For one prompt.
MAX_SAME_ADVICE = 3  # For one prompt.
MAX_MESSAGE = 1500
MAX_REPLY = 6000
_STRICTNESS: Sequence[Action] = ("advise", "ask", "block")


def effect(hook: str, verdict: Verdict) -> Action:
    """What a verdict can do at a hook: only a call can wait for the user, and what has happened cannot be refused."""
    if hook == "before_tool":
        return verdict.action
    return "block" if hook in ("on_prompt", "on_stop") and verdict.action != "advise" else "advise"


def message(verdict: Verdict) -> str:
    text = verdict.text if len(verdict.text) <= MAX_MESSAGE else verdict.text[: MAX_MESSAGE - 1] + "…"
    tag = re.sub(r"[^\w-]", "-", verdict.tag[:60])
    return f"{PREFIX}{tag}: {text}".encode(errors="replace").decode()


def verdict_entry(event: Event, gate: str, verdict: Verdict) -> Entry:
    text = verdict.text[:MAX_MESSAGE]
    return Entry(
        "verdict",
        event.time,
        event.agent_id,
        digest(gate, event.agent_id, text),
        text=one_line(redact(text), 400),
        gate=gate,
        hook=event.hook,
        tag=verdict.tag[:60],
        action=effect(event.hook, verdict),
    )


def within_caps(entry: Entry, ledger: Ledger) -> bool:
    if entry.action == "advise":
        return sum(earlier.key == entry.key and earlier.shown for earlier in ledger.turn) < MAX_SAME_ADVICE
    if entry.hook != "on_stop":
        return True
    return len({earlier.time for earlier in ledger.turn if earlier.sent_back}) < MAX_STOP_BLOCKS


def decide(hook: str, verdicts: Iterable[Verdict]) -> Decision:
    """The strictest verdict wins, and every message is kept, the strictest first."""
    decision = combine(Decision(effect(hook, verdict), message(verdict)) for verdict in verdicts)
    if hook == "on_stop" and decision.action == "advise":  # A host would take advice here for a block.
        return Decision(notice=decision.message)
    return decision


def combine(decisions: Iterable[Decision]) -> Decision:
    ranked = sorted(decisions, key=lambda decision: -_STRICTNESS.index(decision.action) if decision.action else 1)
    return Decision(
        ranked[0].action if ranked else None,
        _joined(decision.message for decision in ranked),
        _joined(decision.notice for decision in ranked),
    )


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))[:MAX_REPLY]
