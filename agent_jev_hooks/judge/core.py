"""The judge that callers hold, and what it needs of a back end."""

from collections.abc import Callable, Mapping
from typing import Protocol

from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.lint import lint
from agent_jev_hooks.judge.questions import Question, Request, Text


class Backend(Protocol):
    @property
    def name(self) -> str:
        """Which judge this is, known without loading or calling it. Saved answers are reused only under this name."""

    @property
    def concurrency(self) -> int:
        """How many threads a batch should call `answer` from, unless the user says otherwise."""

    def answer(self, request: Request) -> Response:
        """Answer every question, or raise a `JudgeError`. Must be safe to call from several threads."""


class Judge:
    """Answers typed questions about a state. `warn` hears once of each badly built question."""

    def __init__(self, backend: Backend, warn: Callable[[str], None] | None = None) -> None:
        self.backend = backend
        self._warn = warn
        self._warned: dict[str, Request] = {}

    def ask(self, state: Text, questions: Mapping[str, Question]) -> Response:
        """A sound answer to every question, whatever the back end, or else a `JudgeError`."""
        request = Request(state, questions)
        if self._warn:
            for warning in lint(request):
                # One atomic step, so that of several threads only one warns.
                if self._warned.setdefault(warning, request) is request:
                    self._warn(warning)
        return Response.from_wire(self.backend.answer(request).to_wire(), request)
