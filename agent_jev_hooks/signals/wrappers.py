"""See through programs that run another command, such as `sudo`, `uv run` and `docker exec`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from agent_jev_hooks.signals.work_tables import table

MAX_WRAPPERS = 16
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*")


class Wrapper(NamedTuple):
    """One entry of `wrappers.toml`."""

    name: str
    values: frozenset[str]
    inert: frozenset[str]
    operands: int
    joins: bool


def program_name(word: str) -> str:
    """`/usr/bin/git` and `C:\\Git\\git.exe` are both `git`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    return name[:-4] if name.lower().endswith((".exe", ".cmd")) else name


def unwrap(words: Sequence[str]) -> tuple[list[Wrapper], Sequence[str]]:
    """The wrappers at the start of `words`, outermost first, and the command that they run."""
    found: list[Wrapper] = []
    while words and len(found) < MAX_WRAPPERS and not (found and found[-1].joins):
        program = program_name(words[0])
        for wrapper in _by_program().get("python" if _PYTHON.fullmatch(program) else program, ()):
            if inner := _wrapped(wrapper, words):
                found.append(wrapper)
                words = inner
                break
        else:
            break
    return found, words


def _wrapped(wrapper: Wrapper, words: Sequence[str]) -> Sequence[str]:
    """The command that `words` hands to `wrapper`; empty if it is another subcommand or runs nothing."""
    subcommands = wrapper.name.split()[1:]
    operands = wrapper.operands
    at = 1
    while at < len(words):
        word = words[at]
        if word in wrapper.inert:
            break
        if subcommands and word == subcommands[0]:
            del subcommands[0]
        elif word in wrapper.values:
            at += 1
        elif word.startswith("-") or _ASSIGNMENT.match(word):
            pass
        elif subcommands:
            break
        elif operands:
            operands -= 1
        elif words[at + 1 : at + 2] == ["--"] and wrapper.name.startswith("mise"):
            pass  # A tool's version, as in `mise exec node@22 -- npm test`.
        else:
            return words[at:]
        at += 1
    return ()


@cache
def _by_program() -> dict[str, list[Wrapper]]:
    """The wrappers by program, those with the most subcommands first."""
    rows = table("wrappers")
    wrappers: dict[str, list[Wrapper]] = {}
    for name in sorted(rows, key=len, reverse=True):
        row = rows[name]
        values, inert = (frozenset(row.get(field, "").split()) for field in ("values", "inert"))
        wrapper = Wrapper(name, values, inert, row.get("operands", 0), row.get("joins", False))
        wrappers.setdefault(name.split()[0], []).append(wrapper)
    return wrappers
