"""Typed answers, and the check that a response answers its request."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

from agent_jev_hooks.judge.errors import InvalidAnswer
from agent_jev_hooks.judge.questions import Choice, Noul, Question, Request, Score, Text

ROUNDING = 0.005
"""The hosted service rounds every number to two decimals."""

TRUTHS = dict.fromkeys(["true", "yes", "y", "1", "是"], True) | dict.fromkeys(["false", "no", "n", "0", "否"], False)
"""How people spell yes and no."""


@dataclass(frozen=True)
class ChoiceAnswer:
    choice: str
    """The most probable option."""
    probabilities: Mapping[str, float]
    confidence: float
    """Each server defines this in its own way, so set thresholds on `probability`."""

    @classmethod
    def of(cls, probabilities: Mapping[str, float]) -> Self:
        """The answer that these probabilities amount to, with the confidence as Jev defines it."""
        choice = max(probabilities, key=probabilities.__getitem__)
        chance = 1 / len(probabilities)
        confidence = (probabilities[choice] - chance) / (1 - chance) if chance < 1 else 1.0
        return cls(choice, dict(probabilities), max(0.0, confidence))

    @property
    def value(self) -> str:
        return self.choice

    @property
    def probability(self) -> float:
        return self.probabilities[self.choice]

    def to_wire(self) -> dict[str, Any]:
        return {"type": "choice", **vars(self)}


@dataclass(frozen=True)
class ScoreAnswer:
    score: float
    """The expected level, counting from 0."""
    probabilities: Sequence[float]
    legend: Sequence[Text]
    confidence: float

    @classmethod
    def of(cls, probabilities: Sequence[float], levels: Sequence[Text]) -> Self:
        """The answer that these probabilities amount to, with the confidence as Jev defines it."""
        indexes = range(len(probabilities))
        top = max(indexes, key=probabilities.__getitem__)
        spread = sum(probabilities[i] * abs(i - top) for i in indexes)
        even_spread = sum(abs(i - indexes[-1] / 2) for i in indexes) / len(indexes)
        score = sum(i * probabilities[i] for i in indexes)
        return cls(score, tuple(probabilities), tuple(levels), max(0.0, 1 - spread / even_spread))

    @property
    def value(self) -> int:
        """The most probable level."""
        return self.probabilities.index(self.probability)

    @property
    def probability(self) -> float:
        return max(self.probabilities)

    def to_wire(self) -> dict[str, Any]:
        return {
            "type": "score",
            "score": self.score,
            "probabilities": {str(i): p for i, p in enumerate(self.probabilities)},
            "legend": {str(i): level for i, level in enumerate(self.legend)},
            "confidence": self.confidence,
        }


@dataclass(frozen=True)
class NoulAnswer:
    noul: float
    """The probability of yes."""

    @property
    def value(self) -> bool:
        return self.noul >= 0.5

    @property
    def probability(self) -> float:
        return max(self.noul, round(1 - self.noul, 12))  # Unrounded, 1 - 0.07 would miss a threshold of 0.93.

    def to_wire(self) -> dict[str, Any]:
        return {"type": "noul", "noul": self.noul}


Answer: TypeAlias = ChoiceAnswer | ScoreAnswer | NoulAnswer
"""Every answer has a `value`, the most probable option, level or truth, and that value's `probability`."""

A = TypeVar("A", bound=Answer)


@dataclass(frozen=True)
class Response:
    model: str
    """The model that answered."""
    answers: Mapping[str, Answer]
    input_tokens: int = 0
    output_tokens: int = 0
    notes: tuple[str, ...] = ()
    """What the caller should know, such as that a long text was cut."""

    def choice(self, name: str) -> ChoiceAnswer:
        return self._answer(name, ChoiceAnswer)

    def score(self, name: str) -> ScoreAnswer:
        return self._answer(name, ScoreAnswer)

    def noul(self, name: str) -> NoulAnswer:
        return self._answer(name, NoulAnswer)

    def _answer(self, name: str, kind: type[A]) -> A:
        answer = self.answers[name]
        if not isinstance(answer, kind):
            raise TypeError(f"{name!r} has a {type(answer).__name__}, not a {kind.__name__}")
        return answer

    def to_wire(self) -> dict[str, Any]:
        """The response in Jev's format, plus `notes` if there are any."""
        wire = {
            "model": self.model,
            "answers": {name: answer.to_wire() for name, answer in self.answers.items()},
            "usage": {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens},
        }
        return wire | {"notes": list(self.notes)} if self.notes else wire

    @classmethod
    def from_wire(cls, wire: object, request: Request) -> Self:
        """Read a response in Jev's format. Raises `InvalidAnswer` unless it soundly answers every question."""
        if not isinstance(wire, dict) or not isinstance(wire.get("answers"), dict):
            raise InvalidAnswer('the reply has no "answers"')
        if not isinstance(wire.get("model"), str):
            raise InvalidAnswer('the reply does not name its "model"')
        answers = {}
        for name, question in request.questions.items():
            try:
                answers[name] = _parse_answer(wire["answers"].get(name), question)
            except InvalidAnswer as error:
                raise InvalidAnswer(f"the answer to {name!r} {error}") from None
        usage, notes = wire.get("usage"), wire.get("notes")
        return cls(
            wire["model"],
            answers,
            _tokens(usage, "input_tokens"),
            _tokens(usage, "output_tokens"),
            tuple(map(str, notes)) if isinstance(notes, list) else (),
        )


def spell(value: str | int | bool) -> str:
    """An answer's `value` as tables show it."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _parse_answer(wire: object, question: Question) -> Answer:
    if not isinstance(wire, dict):
        raise InvalidAnswer("is missing")
    if wire.get("type") != question.type:
        raise InvalidAnswer(f"is not of the type {question.type!r}")
    match question:
        case Noul():
            return NoulAnswer(_number(wire.get("noul"), "noul"))
        case Choice():
            return _parse_choice(wire, question)
        case Score():
            return _parse_score(wire, question)


def _parse_choice(wire: dict[str, Any], question: Choice) -> ChoiceAnswer:
    choice = wire.get("choice")
    if not isinstance(choice, str) or choice not in question.options:
        raise InvalidAnswer(f"picks {choice!r:.60}, which is not an option")
    probabilities = _distribution(wire.get("probabilities"), list(question.options))
    if probabilities[choice] < max(probabilities.values()) - 3 * ROUNDING:
        raise InvalidAnswer(f"picks {choice!r}, which is not its most probable option")
    return ChoiceAnswer(choice, probabilities, _number(wire.get("confidence"), "confidence"))


def _parse_score(wire: dict[str, Any], question: Score) -> ScoreAnswer:
    indexes = range(len(question.levels))
    probabilities = tuple(_distribution(wire.get("probabilities"), [str(i) for i in indexes]).values())
    score = _number(wire.get("score"), "score", highest=indexes[-1])
    if abs(score - sum(i * probabilities[i] for i in indexes)) > 0.05 + ROUNDING * sum(indexes):
        raise InvalidAnswer(f"has the score {score}, which its probabilities contradict")
    return ScoreAnswer(score, probabilities, tuple(question.levels), _number(wire.get("confidence"), "confidence"))


def _distribution(wire: object, names: list[str]) -> dict[str, float]:
    if not isinstance(wire, dict):
        raise InvalidAnswer("has no probabilities")
    if unknown := wire.keys() - set(names):
        raise InvalidAnswer(f"has a probability for {min(unknown)!r:.60}, which was not offered")
    probabilities = {name: _number(wire.get(name), f"probability of {name!r}") for name in names}
    total = math.fsum(probabilities.values())
    if total == 0 or abs(total - 1) > max(0.05, ROUNDING * len(names)) + 1e-9:
        raise InvalidAnswer(f"has probabilities that add up to {total:.2f}")
    return probabilities


def _number(value: object, role: str, highest: int = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not -1e-6 <= value <= highest + 1e-6:
        raise InvalidAnswer(f"has {value!r:.60} as its {role}, not a number from 0 to {highest}")
    return float(min(max(value, 0), highest))


def _tokens(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and count > 0 else 0
