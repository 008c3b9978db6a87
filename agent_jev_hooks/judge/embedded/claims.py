"""A question as claims about the text, which are all that an entailment model can judge."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_jev_hooks.judge.embedded import chinese, english
from agent_jev_hooks.judge.embedded.language import SLOT, is_chinese
from agent_jev_hooks.judge.embedded.reading import render, spoken
from agent_jev_hooks.judge.questions import Text

DEGREES = (
    "none|no|not at all|not|never|无|没有|完全不|不",
    "very low|lowest|minimal|很低|极低|非常低",
    "low|slight|slightly|a little|a bit|mild|mildly|minor|not very|低|较低|弱|轻微|有点|有一点",
    "medium|moderate|moderately|somewhat|mid|normal|average|fairly|中|中等|一般|比较",
    "high|highly|very|very much|a lot|strong|strongly|major|高|较高|强|很|非常",
    "very high|highest|extreme|extremely|severe|critical|很高|极高|非常高|极其|严重",
)
"""Words that say how much, but not of what. Lowest first."""

_BETWEEN_SENTENCES = r"(?<=[.?!])(?<!\.\w\.) (?=[A-Z])|(?<=[。？！]) ?(?=[^\W])"
_CATCH_ALL = re.compile(
    r"(?i)others?|otherwise|(?:any|some|every)thing else|none(?: of (?:these|the above))?|neither|misc(?:ellaneous)?"
    r"|其[他它]|以上都不是|都不是|以上皆非"
)


class Option(NamedTuple):
    meaning: str
    claims: list[str]
    """The meaning, then the option as an answer to the question. None for a mere "Anything else"."""
    catches_all: bool


class Wording:
    """One question's claims, in the question's language."""

    def __init__(self, instructions: Text, paths: Sequence[str]) -> None:
        asked = render(instructions)
        self._grammar = chinese if is_chinese(re.sub("`[^`]*`", "", asked)) else english
        for path in paths:
            asked = asked.replace(f"`{path}`", self._grammar.THIS_TEXT if len(paths) == 1 else spoken(path))
        sentences = re.split(_BETWEEN_SENTENCES, " ".join(asked.replace("`", "").split()))
        self.sentence = next((text for text in sentences if text.endswith(("?", "？"))), sentences[0])
        """The one that asks. The model would take any other for a claim about the text."""
        self.is_whole = len(sentences) == 1
        self._lead, self._asked = english.split_lead(self.sentence)

    def statement(self) -> str:
        """What a yes would assert."""
        return f"{self._lead}{self._grammar.statement(self._asked)}"

    def poles(self) -> tuple[str, str]:
        """What the lowest and the highest degree would assert."""
        if poles := self._grammar.poles(self._asked):
            return self._lead + poles[0], self._lead + poles[1]
        return self._answered(self._grammar.LOW), self._answered(self._grammar.HIGH)

    def option(self, name: str, description: Text | None) -> Option:
        meaning = render(description or "") or spoken(name)
        says_nothing = _CATCH_ALL.fullmatch(meaning.rstrip(".。"))
        # A sentence does not fit into another. Its name does, if that is a word.
        label = spoken(name) if english.is_sentence(meaning) and re.fullmatch(r"[^\W\d]{3,}", name) else meaning
        claims = [] if says_nothing else [meaning, self._answered(label)]
        return Option(meaning, claims, bool(says_nothing or _CATCH_ALL.fullmatch(spoken(name))))

    def level(self, description: Text) -> list[str]:
        """A level such as "Mild: notes a flaw" makes two claims, and a model misjudges them when they come as one."""
        label, *gloss = re.split(r":\s+|：", render(description), maxsplit=1)
        if gloss and label.isdecimal():
            label, gloss = gloss[0], []
        if english.is_sentence(label):
            return [label, *gloss]
        return [self._answered(label), *(gloss or [label])]

    def _answered(self, answer: str) -> str:
        if english.is_sentence(answer):
            return f"{self.sentence} {answer}"
        return f"{self._lead}{self._grammar.frame(self._asked)}".replace(SLOT, answer.rstrip(".。"))


def degree(meaning: str) -> float | None:
    """The rank of a bare degree, such as "medium" or "3". None for words that mean something by themselves."""
    word = meaning.strip(" .。").lower()
    if word.isdecimal():
        return float(word)
    return next((rank for rank, words in enumerate(DEGREES) if word in words.split("|")), None)
