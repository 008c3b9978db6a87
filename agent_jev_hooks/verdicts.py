"""What a gate can answer, and what the answers come to together. No verdict grants a permission."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from agent_jev_hooks.facts import Action

PREFIX = "[agent-jev] "


@dataclass(frozen=True)
class Verdict:
    text: str
    """What happened and the next step."""
    tag: str = ""
    """Shown before the text. The gate's name by default."""

    action: ClassVar[Action]

    def __post_init__(self) -> None:
        if not (isinstance(self.text, str) and isinstance(self.tag, str)):
            raise TypeError(f"{type(self).__name__} takes its text and its tag as strings")


class Advise(Verdict):
    """Tell the agent, and let it go on."""

    action = "advise"


class Ask(Verdict):
    """Have the user confirm the call. Where nobody can be asked, this blocks."""

    action = "ask"


class Block(Verdict):
    """Refuse the call or the prompt, or send a stopping agent back to work."""

    action = "block"


class Decision(NamedTuple):
    """The merged verdicts on one payload, for a host adapter to word."""

    action: Action | None = None
    """`ask` comes only before a tool, and `block` there, on a prompt or at a stop. A stop gets no `advise`."""
    message: str = ""
    """For the model: the advice, or the reason for asking or blocking."""
    notice: str = ""
    """For the user alone."""
