"""What a final message claims and admits, and whether a prompt waives checks."""

from functools import cached_property
from typing import Literal

from .language import Text

CHECK_KINDS = ("test", "lint", "build")
Stance = Literal["finished", "described", "midway", "unread"]


class Message:
    """Each reading is made only when asked for: most stops need few."""

    def __init__(self, raw: str) -> None:
        self.text = Text(raw)

    def says_passed(self, kind: str) -> bool:
        """Whether it states as a fact that a check of this kind passed."""
        return any(
            not rest.endswith(("?", "？")) and not self.text.part(before).has("hedge")
            for before, rest in self.text.sentences(kind)
        )

    def says_unchecked(self, kind: str = "") -> bool:
        """Whether it says that something went unchecked; given a kind, in a sentence that names it."""
        return any(
            not kind or self.text.part(before + rest).names(kind) for before, rest in self.text.sentences("unchecked")
        )

    @cached_property
    def stance(self) -> Stance:
        """How it presents the work. An outright "done" outranks a question, and a question outranks a description."""
        if any(not self.text.part(before).has("hedge") for before, _ in self.text.sentences("finished")):
            return "finished"
        if self._asks() or self.text.has("midway"):
            return "midway"
        return "described" if self.text.has("described") else "unread"

    def _asks(self) -> bool:
        """Whether it ends on a question that is more than an offer."""
        last_lines = self.text.plain.rsplit("\n", 4)[-4:]
        return any(
            line.rstrip(" )").endswith(("?", "？")) and not self.text.part(line).has("offer") for line in last_lines
        )

    @property
    def tells_only_of_prose(self) -> bool:
        """Whether every change that it tells of is to comments or the like."""
        changes = [self.text.part(before + rest) for before, rest in self.text.sentences("described")]
        about_prose = sum(change.has("prose") for change in changes)
        return 2 * about_prose > len(changes)


def waiver(prompt: str) -> Literal["turn", "session", ""]:
    """For how long the user's prompt waives checks."""
    text = Text(prompt)
    found = [text.part(before + rest) for before, rest in text.sentences("waiver")]
    return "session" if any(sentence.has("standing") for sentence in found) else "turn" if found else ""
