"""The embedded judge as a back end. Importing this needs no extra, and no model loads before it is asked."""

import threading
from typing import TYPE_CHECKING

from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.embedded import store
from agent_jev_hooks.judge.embedded.language import needs_multilingual
from agent_jev_hooks.judge.embedded.reading import select
from agent_jev_hooks.judge.errors import Misconfigured, Refused
from agent_jev_hooks.judge.parts import strings
from agent_jev_hooks.judge.questions import Request

if TYPE_CHECKING:
    from agent_jev_hooks.judge.embedded.panel import Panel

METHOD = 1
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
        answers, notes, used = {}, [], []
        for name, question in request.questions.items():
            try:
                text, paths = select(request.state, question.instructions)
                foreign = needs_multilingual(text) or needs_multilingual(" ".join(strings(question.instructions)))
                models = self._models or (MULTILINGUAL if foreign else ENGLISH)
                panel = self._panel(models)
                text, note = panel.fit(text)
                answers[name] = panel.answer(text, question, paths)
            except Refused as error:
                raise Refused(f"question {name!r}: {error}") from None
            used += models
            notes += [note] if note else []
        return Response(",".join(dict.fromkeys(used)), answers, notes=tuple(dict.fromkeys(notes)))

    def _panel(self, models: tuple[str, ...]) -> "Panel":
        with self._loading:
            if models not in self._panels:
                store.require_libraries()
                from agent_jev_hooks.judge.embedded.panel import Panel

                self._panels[models] = Panel(*models)
            return self._panels[models]
