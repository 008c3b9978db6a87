"""A session's facts, as a gate reads them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from agent_jev_hooks.facts import Entry, Step


class Ledger:
    """The entries of one session, its subagents' included, up to the event in hand.

    `reversed(ledger)` starts at the newest and costs only what is read.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries  # Only ever appended to, so the length pins this view.
        self._length = len(entries)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries[: self._length])

    def __reversed__(self) -> Iterator[Entry]:
        return map(self._entries.__getitem__, range(self._length - 1, -1, -1))

    @property
    def current(self) -> Entry:
        """The entry of the event in hand."""
        return self._entries[self._length - 1]

    @cached_property
    def turn(self) -> Sequence[Entry]:
        """The entries since the user's last prompt, oldest first."""
        start = next((self._length - n for n, entry in enumerate(reversed(self)) if entry.kind == "prompt"), 0)
        return self._entries[start : self._length]

    @cached_property
    def steps(self) -> Sequence[Step]:
        """This turn's changes and checks, in order."""
        return [step for entry in self.turn for step in entry.steps]

    @property
    def changed(self) -> Sequence[str]:
        """The paths that this turn changed, each once."""
        return list(dict.fromkeys(step.subject for step in self.steps if step.kind == "change"))

    @property
    def commands(self) -> Sequence[str]:
        """The shell commands that this turn ran, each as one redacted line."""
        return [entry.text for entry in self.turn if entry.kind == "tool" and entry.tool == "shell"]
