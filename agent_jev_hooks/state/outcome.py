"""Everything that came of one event, for the reply, the counts and the reports."""

from typing import NamedTuple

from agent_jev_hooks.events import Event
from agent_jev_hooks.facts import Entry
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.verdicts import Decision, Verdict


class GateRun(NamedTuple):
    gate: str
    verdict: Verdict | None
    seconds: float
    fault: str = ""
    """The traceback, or what else went wrong."""


class Outcome(NamedTuple):
    event: Event
    ledger: Ledger
    """The session up to this event, whose own entry is `ledger.current`."""
    runs: tuple[GateRun, ...] = ()
    said: tuple[Entry, ...] = ()
    """The `verdict` entries that this event added, shown or not."""
    decision: Decision = Decision()
    seconds: float = 0.0
    new_failure: bool = False
    """The event is a failure that its session had not met."""
    again: bool = False
    """A second delivery of a call that is about to run. Its refusal is repeated, and nothing is counted."""
