"""Warnings about questions that are valid, but will be answered badly."""

import re
from collections.abc import Iterator

from agent_jev_hooks.judge.parts import missing_paths, strings
from agent_jev_hooks.judge.questions import Choice, Noul, Question, Request, Score, Text

CATCH_ALL = (
    r"\b(others?|otherwise|none|neither|nothing|else|unknown|unclear|unsure|unrelated|neutral|misc\w*|n/a)\b"
    r"|其他|其它|都不|以上皆非|无法|无关|未知|不确定|中性"
)
EMPTY_WORDS = (
    "a an and answer apply applies best category choose classify correct decide do does false fit fits how input is it "
    "item judge label no of one option or pick please question rate right score select so state text that the this "
    "true what which yes"
)


def lint(request: Request) -> Iterator[str]:
    for name, question in request.questions.items():
        for fault in _faults(question, request.state):
            yield f"question {name!r} {fault}"


def _faults(question: Question, state: Text) -> Iterator[str]:
    if not has_meaning(question.instructions) and not any(map(has_meaning, _descriptions(question))):
        yield "has its meaning only in its key, which the judge never sees; ask it in full in the instructions"
    if isinstance(question, Choice):
        if codes := [name for name, meaning in question.options.items() if not meaning and _is_code(name)]:
            yield f"does not say what {', '.join(map(repr, codes[:3]))} means; describe each option"
        if not _has_catch_all(question):
            yield 'has no catch-all option, so a state that fits none is forced into one; add "other"'
    if isinstance(question, Score) and not any(map(has_meaning, question.levels)):
        yield "does not say what its levels mean; describe each"
    for path in missing_paths(state, question.instructions):
        yield f"names `{path}`, which is not in the state"


def _descriptions(question: Question) -> list[Text]:
    match question:
        case Choice():
            return [meaning for meaning in question.options.values() if meaning]
        case Score():
            return list(question.levels)
        case Noul():
            return list(question.criteria.values())


def has_meaning(text: Text) -> bool:
    prose = re.sub(r"`[^`]*`", "", " ".join(strings(text)).lower())
    return not set(re.findall(r"[^\W\d_]+", prose)) <= set(EMPTY_WORDS.split())


def _is_code(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)[a-z]|[a-z]{0,8}[ _-]?[0-9]+", name))


def _has_catch_all(question: Choice) -> bool:
    names = {name.lower().replace("_", " ") for name in question.options}
    if names >= {"yes", "no"} or any(re.search(CATCH_ALL, name) for name in names):
        return True
    meanings = (text.lower() for meaning in question.options.values() for text in strings(meaning))
    return any(re.match(rf"(any\w* |some\w* |every\w* |all |以上)?({CATCH_ALL})", text) for text in meanings)
