"""The built-in triage rules, from the tables in `failures/`.

Parsing every table would take longer than the rest of a cold start. So only the `cue` lists are read at first, and an
entry is parsed when an output first holds one of its cues. A process's first output, if short, is searched for every
cue. After that the cues are filed under one word each, and only those of an output's words are tried.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from agent_jev_hooks.signals.rules import Rule

TABLES = Path(__file__).with_name("failures")

_SHORT = 400
_CUE_LIST = re.compile(r"\ncue = (\[\n(?: .*\n)*+\]|.*)")
_ONLY_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))

_Entry = tuple[tuple[str, ...], str]
"""An entry's cues, and the rest of its TOML."""


def rules_cued_by(text: str) -> Iterator[tuple[str, Rule]]:
    """Each cue that the lower-case `text` holds, with its rule. A rule without cues comes with an empty one."""
    keys = {"", *_words(text), *(() if text.isascii() else text)}
    if len(text) <= _SHORT and not _entries.cache_info().currsize:
        found = [(cue, entry) for entry in _entries() for cue in entry[0] if cue in text and _key(cue) in keys]
    else:
        found = [(cue, entry) for key in _index().keys() & keys for cue, entry in _index()[key] if cue in text]
    return ((cue, _parse(entry)) for cue, entry in found)


@cache
def _entries() -> list[_Entry]:
    entries: list[_Entry] = []
    for table in TABLES.glob("*.toml"):
        for entry in table.read_text(encoding="utf-8").split("\n[[triage]]")[1:]:
            if listed := _CUE_LIST.search(entry):
                entries.append((tuple(listed[1].split('"')[1::2]), entry[: listed.start()] + entry[listed.end() :]))
            else:
                entries.append((("",), entry))
    return entries


@cache
def _index() -> dict[str, list[tuple[str, _Entry]]]:
    index: dict[str, list[tuple[str, _Entry]]] = {}
    for entry in _entries():
        for cue in entry[0]:
            index.setdefault(_key(cue), []).append((cue, entry))
    return index


def _key(cue: str) -> str:
    """The cue's longest word or, outside ASCII, its rarest-looking character."""
    return max(_words(cue), key=len, default="") if cue.isascii() else max(cue)


def _words(text: str) -> list[str]:
    """The runs of ASCII letters. `KeyError` is two words, so that the cue `error:` finds it."""
    text = text.replace("error", " error").replace("exception", " exception")
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split()


@cache
def _parse(entry: _Entry) -> Rule:
    """The tests check each entry, so its pattern need not be compiled until a line is held to it."""
    import tomllib

    cues, rest = entry
    return Rule.unchecked(tomllib.loads(rest))._replace(cue=tuple(filter(None, cues)))
