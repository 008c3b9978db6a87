"""What the counts files have in common."""

from typing import ClassVar, Self

from msgspec import Struct

from agent_jev_hooks.state.counts.records import Note

VERSION = 1


class Tally(Struct, kw_only=True, dict=True):
    """One counts file. `dict=True` lets a subclass cache the indexes that it does not store."""

    file_name: ClassVar[str]

    version: int = VERSION
    batch: str = ""
    """The last batch of the journal that was added, so that a fold which is cut short can be run again."""

    @classmethod
    def empty(cls) -> Self:
        return cls()

    def add(self, note: Note) -> bool:
        """Count a note. False if this file has no use for it."""
        raise NotImplementedError

    def tidy(self) -> None:
        """Put the rows in order and within their limits."""
