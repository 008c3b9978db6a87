"""Weigh an entailment model and a sentence embedder together, and give probabilities.

The weights are the same for every task. docs/embedded-judge.md says how they were chosen.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agent_jev_hooks.judge.answers import TRUTHS, Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from agent_jev_hooks.judge.embedded import embedder
from agent_jev_hooks.judge.embedded.claims import Option, Wording, degree
from agent_jev_hooks.judge.embedded.english import is_sentence
from agent_jev_hooks.judge.embedded.entailment import Entailment
from agent_jev_hooks.judge.embedded.reading import render
from agent_jev_hooks.judge.lint import has_meaning
from agent_jev_hooks.judge.questions import Choice, Noul, Question, Score

Scores: TypeAlias = NDArray[np.float64]

SHORTLIST = 8
"""The entailment model reads only this many options, the nearest by the embedder."""
CLEAR_LEAD = 3.0
"""A third option this far behind the best, in log-odds, gets no second reading."""
USUAL_NEARNESS = 0.3
"""Between a text and a claim that is as likely true of it as false."""
SUPPORT, OPTION_NEARNESS, LEVEL_SUPPORT = 0.45, 9.0, 0.25
"""Log-odds for each unit of the models' scores."""
HALF_SCALE = 7.0
"""The gap in support between a scale's ends that moves a text from its middle to one of them."""


class Leaning(NamedTuple):
    undecided: float
    """The model's score for a claim that is as likely true as false."""
    catch_all: float
    """A catch-all wins when no other option has log-odds above this."""
    claim_nearness: float
    """The embedder's say in a yes or no."""


TO_NO = Leaning(-3.0, -0.5, 0.0)
"""Of a model with two labels, which sets entailment against all else."""
TO_YES = Leaning(3.3, -1.0, 5.0)
"""Of a model with three, whose entailment is set against contradiction alone."""


class Panel:
    """Safe to share between threads."""

    def __init__(self, nli: str, vectors: str | None = None, *, callers: int) -> None:
        self.entailment = Entailment(nli, callers)
        self._embedder = embedder.load(vectors) if vectors else None
        self._leaning = TO_NO if self.entailment.labels == 2 else TO_YES

    def answer(self, text: str, question: Question, wording: Wording) -> Answer:
        match question:
            case Noul():
                return NoulAnswer(_shares([self._noul(text, question, wording), 0])[0])
            case Score():
                return ScoreAnswer.of(_shares(self._score(text, question, wording)), question.levels)
            case Choice():
                shares = _shares(self._choice(text, question, wording))
                return ChoiceAnswer.of(dict(zip(question.options, shares, strict=True)))

    def _noul(self, text: str, question: Noul, wording: Wording) -> float:
        """The statement counts most: criteria are often lists or fragments, which the model reads less well."""
        if question.criteria and not has_meaning(question.instructions):
            claims = [(1.0, question.true), (-1.0, question.false)]
        else:
            claims = [
                (0.8 if question.true else 1.0, wording.statement()),
                (0.4, question.true),
                (-0.3, question.false),
            ]
        return sum(weight * self._odds(text, render(claim)) for weight, claim in claims if claim)

    def _odds(self, text: str, claim: str) -> float:
        odds = SUPPORT * self._support(text, claim)
        if self._leaning.claim_nearness:
            odds += self._leaning.claim_nearness * self._nearness(text, [claim])[0]
        return odds

    def _choice(self, text: str, question: Choice, wording: Wording) -> Scores:
        sides = {TRUTHS.get(name.lower()): meaning or None for name, meaning in question.options.items()}
        if len(question.options) == 2 and sides.keys() == {True, False} and not min(question.options).isdecimal():
            odds = self._noul(text, Noul(question.instructions, sides[True], sides[False]), wording)
            return np.array([odds if side else 0 for side in sides])
        options = [wording.option(name, description) for name, description in question.options.items()]
        degrees = [rank for option in options if (rank := degree(option.meaning)) is not None]
        if len(set(degrees)) == len(options) > 1 and not any(option.meaning.isdecimal() for option in options):
            return self._degrees(text, len(options), wording)[np.argsort(np.argsort(degrees))]
        scores: Scores = np.full(len(options), -np.inf)
        if described := [index for index, option in enumerate(options) if option.claims]:
            scores[described] = self._options(text, [options[index] for index in described])
        floors = [self._leaning.catch_all if option.catches_all else -np.inf for option in options]
        return np.maximum(scores, floors, out=scores)

    def _options(self, text: str, options: Sequence[Option]) -> Scores:
        """A model pass is dear, so far-off options get none, and only the leaders get a second, with the question."""
        nearness = self._nearness(text, [option.meaning for option in options])
        read = np.argsort(-nearness, kind="stable")[: SHORTLIST if self._embedder else None]
        first = [self._support(text, options[index].claims[0]) for index in read]
        support = np.full(len(options), min(first))
        support[read] = first
        scores: Scores = SUPPORT * support + OPTION_NEARNESS * nearness
        leaders = sorted(read, key=lambda index: -scores[index])[:3]
        close = leaders[:2] + [index for index in leaders[2:] if scores[index] > scores[leaders[0]] - CLEAR_LEAD]
        if len(close) > 1:
            changes = np.array([self._support(text, options[index].claims[1]) for index in close]) - support[close]
            scores[close] += SUPPORT * (changes - changes.mean()) / 2
        return scores

    def _score(self, text: str, question: Score, wording: Wording) -> Scores:
        """A model likes mild levels too well, so the slope of its scores from end to end also places the text."""
        meanings = list(map(render, question.levels))
        if all(degree(meaning) is not None for meaning in meanings):
            return self._degrees(text, len(meanings), wording)
        levels = map(wording.level, question.levels)
        support = np.array([np.mean([self._support(text, claim) for claim in claims]) for claims in levels])
        places = np.linspace(-1, 1, len(support))
        gap = 2 * support @ places / (places @ places)
        if any(map(is_sentence, meanings)):  # Such levels are judged alone, so the question needs a say of its own.
            gap += 0.3 * (self._support(text, wording.poles()[1]) - gap / 2)
        scores: Scores = _bell(gap, len(support)) + LEVEL_SUPPORT * support
        return scores

    def _degrees(self, text: str, count: int, wording: Wording) -> Scores:
        low, high = wording.poles()
        if self._leaning is TO_YES:  # Such a model finds "not urgent" contradicted by nearly any text.
            gap = 3 * (self._odds(text, high) - max(0, self._odds(text, low)))
        else:
            gap = 1.5 * (self._support(text, high) - self._support(text, low))
        return 1.5 * _bell(gap, count)

    def _support(self, text: str, claim: str) -> float:
        return self.entailment.score(text, claim) - self._leaning.undecided

    def _nearness(self, text: str, claims: Sequence[str]) -> Scores:
        if not self._embedder:
            return np.zeros(len(claims))
        return np.array([cosine - USUAL_NEARNESS for cosine in self._embedder.nearness(text, claims)])


def _bell(gap: float, count: int) -> Scores:
    """Log-odds over the levels, centred where the gap between the scale's ends puts the text."""
    place = np.clip(gap / HALF_SCALE, -1.3, 1.3)
    bell: Scores = -0.7 * ((np.linspace(-1, 1, count) - place) * (count - 1) / 2) ** 2
    return bell


def _shares(scores: Scores | list[float]) -> list[float]:
    weights = np.exp(np.subtract(scores, np.max(scores)))
    return [round(float(weight), 4) for weight in weights / weights.sum()]
