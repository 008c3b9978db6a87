"""Backtick paths: how a question names one part of a structured state, as in `ticket.messages[0].text`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from agent_jev_hooks.judge.questions import Text


def strings(value: object) -> Iterator[str]:
    """The strings in a text, an object or an array, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from strings(item)


def backticked(instructions: Text) -> list[str]:
    """Every span in backticks, once each. Some may be code and not paths."""
    return list(dict.fromkeys(span for text in strings(instructions) for span in re.findall(r"`([^`\n]+)`", text)))


def resolve(state: object, path: str) -> Any:
    """The part of `state` at `path`. Raises `LookupError` if there is none."""
    if isinstance(state, Mapping):
        with suppress(LookupError):
            return _field(state, path)
    steps = re.findall(r"""[^.\[\]"']+""", path)
    if not steps:
        raise LookupError(path)
    for step in steps:
        if isinstance(state, Mapping):
            state = _field(state, step)
        elif isinstance(state, list | tuple) and re.fullmatch(r"-?[0-9]{1,9}", step):
            state = state[int(step)]
        else:
            raise LookupError(path)
    return state


def plain_name(name: str) -> str:
    """A field's name without the case and spacing that a spreadsheet's header may give it."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip()).casefold()


def _field(record: Mapping[str, Any], name: str) -> Any:
    if name in record:
        return record[name]
    return {plain_name(str(key)): value for key, value in record.items()}[plain_name(name)]


def named_parts(state: Text, instructions: Text) -> dict[str, Any]:
    """The parts of `state` that the instructions name, by path. Empty if they name none."""
    parts = {}
    for path in backticked(instructions):
        try:
            parts[path] = resolve(state, path)
        except LookupError:
            continue
    return parts


def missing_paths(state: Text, instructions: Text) -> list[str]:
    """The backticked spans that look like paths into a structured `state`, but name no part of it."""
    if isinstance(state, str):
        return []
    found = named_parts(state, instructions)
    return [span for span in backticked(instructions) if span not in found and re.fullmatch(r"[\w.\[\]]+", span)]
