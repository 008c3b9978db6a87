"""Measure a judge against labels. An action is one answer to one question, taken when it meets its threshold."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from agent_jev_hooks.judge.answers import spell
from agent_jev_hooks.judge.journal import Result
from agent_jev_hooks.judge.labelled import Case

BINS = 10
Z_95 = 1.645
"""One-sided."""


@dataclass(frozen=True)
class Policy:
    threshold: float = 0.8
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """For single actions, by `ACTION` or `QUESTION.ACTION`."""
    max_error: float = 0.05
    """The share of an action's triggers that may be false, for the suggested thresholds."""
    price: float | None = None
    """Of a million input tokens."""

    def threshold_for(self, question: str, action: str) -> float:
        return self.thresholds.get(f"{question}.{action}", self.thresholds.get(action, self.threshold))


@dataclass(frozen=True)
class Suggestion:
    """The lowest threshold at which an action's false triggers stayed within the stated error rate."""

    threshold: float
    triggers: int
    coverage: float
    error_bound: float
    """With 95% confidence (Wilson), the error rate is below this. Few triggers prove little."""


@dataclass(frozen=True)
class ActionScore:
    question: str
    action: str
    labelled: int
    threshold: float
    triggers: int
    false_triggers: int
    coverage: float | None
    """The share of the items labelled so that triggered it."""
    suggestion: Suggestion | None


@dataclass(frozen=True)
class Evaluation:
    judge: str
    models: list[str]
    labels: int
    unanswered: int
    """Labels whose request failed. They count as wrong and as reviewed."""
    accuracy: float
    review_rate: float
    calibration_error: float | None
    """The expected calibration error of the top probability, over ten bins."""
    median_ms: float | None
    p95_ms: float | None
    input_tokens: int
    cost: float | None
    actions: list[ActionScore]


class _Guess(NamedTuple):
    probability: float
    right: bool


def unknown_actions(policy: Policy, cases: Iterable[Case]) -> set[str]:
    """The actions with a threshold of their own that no question can give, such as misspelt ones."""
    unknown = set(policy.thresholds)
    for case in cases:
        for name, question in case.item.request.questions.items() if unknown and case.item.request else ():
            actions = set(map(spell, question.values))
            unknown -= actions | {f"{name}.{action}" for action in actions}
    return unknown


def evaluate(judge: str, cases: Iterable[Case], results: Sequence[Result], policy: Policy) -> Evaluation:
    """Score the results of a batch against its cases, of which at least one has a label."""
    labelled: Counter[tuple[str, str]] = Counter()
    guesses: defaultdict[tuple[str, str], list[_Guess]] = defaultdict(list)
    for case, result in zip(cases, results, strict=True):
        for question, label in case.labels.items():
            labelled[question, spell(label)] += 1
            if result.response:
                answer = result.response.answers[question]
                guesses[question, spell(answer.value)].append(_Guess(answer.probability, answer.value == label))
    actions = [_score(*key, labelled[key], guesses[key], policy) for key in sorted({*labelled, *guesses})]
    every_guess = [guess for group in guesses.values() for guess in group]
    responses = [result.response for result in results if result.response]
    times = sorted(result.seconds * 1000 for result in results if result.response)
    tokens = sum(response.input_tokens for response in responses)
    return Evaluation(
        judge=judge,
        models=sorted({response.model for response in responses}),
        labels=labelled.total(),
        unanswered=labelled.total() - len(every_guess),
        accuracy=sum(guess.right for guess in every_guess) / labelled.total(),
        review_rate=1 - sum(action.triggers for action in actions) / labelled.total(),
        calibration_error=_calibration_error(every_guess) if every_guess else None,
        median_ms=statistics.median(times) if times else None,
        p95_ms=times[math.ceil(0.95 * len(times)) - 1] if times else None,
        input_tokens=tokens,
        cost=None if policy.price is None else tokens * policy.price / 1e6,
        actions=actions,
    )


def _score(question: str, action: str, labelled: int, guesses: list[_Guess], policy: Policy) -> ActionScore:
    threshold = policy.threshold_for(question, action)
    triggers = [guess for guess in guesses if guess.probability >= threshold]
    right = sum(guess.right for guess in triggers)
    coverage = right / labelled if labelled else None
    suggestion = _suggest(guesses, labelled, policy.max_error)
    return ActionScore(
        question, action, labelled, threshold, len(triggers), len(triggers) - right, coverage, suggestion
    )


def _suggest(guesses: list[_Guess], labelled: int, max_error: float) -> Suggestion | None:
    suggestion, triggers, wrong = None, 0, 0
    # Thresholds are tried in hundredths, so that the printed one is the measured one.
    for threshold, group in groupby(sorted(guesses, reverse=True), key=lambda guess: _round_down(guess.probability)):
        rights = [guess.right for guess in group]
        triggers += len(rights)
        wrong += rights.count(False)
        if any(rights) and wrong / triggers <= max_error:
            suggestion = Suggestion(threshold, triggers, (triggers - wrong) / labelled, _upper_bound(wrong, triggers))
    return suggestion


def _round_down(probability: float) -> float:
    nearest = round(probability, 2)
    return nearest if nearest <= probability else round(nearest - 0.01, 2)


def _upper_bound(wrong: int, total: int) -> float:
    spread = Z_95 * math.sqrt(wrong * (total - wrong) / total + Z_95**2 / 4)
    return (wrong + Z_95**2 / 2 + spread) / (total + Z_95**2)


def _calibration_error(guesses: list[_Guess]) -> float:
    gaps = [0.0] * BINS
    for guess in guesses:
        gaps[min(int(guess.probability * BINS), BINS - 1)] += guess.probability - guess.right
    return sum(map(abs, gaps)) / len(guesses)
