"""The embedded judge as a back end. Importing this needs no extra, and no model loads before it is asked."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.embedded import store
from agent_jev_hooks.judge.embedded.claims import Wording
from agent_jev_hooks.judge.embedded.language import needs_multilingual
from agent_jev_hooks.judge.embedded.reading import render, select
from agent_jev_hooks.judge.errors import Misconfigured, Refused
from agent_jev_hooks.judge.questions import Question, Request, Text

if TYPE_CHECKING:
    from agent_jev_hooks.judge.embedded.panel import Panel

METHOD = 2
"""Part of the back end's name. Raise it when answers change, so that a batch does not reuse the old ones."""

ENGLISH = (store.ENGLISH_NLI, store.ENGLISH_EMBEDDER)
MULTILINGUAL = (store.MULTILINGUAL_NLI, store.MULTILINGUAL_EMBEDDER)


class EmbeddedBackend:
    """`model` is "NLI" or "NLI,EMBEDDER", each a Hub name or a folder. Without it, a text's script picks the models."""

    concurrency = 2

    def __init__(self, model: str | None = None) -> None:
        self._models = tuple(name.strip() for name in model.split(",")) if model else ()
        if len(self._models) > 2 or not all(self._models):
            raise Misconfigured(f'the embedded judge takes its models as "NLI" or "NLI,EMBEDDER", not {model!r}')
        self.name = " ".join([f"embedded-{METHOD}", *map(store.version, self._models)])
        self._panels: dict[tuple[str, ...], Panel] = {}
        self._loading = threading.Lock()

    def answer(self, request: Request) -> Response:
        readings = {name: _read(request.state, name, question) for name, question in request.questions.items()}
        _refuse_twins(readings)
        answers = {}
        notes: list[str] = []
        used: list[str] = []
        for name, (question, text, source, wording) in readings.items():
            foreign = needs_multilingual(text) or needs_multilingual(
                render([question.instructions, _criteria(question)])
            )
            models = self._models or (MULTILINGUAL if foreign else ENGLISH)
            panel = self._panel(models)
            kept = panel.entailment.fit(text)
            answers[name] = panel.answer(kept, question, wording)
            used += models
            if kept != text:
                notes.append(f"{source} was cut: its start and end were read, {len(kept)} of {len(text)} characters")
            if not wording.is_whole:
                notes.append(f"question {name!r} was cut to its sentence {wording.sentence!r}")
        return Response(",".join(dict.fromkeys(used)), answers, notes=tuple(dict.fromkeys(notes)))

    def _panel(self, models: tuple[str, ...]) -> "Panel":
        with self._loading:
            if models not in self._panels:
                store.require_libraries()
                from agent_jev_hooks.judge.embedded.panel import Panel

                self._panels[models] = Panel(*models, callers=self.concurrency)
            return self._panels[models]


class _Reading(NamedTuple):
    question: Question
    text: str
    source: str
    wording: Wording


def _read(state: Text, name: str, question: Question) -> _Reading:
    try:
        text, paths = select(state, question.instructions)
    except Refused as error:
        raise Refused(f"question {name!r}: {error}") from None
    source = " and ".join(f"`{path}`" for path in paths) or "the state"
    return _Reading(question, text, source, Wording(question.instructions, paths))


def _refuse_twins(readings: Mapping[str, _Reading]) -> None:
    """Questions that differ only in sentences which go unread would get the same answer."""
    first: dict[tuple[str, ...], str] = {}
    for name, (question, _, source, wording) in readings.items():
        twin = first.setdefault((question.type, source, wording.sentence, repr(_criteria(question))), name)
        if readings[twin].question != question:
            raise Refused(
                f"questions {twin!r} and {name!r} differ only outside their sentence {wording.sentence!r}, "
                "which is all that the embedded judge reads of them; put the difference in that sentence"
            )


def _criteria(question: Question) -> object:
    return question.to_wire().get("criteria")
