"""Turn the records of a file into the items of a batch."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.errors import InvalidRequest
from agent_jev_hooks.judge.parts import backticked, named_parts, plain_name, strings
from agent_jev_hooks.judge.questions import Question, Request, parse_question, parse_questions
from agent_jev_hooks.judge.records import Record, read_document, read_records


class Item(NamedTuple):
    id: str | int
    request: Request | None
    fault: str = ""
    """Why there is no request."""


def read_questions(path: str) -> dict[str, Question]:
    """A file of `{id: question}`, of one question, or of a whole request, whose state is then ignored."""
    wire = read_document(path)
    try:
        if isinstance(wire, dict) and isinstance(wire.get("type"), str):
            return {"answer": parse_question(wire)}
        return parse_questions(wire.get("questions", wire) if isinstance(wire, dict) else wire)
    except InvalidRequest as error:
        raise InvalidRequest(f"{path}: {error}") from None


def read_items(
    path: str,
    questions: Mapping[str, Question],
    id_field: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Iterator[Item]:
    """An item for each record. Its id is its `id_field`, else its "id", else its number; the rest is its state."""
    records = read_records(path, format, encoding, {id_field or "id", *named_fields(questions)})
    usual: dict[str, Any] = {}
    for number, state, fault in unwrap(records, questions):
        name = take(state, id_field or "id")
        if id_field and name is None and number == 1 and not fault:
            raise UserError(f"the first item of {path} has no field {id_field!r}")
        parts = _named_parts(state, questions)
        if usual and not parts and isinstance(state, dict):
            fault = f"it lacks `{'`, `'.join(usual)}`, which earlier items have"
        usual = usual or parts
        yield make_item(number if name in (None, "") else name, state, questions, fault)


def make_item(name: Any, state: Any, questions: Mapping[str, Question], fault: str = "") -> Item:
    name = name if isinstance(name, str | int) else str(name)
    if isinstance(state, dict) and not fault:
        parts = _named_parts(state, questions) or state
        if parts and all(value in (None, "") for value in parts.values()):
            fault = f"there is nothing to judge in `{'`, `'.join(parts)}`"
    try:
        return Item(name, None, fault) if fault else Item(name, Request(state, questions))
    except InvalidRequest as error:
        return Item(name, None, str(error))


def _named_parts(state: Any, questions: Mapping[str, Question]) -> dict[str, Any]:
    return named_parts(state, [question.instructions for question in questions.values()])


def named_fields(questions: Mapping[str, Question]) -> set[str]:
    """The top-level fields that the questions name in backticks."""
    paths = {path for question in questions.values() for path in backticked(question.instructions)}
    return paths | {re.split(r"[.\[]", path)[0] for path in paths}


def take(record: object, name: str) -> Any:
    """Remove a field from a record and return it, or None."""
    if not isinstance(record, dict):
        return None
    key = name if name in record else next((key for key in record if plain_name(key) == plain_name(name)), None)
    return record.pop(key, None)


def unwrap(records: Iterator[Record], questions: Mapping[str, Question]) -> Iterable[Record]:
    """An export such as `{"total": 2, "comments": [...]}` stands for its list, unless a question names its fields."""
    head = list(islice(records, 2))
    wrapper = head[0].value if len(head) == 1 else None
    if not isinstance(wrapper, dict):
        return chain(head, records)
    lists = {name: value for name, value in wrapper.items() if isinstance(value, list) and any(strings(value))}
    if not lists or wrapper.keys() & {"id", "state", *named_fields(questions)}:
        return head
    if len(lists) > 1:
        raise UserError(f"the items could be any of the lists {', '.join(lists)}; save just one")
    [values] = lists.values()
    return (Record(number, value) for number, value in enumerate(values, 1))
