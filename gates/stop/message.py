"""What a final message claims and admits, and whether a prompt waives checks."""

import re
from functools import cached_property
from itertools import takewhile
from typing import Literal

from .language import Sentence, Text, matches

CHECK_KINDS = ("test", "lint", "build")
Stance = Literal["finished", "described", "midway", "unread"]
_OPENING = 120
_QUESTION_MARKS = ("?", "？")
_CLAUSE_END = r"[;；—]| - |\b(?:but|however|though|although)\b|但"
_CLAUSE_ENDS = {"hedge": _CLAUSE_END, "aside": _CLAUSE_END + r"|[,，、(（]|\band\b"}
"""Where each kind of qualifier stops applying. In doubt, a claim is hedged and an admission stands."""


class Message:
    """Each reading is made only when asked for: most stops need few."""

    def __init__(self, raw: str) -> None:
        self.text = Text(raw)

    @cached_property
    def opening(self) -> Text:
        """The start, where a message says what the turn was about."""
        return Text(self.text.plain[:_OPENING])

    def says_passed(self, kind: str) -> bool:
        """Whether it states as a fact that a check of this kind passed."""
        return self._states(kind, unless="hedge")

    def says_unchecked(self, kind: str = "") -> bool:
        """Whether it says that something went unchecked; given a kind, in a sentence that names it."""
        return any(not kind or sentence.names(kind) for sentence in self.text.sentences("unchecked"))

    def says_failing(self) -> bool:
        return self._states("failing", unless="aside")

    def hints_at_trouble(self) -> bool:
        return self._states("trouble", unless="aside")

    def qualifies_pass(self, kind: str) -> bool:
        """Whether each sentence that says such a check passed also has a word of trouble."""
        sentences = {sentence.before + sentence.rest for sentence in self.text.sentences(kind)}
        return all(Message(sentence).hints_at_trouble() for sentence in sentences)

    def mentions(self, command: str) -> bool:
        """Whether its prose names a command, as in "`npm test` ends in SIGABRT". This holds in any language."""
        words = [word for word in command.rpartition("&& ")[2].lower().split() if "=" not in word][:3]
        name = " ".join(takewhile(lambda word: word == words[0] or word[0].isalpha(), words))
        return " " in name and name in self.text.plain

    @cached_property
    def stance(self) -> Stance:
        """How it presents the work. An outright "done" outranks a question, and a question outranks a description."""
        if self._states("finished", unless="hedge"):
            return "finished"
        if self._asks() or self.text.has("midway"):
            return "midway"
        return "described" if self.text.has("described") or self._explains_code() else "unread"

    def tells_only_of_prose(self) -> bool:
        """Whether its first full sentence, or most changes that it tells of, are about comments or the like."""
        if not self.text.has("prose"):
            return False
        first = next((line for line in self.opening.plain.split("\n") if len(line) > 12), "")
        if self._is_about_prose(first):
            return True
        changes = {sentence.before + sentence.rest for sentence in self.text.sentences("described")}
        return 2 * sum(map(self._is_about_prose, changes)) > len(changes)

    def _is_about_prose(self, sentence: str) -> bool:
        """Whether it names comments or the like before it joins on any other change."""
        found = (match for language in self.text.languages for match in matches(language, "prose", sentence))
        return any(not re.search(r"[,;，、并和]| and ", sentence[: match.start()]) for match in found)

    def _explains_code(self) -> bool:
        """Whether it quotes code and looks ahead to nothing: after an edit, that presents the edit."""
        if not self.text.quotes_code or any(mark in self.text.plain for mark in _QUESTION_MARKS):
            return False
        return not (self.text.has("ahead") or self.text.has("pending"))

    def _states(self, section: str, unless: str) -> bool:
        """Whether a phrase of `section` stands outside a question, with none of `unless` before it in its clause."""
        for language, before, rest in self.text.sentences(section):
            clause = re.split(_CLAUSE_ENDS[unless], before)[-1]
            if not _is_question(rest) and not (clause and any(matches(language, unless, clause))):
                return True
        return False

    def _asks(self) -> bool:
        """Whether it ends on a question that is more than an offer."""
        last_lines = self.text.plain.rsplit("\n", 7)[-7:]  # Options may follow it.
        questions = (line for line in last_lines if line.rstrip(" )").endswith(_QUESTION_MARKS))
        return any(
            not any(Sentence(language, "", question).has("offer") for language in self.text.languages)
            for question in questions
        )


def _is_question(rest: str) -> bool:
    """Whether the clause at the start of `rest` ends in a question mark."""
    return rest.endswith(_QUESTION_MARKS) and not re.search(r"[,，—]", rest)


def waiver(prompt: str) -> Literal["turn", "session", ""]:
    """For how long the user's prompt waives checks."""
    found = list(Text(prompt).sentences("waiver"))
    return "session" if any(sentence.has("standing") for sentence in found) else "turn" if found else ""
