"""Labelled files: items together with the right answer to each question."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.answers import TRUTHS
from agent_jev_hooks.judge.items import Item, make_item, named_fields, take, unwrap
from agent_jev_hooks.judge.parts import plain_name, strings
from agent_jev_hooks.judge.questions import Choice, Noul, Question, Score, parse_question, parse_questions
from agent_jev_hooks.judge.records import read_records

Label = str | int | bool


class Case(NamedTuple):
    item: Item
    labels: dict[str, Label]
    """By question id. A question without a label is not scored."""


def read_cases(
    path: str, questions: Mapping[str, Question] | None, format: str | None = None, encoding: str | None = None
) -> Iterator[Case]:
    """Each record brings its own questions or, given `questions`, is a state with a label field for each."""
    shared = questions or {}
    records = read_records(path, format, encoding, {"id", "label", *shared, *named_fields(shared)})
    for number, record, fault in unwrap(records, shared):
        try:
            if fault or not isinstance(record, dict):
                raise UserError(fault or "a labelled item must be an object or a table's row")
            yield _case(take(record, "id") or number, record, questions)
        except UserError as error:
            raise UserError(f"{path}, item {number}: {error}") from None


def _case(name: object, record: dict[str, Any], questions: Mapping[str, Question] | None) -> Case:
    questions = questions or _own_questions(record)
    labels = take(record, "labels") or {}
    if not isinstance(labels, dict):
        raise UserError('"labels" must map question ids to labels')
    if len(questions) == 1 and (label := take(record, "label")) is not None:
        labels = dict.fromkeys(questions, label)
    # Labels leave the record, so that the judge cannot read them.
    found = {key: take(labels, key) if labels else take(record, key) for key in questions}
    if all(label is None for label in found.values()):
        raise UserError(f'it has no "label", "labels" or field named {" or ".join(map(repr, questions))}')
    item = make_item(name, record.get("state", record), questions)
    if item.fault:
        raise UserError(item.fault)
    return Case(item, {key: _label(label, questions[key]) for key, label in found.items() if label not in (None, "")})


def _own_questions(record: dict[str, Any]) -> dict[str, Question]:
    if "state" not in record or not record.keys() & {"question", "questions"}:
        raise UserError('it needs "state" and "question"; or give the questions for all items with --questions')
    if "questions" in record:
        return parse_questions(record["questions"])
    question = parse_question(record["question"])
    return {" ".join(strings(question.instructions)): question}


def _label(label: object, question: Question) -> Label:
    text = str(label).removesuffix(".0")
    meanings: Mapping[str, Label]
    match question:
        case Choice():
            meanings = {name: name for name in question.options}
        case Score():
            meanings = {level: index for index, level in enumerate(question.levels) if isinstance(level, str)}
            meanings |= {str(index): index for index in range(len(question.levels))}
        case Noul():
            meanings = TRUTHS
    if str(label) in meanings:
        return meanings[str(label)]
    matches = {value for name, value in meanings.items() if plain_name(name) == plain_name(text)}
    if len(matches) != 1:
        expected = ", ".join(list(dict.fromkeys(map(str, meanings.values())))[:12])
        raise UserError(f"the label {label!r} is none of {expected}")
    return matches.pop()
