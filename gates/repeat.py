"""Warn an agent that keeps meeting the same failure."""

from agent_jev_hooks import Advise, Ledger, gate


@gate
def on_tool_failure(ledger: Ledger) -> Advise | None:
    now = ledger.current
    times = sum(entry.failure == now.failure and entry.agent == now.agent for entry in ledger.turn)
    if now.failure and times >= 3:
        return Advise(f"This has failed the same way {times} times. Change the approach before trying again.")
    return None
