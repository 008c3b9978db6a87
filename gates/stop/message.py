"""What a final message claims and admits, and whether a prompt waives checks."""

import re
from functools import cached_property
from typing import Literal

from .language import Text

CHECK_KINDS = ("test", "lint", "build")
Stance = Literal["finished", "described", "midway", "unread"]
_QUESTION_MARKS = ("?", "？")
_CLAUSE_END = r"[;；—]| - |\b(?:but|however|though|although)\b|但"


class Message:
    """Each reading is made only when asked for: most stops need few."""

    def __init__(self, raw: str) -> None:
        self.text = Text(raw)

    def says_passed(self, kind: str) -> bool:
        """Whether it states as a fact that a check of this kind passed."""
        return self._states(kind, unless="hedge")

    def says_unchecked(self, kind: str = "") -> bool:
        """Whether it says that something went unchecked; given a kind, in a sentence that names it."""
        sentences = self.text.sentences("unchecked")
        return any(not kind or self.text.part(before + rest).names(kind) for before, rest in sentences)

    def says_failing(self) -> bool:
        return self._states("failing", unless="aside")

    def hints_at_trouble(self) -> bool:
        return self._states("trouble", unless="aside")

    @cached_property
    def stance(self) -> Stance:
        """How it presents the work. An outright "done" outranks a question, and a question outranks a description."""
        if self._states("finished", unless="hedge"):
            return "finished"
        if self._asks() or self.text.has("midway"):
            return "midway"
        return "described" if self.text.has("described") else "unread"

    def tells_only_of_prose(self) -> bool:
        """Whether most changes that it tells of are to comments or the like."""
        if not self.text.has("prose"):
            return False
        changes = {before + rest for before, rest in self.text.sentences("described")}
        about_prose = sum(self.text.part(change).has("prose") for change in changes)
        return 2 * about_prose > len(changes)

    def _states(self, section: str, unless: str) -> bool:
        """Whether a phrase of `section` stands outside a question, with none of `unless` before it in its clause."""
        for before, rest in self.text.sentences(section):
            clause = re.split(_CLAUSE_END, before)[-1]
            if not rest.endswith(_QUESTION_MARKS) and not (clause and self.text.part(clause).has(unless)):
                return True
        return False

    def _asks(self) -> bool:
        """Whether it ends on a question that is more than an offer."""
        last_lines = self.text.plain.rsplit("\n", 4)[-4:]
        questions = (line for line in last_lines if line.rstrip(" )").endswith(_QUESTION_MARKS))
        return any(not self.text.part(question).has("offer") for question in questions)


def waiver(prompt: str) -> Literal["turn", "session", ""]:
    """For how long the user's prompt waives checks."""
    text = Text(prompt)
    found = [text.part(before + rest) for before, rest in text.sentences("waiver")]
    return "session" if any(sentence.has("standing") for sentence in found) else "turn" if found else ""
