"""The three kinds of question, and the request that carries them. Whatever can be built here is valid."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from agent_jev_hooks.judge.errors import InvalidRequest

Text: TypeAlias = str | Mapping[str, Any] | Sequence[Any]
"""A string, or a JSON object or array. States, instructions and descriptions all take this form."""

MAX_OPTIONS = 255
MAX_LEVELS = 10


@dataclass(frozen=True)
class Choice:
    """Pick one of up to 255 options."""

    instructions: Text
    options: Mapping[str, Text | None]
    """What each name means. None where the name speaks for itself."""

    type: ClassVar = "choice"

    def __post_init__(self) -> None:
        _check_text(self.instructions, "instructions")
        if not isinstance(self.options, Mapping):
            raise InvalidRequest('the criteria of a choice must map names to meanings, as in {"bug": "A fault"}')
        if not 1 <= len(self.options) <= MAX_OPTIONS:
            raise InvalidRequest(f"a choice takes 1 to {MAX_OPTIONS} options, not {len(self.options)}")
        for name, meaning in self.options.items():
            if not isinstance(name, str) or not name.strip():
                raise InvalidRequest(f"an option needs a name, not {name!r}")
            if meaning not in (None, ""):
                _check_text(meaning, f"option {name!r}")

    @property
    def values(self) -> Sequence[str]:
        """What an answer's `value` can be."""
        return list(self.options)

    def to_wire(self) -> dict[str, Any]:
        return {"type": self.type, "instructions": self.instructions, "criteria": dict(self.options)}


@dataclass(frozen=True)
class Score:
    """Place the state on a scale of 2 to 10 levels."""

    instructions: Text
    levels: Sequence[Text]
    """What each level means, lowest first."""

    type: ClassVar = "score"

    def __post_init__(self) -> None:
        _check_text(self.instructions, "instructions")
        if not isinstance(self.levels, list | tuple):
            raise InvalidRequest("the criteria of a score must be a list of levels, lowest first")
        if not 2 <= len(self.levels) <= MAX_LEVELS:
            raise InvalidRequest(f"a score takes 2 to {MAX_LEVELS} levels, not {len(self.levels)}")
        for index, level in enumerate(self.levels):
            _check_text(level, f"level {index}")

    @property
    def values(self) -> Sequence[int]:
        return range(len(self.levels))

    def to_wire(self) -> dict[str, Any]:
        return {"type": self.type, "instructions": self.instructions, "criteria": list(self.levels)}


@dataclass(frozen=True)
class Noul:
    """A yes-or-no question, answered with the probability of yes."""

    instructions: Text
    true: Text | None = None
    """What counts as yes."""
    false: Text | None = None
    """What counts as no."""

    type: ClassVar = "noul"
    values: ClassVar = (True, False)

    def __post_init__(self) -> None:
        _check_text(self.instructions, "instructions")
        for side, meaning in self.criteria.items():
            _check_text(meaning, f"criteria.{side}")

    @property
    def criteria(self) -> dict[str, Text]:
        return {side: text for side, text in (("true", self.true), ("false", self.false)) if text is not None}

    def to_wire(self) -> dict[str, Any]:
        wire = {"type": self.type, "instructions": self.instructions}
        return wire | {"criteria": self.criteria} if self.criteria else wire


Question: TypeAlias = Choice | Score | Noul


@dataclass(frozen=True)
class Request:
    """Questions about one state. Each is answered on its own, and the judge never sees their ids."""

    state: Text
    questions: Mapping[str, Question]

    def __post_init__(self) -> None:
        _check_text(self.state, "state")
        if not isinstance(self.questions, Mapping) or not self.questions:
            raise InvalidRequest("a request needs at least one question, under an id of your choice")
        for name, question in self.questions.items():
            if not isinstance(name, str) or not isinstance(question, Question):
                raise InvalidRequest(f"question {name!r} must be a Choice, a Score or a Noul, under a string id")

    def to_wire(self) -> dict[str, Any]:
        return {"state": self.state, "questions": {name: q.to_wire() for name, q in self.questions.items()}}

    @classmethod
    def from_wire(cls, wire: object) -> "Request":
        """Read `{"state", "questions"}` in Jev's format."""
        if not isinstance(wire, Mapping) or not {"state", "questions"} <= wire.keys():
            raise InvalidRequest('a request must be an object with "state" and "questions"')
        return cls(wire["state"], parse_questions(wire["questions"]))


def parse_questions(wire: object) -> dict[str, Question]:
    """Read `{id: question}` in Jev's format."""
    if not isinstance(wire, Mapping) or not wire:
        raise InvalidRequest('"questions" must be an object that holds at least one question under its id')
    questions = {}
    for name, question in wire.items():
        try:
            questions[name] = parse_question(question)
        except InvalidRequest as error:
            raise InvalidRequest(f"question {name!r}: {error}") from None
    return questions


def parse_question(wire: object) -> Question:
    """Read `{"type", "instructions", "criteria"}`."""
    if not isinstance(wire, Mapping):
        raise InvalidRequest('a question must be an object with "type", "instructions" and "criteria"')
    if unknown := wire.keys() - {"type", "instructions", "criteria"}:
        raise InvalidRequest(f'unknown field {min(unknown)!r}; a question has "type", "instructions" and "criteria"')
    if not wire.get("instructions"):
        raise InvalidRequest('"instructions" is missing; the judge never sees the key, so ask the question there')
    instructions: Any = wire.get("instructions")
    criteria: Any = wire.get("criteria")
    match wire.get("type"):
        case "choice":
            return Choice(instructions, criteria)
        case "score":
            return Score(instructions, criteria)
        case "noul" if criteria is None:
            return Noul(instructions)
        case "noul" if isinstance(criteria, Mapping) and criteria.keys() <= {"true", "false"}:
            return Noul(instructions, **criteria)
        case "noul":
            raise InvalidRequest('the criteria of a noul must be an object with "true", "false" or both')
        case other:
            raise InvalidRequest(f'"type" must be "choice", "score" or "noul", not {other!r}')


def _check_text(value: object, role: str) -> None:
    if not isinstance(value, str | dict | list | tuple):
        found = "missing" if value is None else f"a {type(value).__name__}"
        raise InvalidRequest(f"{role} must be a string, an object or an array, but is {found}")
    if not value or (isinstance(value, str) and value.isspace()):
        raise InvalidRequest(f"{role} is empty")
    if not isinstance(value, str):
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidRequest(f"{role} is not JSON: {error}") from None
