"""The built-in triage rules, from the tables in `failures/`.

Parsing every table would take longer than the rest of a cold start, and trying every cue longer than the rest of a warm
event. So only the `cue` lists are read at first, each cue is filed under one of its words, and an entry is parsed when
an output first holds one of its cues.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from agent_jev_hooks.signals.rules import Rule

TABLES = Path(__file__).with_name("failures")

_CUE_LIST = re.compile(r'\ncue = (\[(?:[\s,]++|"[^"]*+")*+|"[^"]*+")')
_ONLY_LETTERS = bytes(byte if byte in b"abcdefghijklmnopqrstuvwxyz\n" else ord(" ") for byte in range(256))


def rules_cued_by(text: str) -> Iterator[tuple[str, Rule]]:
    """Each cue that the lower-case `text` holds, with its rule. A rule without cues comes with an empty one."""
    index = _index()
    keys = {"", *_spaced(text).split(), *(() if text.isascii() else text)}
    for key in index.keys() & keys:
        for cue, entry in index[key]:
            if cue in text:
                yield cue, _parse(entry)


@cache
def _index() -> dict[str, list[tuple[str, str]]]:
    """Cues and their entries' TOML, by the cue's longest word or, outside ASCII, its rarest-looking character."""
    pairs = []
    for table in TABLES.glob("*.toml"):
        for entry in table.read_text(encoding="utf-8").split("\n[[triage]]")[1:]:
            listed = _CUE_LIST.search(entry)
            pairs += [(cue, entry) for cue in (listed[1].lower().split('"')[1::2] if listed else [""])]
    index: dict[str, list[tuple[str, str]]] = {}
    for pair, words in zip(pairs, _spaced("\n".join(cue for cue, _ in pairs)).split("\n"), strict=True):
        key = max(words.split(" "), key=len) if pair[0].isascii() else max(pair[0])
        index.setdefault(key, []).append(pair)
    return index


def _spaced(text: str) -> str:
    """Only the ASCII letters, as words. `KeyError` is two, so that the cue `error:` finds it."""
    text = text.replace("error", " error").replace("exception", " exception")
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).decode()


@cache
def _parse(entry: str) -> Rule:
    import tomllib

    return Rule.from_table(tomllib.loads(entry))
