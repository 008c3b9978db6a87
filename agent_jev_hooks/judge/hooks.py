"""The judge that gates receive: remote only, redacted, and never slower than its budget."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.core import Judge
from agent_jev_hooks.judge.errors import Misconfigured, Refused
from agent_jev_hooks.judge.parts import strings
from agent_jev_hooks.judge.questions import Choice, Noul, Question, Request, Score

if TYPE_CHECKING:
    from agent_jev_hooks.judge.remote import RemoteBackend

MAX_CHARACTERS = 200_000
"""More than any judge reads, and little enough to redact inside the budget."""


def hook_judge(url: str | None, model: str | None, seconds: float, env: Mapping[str, str] = os.environ) -> Judge:
    """A judge whose every `ask` ends within `seconds`. Making one costs nothing and cannot fail.

    Without a `url` it asks TYPESAFE_BASE_URL, or else hosted Jev. Pass the event's environment as `env`.
    """
    return Judge(_HookBackend(url, model, seconds, env))


class _HookBackend:
    concurrency = 1

    def __init__(self, url: str | None, model: str | None, seconds: float, env: Mapping[str, str]) -> None:
        self._url = url or env.get("TYPESAFE_BASE_URL", "").strip()
        self._model = model or env.get("TYPESAFE_DEFAULT_MODEL", "").strip()
        self._seconds = seconds
        self._env = env
        self.name = f"{self._url or 'jev'}#{self._model}"

    def answer(self, request: Request) -> Response:
        started = time.monotonic()
        from agent_jev_hooks.judge.choosing import EMBEDDED, HOSTED, remote_access

        if self._url == EMBEDDED:
            raise Misconfigured("hooks need Jev or a server as their judge; the embedded one misreads tool output")
        url, key = remote_access(self._url or HOSTED, self._env)
        if sum(map(len, strings(request.state))) > MAX_CHARACTERS:
            raise Refused(f"the state is longer than {MAX_CHARACTERS:,} characters; send an excerpt")
        questions = {name: _redact_question(question) for name, question in request.questions.items()}
        redacted = Request(redact_json(request.state), questions)
        return _remote(url, self._model, key, self._seconds).answer(redacted, started)


@lru_cache(maxsize=4)
def _remote(url: str, model: str, key: str | None, seconds: float) -> "RemoteBackend":
    """Kept between events, so that a worker shakes hands once."""
    from agent_jev_hooks.judge.remote import RemoteBackend

    return RemoteBackend(url, model, key, seconds)


def _redact_question(question: Question) -> Question:
    """Option names stay as they are, since the answer comes back under them."""
    instructions = redact_json(question.instructions)
    match question:
        case Choice():
            return Choice(instructions, {name: redact_json(meaning) for name, meaning in question.options.items()})
        case Score():
            return Score(instructions, redact_json(question.levels))
        case Noul():
            return replace(
                question, instructions=instructions, true=redact_json(question.true), false=redact_json(question.false)
            )


def redact_json(value: Any, field: str = "") -> Any:
    """A JSON value of the same shape, without its secrets. `field` is the name that it stands under."""
    from agent_jev_hooks.signals.redaction import MASK, redact

    if isinstance(value, Mapping):
        names = (redact(str(name)) for name in value)
        return {name: redact_json(item, name) for name, item in zip(names, value.values(), strict=True)}
    if isinstance(value, list | tuple):
        return [redact_json(item, field) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = str(value)
    clean = redact(text)
    if field and redact(f"{field}={clean}") != f"{field}={clean}":
        return MASK  # A secret known only by its field's name, as in {"password": "swordfish"}.
    return value if clean == text else clean
