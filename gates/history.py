"""The part of a session that an agent still has in mind."""

from collections.abc import Iterator
from itertools import islice

from agent_jev_hooks import Entry, Ledger


def remembered(ledger: Ledger, limit: int) -> Iterator[Entry]:
    """The entries before the one in hand, newest first, back to when this agent's context was last emptied.

    The `limit` on their number keeps a long session as quick as a short one.
    """
    agent = ledger.current.agent
    for entry in islice(reversed(ledger), 1, limit):
        if entry.kind == "start" and entry.agent == agent and entry.text in ("compact", "clear"):
            return
        yield entry
