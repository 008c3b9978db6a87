"""What every host adapter provides."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from agent_jev_hooks.events import Event
from agent_jev_hooks.facts import Status
from agent_jev_hooks.verdicts import Decision

Payload = Mapping[str, Any]


class Delivery(NamedTuple):
    """What is known about an event besides its payload."""

    project: Path
    env: Mapping[str, str]
    time: float


class Call(NamedTuple):
    """What was asked of a tool. The fields are those of `ToolEvent`."""

    tool: str
    host_tool: str
    input: Mapping[str, Any]
    command: str = ""
    paths: tuple[Path, ...] = ()


class Result(NamedTuple):
    """How a call ended. The fields are those of `ToolEvent`."""

    status: Status
    output: str = ""
    exit_code: int | None = None


class Host(Protocol):
    name: str
    wired_events: tuple[str, ...]
    """The host's names of the events that must reach us."""
    advises_before_tool: bool
    """False if the host drops advice given before a call, which must then wait for the call's result."""

    def events(self, payload: Payload, delivery: Delivery) -> list[Event]:
        """The events in a payload: none for one we do not use, several for a batch."""

    def reply(self, event: Event, decision: Decision) -> Payload | None:
        """The JSON that tells this host the decision. `event` is the payload's last."""

    def payloads(self, event: Event, scratch: Path) -> list[Payload]:
        """What this host would send for `event`, for tests and `doctor`. Any transcript goes in `scratch`."""

    def decision(self, reply: Payload) -> Decision:
        """What this host makes of a reply: the inverse of `reply`."""

    def call(self, host_tool: str, arguments: object, cwd: Path) -> Call:
        """One call in our terms, from the tool's name and arguments in a payload or a transcript."""

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        """One call's end in our terms, from the text that the model saw and whether the host marked it an error."""
