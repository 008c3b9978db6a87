"""Check a TOML table against a dataclass, and word each mistake for the person who typed it."""

import dataclasses
import re
import typing
from collections.abc import Iterable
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
        known_keys(table, [field.name for field in dataclasses.fields(shape)])  # type: ignore[arg-type]
    try:
        return msgspec.convert(table, shape, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        message, _, key = str(error).removesuffix("`").partition(" - at `$.")
        if message.startswith("Invalid enum value") and key in table:
            message = unknown("value", str(table[key]), _literals(typing.get_type_hints(shape)[key]))
        message = re.sub("|".join(_TOML_WORDS), lambda word: _TOML_WORDS[word[0]], message.replace(" | null", ""))
        raise ValueError(f"`{key}`: {message}" if key else message) from None


def known_keys(table: Iterable[str], keys: list[str]) -> None:
    for key in table:
        if key not in keys:
            raise ValueError(unknown("key", key, keys))


def _literals(hint: Any) -> list[str]:
    return [hint] if isinstance(hint, str) else [value for part in typing.get_args(hint) for value in _literals(part)]


def _from_text(kind: type, value: Any) -> Any:
    if kind is Path:
        return Path(value)
    raise NotImplementedError(f"a setting cannot have the type {kind.__name__}")
