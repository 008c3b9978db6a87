"""The part of a session that an agent still has in mind."""

from collections.abc import Iterator
from itertools import islice

from agent_jev_hooks import Entry, Ledger

MAX_ENTRIES = 500
"""How far back a gate looks, so that a long session is as quick as a short one."""


def remembered(ledger: Ledger) -> Iterator[Entry]:
    """The entries before the one in hand, newest first, back to when this agent's context was last emptied."""
    agent = ledger.current.agent
    for entry in islice(reversed(ledger), 1, MAX_ENTRIES):
        if entry.kind == "start" and entry.agent == agent and entry.text in ("compact", "clear"):
            return
        yield entry
