"""Turn the models' scores into probabilities."""

from collections.abc import Sequence

import numpy as np

from agent_jev_hooks.judge.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from agent_jev_hooks.judge.embedded import chinese, embedder, english
from agent_jev_hooks.judge.embedded.entailment import Entailment
from agent_jev_hooks.judge.embedded.language import is_chinese
from agent_jev_hooks.judge.embedded.reading import render, spoken
from agent_jev_hooks.judge.questions import Choice, Noul, Question


class Panel:
    def __init__(self, nli: str, vectors: str | None = None) -> None:
        self._nli = Entailment(nli)
        self._embedder = embedder.load(vectors) if vectors else None

    def fit(self, text: str) -> tuple[str, str | None]:
        if len(text) <= 1200:
            return text, None
        return f"{text[:600]} … {text[-600:]}", "the text was cut: only its start and end were read"

    def answer(self, text: str, question: Question, paths: Sequence[str]) -> Answer:
        asked = render(question.instructions)
        grammar = chinese if is_chinese(asked) else english
        for path in paths:
            asked = asked.replace(f"`{path}`", "这段话" if grammar is chinese else "this text")
        if isinstance(question, Noul):
            odds = self._nli.log_odds(text, grammar.statement(asked))
            if question.true and question.false:
                odds = (odds + self._nli.log_odds(text, render(question.true))) / 2
                odds -= self._nli.log_odds(text, render(question.false))
            return NoulAnswer(float(1 / (1 + np.exp(-0.4 * odds))))
        if isinstance(question, Choice):
            options = [render(meaning) if meaning else spoken(name) for name, meaning in question.options.items()]
        else:
            options = list(map(render, question.levels))
        scores = 0.3 * np.array(
            [self._nli.log_odds(text, grammar.frame(asked).replace(english.SLOT, o)) for o in options]
        )
        if self._embedder:
            scores += 12 * self._embedder.embed(options) @ self._embedder.embed([text])[0]
        shares = (np.exp(scores) / np.exp(scores).sum()).tolist()
        if isinstance(question, Choice):
            return ChoiceAnswer.of(dict(zip(question.options, shares, strict=True)))
        return ScoreAnswer.of(shares, question.levels)
