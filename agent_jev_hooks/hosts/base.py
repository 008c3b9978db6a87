"""What every host adapter provides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from agent_jev_hooks.events import Event
from agent_jev_hooks.verdicts import Decision

Payload = Mapping[str, Any]


class Delivery(NamedTuple):
    """What is known about an event besides its payload."""

    project: Path
    env: Mapping[str, str]
    time: float


class Host(Protocol):
    name: str

    def events(self, payload: Payload, delivery: Delivery) -> list[Event]:
        """The events in a payload: none for one we do not use, several for a batch."""

    def reply(self, event: Event, decision: Decision) -> Payload | None:
        """The JSON that tells this host the decision. `event` is the payload's last."""

    def payloads(self, event: Event, scratch: Path) -> list[Payload]:
        """What this host would send for `event`, for tests and `doctor`. Any transcript goes in `scratch`."""

    def decision(self, reply: Payload) -> Decision:
        """What this host makes of a reply: the inverse of `reply`."""
