"""Check a TOML table against a dataclass, and word each mistake for the person who typed it."""

import dataclasses
import re
import typing
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from agent_jev_hooks.errors import unknown

T = TypeVar("T")
_TOML_WORDS = {"`str`": "text", "`int`": "a whole number", "`float`": "a number", "`bool`": "true or false"}
_TOML_WORDS |= {"`array`": "a list", "`object`": "a table", "Object missing required field": "missing key"}


def validated(table: Any, shape: type[T]) -> T:
    """An instance of the dataclass `shape`. Raises ValueError, naming the key at fault."""
    if isinstance(table, dict):
        keys = [field.name for field in dataclasses.fields(shape)]  # type: ignore[arg-type]
        hints = typing.get_type_hints(shape)
        table = {spelled("key", key, keys): value for key, value in table.items()}
        table = {key: _chosen(key, value, hints[key]) for key, value in table.items()}
    try:
        return msgspec.convert(table, shape, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        message, _, key = str(error).removesuffix("`").partition(" - at `$.")
        message = re.sub("|".join(_TOML_WORDS), lambda word: _TOML_WORDS[word[0]], message.replace(" | null", ""))
        raise ValueError(f"`{key}`: {message}" if key else message) from None


def spelled(what: str, name: str, valid: Collection[str]) -> str:
    """The valid name that `name` is, in whatever letter case. Raises ValueError, giving the nearest."""
    for candidate in [name] if name in valid else valid:
        if candidate.lower() == name.lower():
            return candidate
    raise ValueError(unknown(what, name, valid))


def _chosen(key: str, value: Any, hint: Any) -> Any:
    choices = _literals(hint)
    if not (choices and isinstance(value, str)) or str in typing.get_args(hint):
        return value
    try:
        return spelled("value", value, choices)
    except ValueError as error:
        raise ValueError(f"`{key}`: {error}") from None


def _literals(hint: Any) -> list[str]:
    return [hint] if isinstance(hint, str) else [value for part in typing.get_args(hint) for value in _literals(part)]


def _from_text(kind: type, value: Any) -> Any:
    if kind is Path:
        return Path(value)
    raise NotImplementedError(f"a setting cannot have the type {kind.__name__}")
