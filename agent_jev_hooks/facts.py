"""What the ledger keeps of an event: small, redacted and the same on every host."""

from hashlib import blake2b
from typing import Literal, NamedTuple

Status = Literal["pending", "running", "ok", "failed", "interrupted"]
Action = Literal["advise", "ask", "block"]


class Diagnosis(NamedTuple):
    """What the rules make of a failed call. It quotes the output, so it is never stored."""

    kind: str = "unknown"
    """The class, such as `missing_dependency`."""
    line: str = ""
    """The line of the output that decided the class."""
    advice: str = ""
    """The thing at fault and the next step. Empty when there is nothing safe to say."""
    counts: bool = True
    """False when nothing went wrong: an exit code that is an answer, or a call that was cancelled or declined."""


class Failure(NamedTuple):
    """A failure's identity."""

    kind: str
    fingerprint: str
    """Equal for the same failure on any machine, whatever the noise."""
    signature: str
    """One readable, redacted line."""


class Step(NamedTuple):
    """One piece of work within a call: `sed -i … && pytest` is a change, then a test."""

    kind: str
    """`change`, or the kind of check: `test`, `build`, `types`, `lint`, `run` (the program itself), `task` (a script,
    log or CI run that may hold any check) or `report` (a subagent's word, or a background call's result)."""
    subject: str
    """The changed path, relative to the project if inside it, or the check's redacted command."""
    outcome: str = ""
    """For a check: `passed`, `failed`, `empty` (it ran nothing), `running` or `unknown`."""
    role: str = ""
    """For a change: `code`, `config`, `manifest`, `prose` (also comments, data and version numbers), `scratch`,
    `moved` or `removed`."""


class Entry(NamedTuple):
    """One line of a session's ledger."""

    kind: Literal["start", "prompt", "before", "tool", "stop", "verdict"]
    time: float
    agent: str = ""
    """The subagent's id; empty for the main agent."""
    key: str = ""
    """Tells a second delivery of an event from a new one. For a verdict, a digest of its gate and text."""
    tool: str = ""
    call: str = ""
    """A digest of what was asked of the tool, equal for calls that differ only cosmetically."""
    call_id: str = ""
    """The host's id of the call. A `running` call and its later result share it."""
    status: Status | None = None
    text: str = ""
    """One redacted line: a call's command or path, a session start's source, or a verdict's message."""
    steps: tuple[Step, ...] = ()
    failure: Failure | None = None
    gate: str = ""
    hook: str = ""
    """The hook that a verdict answered."""
    tag: str = ""
    action: Action | None = None
    shown: bool = True
    """False for a verdict that the agent never saw: its gate is in shadow mode, or a cap held it back."""

    @property
    def sent_back(self) -> bool:
        """Whether this is a verdict that kept the agent from stopping."""
        return self.hook == "on_stop" and self.action == "block" and self.shown


def digest(*parts: str) -> str:
    """A short name for some text, which does not give the text away."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()


def one_line(text: str, length: int) -> str:
    """Text as one line, which ends in `…` if it had to be cut."""
    line = "; ".join(filter(None, map(str.strip, text.replace("\\\n", " ").splitlines())))
    return line if len(line) <= length else line[: length - 1] + "…"
