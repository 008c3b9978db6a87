"""Match a command or a path the way a person would describe it."""

import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_jev_hooks.signals.shell import Command

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Word = tuple[str, ...]
"""A word of a pattern, as its alternatives."""


class CommandPattern(NamedTuple):
    program: Word
    options: tuple[Word, ...]
    operands: tuple[Word, ...]


@lru_cache(maxsize=1024)
def command_pattern(pattern: str) -> CommandPattern:
    """Raises ValueError for what is not a pattern."""
    try:
        program, *words = (tuple(word.split("|")) for word in shlex.split(pattern))
    except ValueError:
        raise ValueError(f"{pattern!r} is empty or has an unclosed quote") from None
    if any(word in (("&&",), (";",)) or not any(word) for word in words):
        raise ValueError(f"{pattern!r} is more than one command; a pattern describes a single one")
    options = tuple(word for word in words if word[0].startswith("-"))
    program = tuple(name.rpartition("/")[2] for name in program)
    return CommandPattern(program, options, tuple(word for word in words if word not in options))


def command_matches(command: Command, pattern: str) -> bool:
    """Whether a command has the pattern's program, its options anywhere, and its other words in order.

    Any word may be a glob, or alternatives joined by `|`. `-rf` also matches `-fr` and `-r -f`.
    """
    wanted = command_pattern(pattern)
    if _is(command.program, wanted.program) and _has(command.args, wanted):
        return True
    for at, wrapper in enumerate(command.wrappers):  # `sudo`, or `uv run pytest`, names the wrapper too.
        program, *args = wrapper.split()
        if _is(program, wanted.program):
            inner = " ".join(command.wrappers[at + 1 :]).split()
            if _has((*args, *inner, *command.argv), wanted):
                return True
    return False


def _has(args: Sequence[str], wanted: CommandPattern) -> bool:
    options = [arg for arg in args if arg.startswith("-")]
    if not all(any(_has_option(options, option) for option in word) for word in wanted.options):
        return False
    waiting = list(wanted.operands)
    subcommand = bool(waiting) and waiting[0][0].isalpha()
    for before, arg in zip(("", *args), args, strict=False):
        if not waiting:
            break
        if _is(arg, waiting[0]) and not arg.startswith("-"):
            subcommand = False
            del waiting[0]
        elif subcommand and not arg.startswith(("-", "+")) and not before.startswith("-"):
            return False  # Another subcommand: `git stash push` is not `git push`.
    return not waiting


def _has_option(options: Sequence[str], wanted: str) -> bool:
    if any(fnmatchcase(option, wanted) or option.partition("=")[0] == wanted for option in options):
        return True
    letters = "".join(option[1:] for option in options if option[1:].isalpha())
    return wanted[1:].isalpha() and set(wanted[1:]) <= set(letters)


def _is(text: str, word: Word) -> bool:
    return any(fnmatchcase(text, alternative) for alternative in word)


@lru_cache(maxsize=1024)
def path_pattern(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(glob.replace("\\", "/").removeprefix("./") for glob in globs)


def path_matches(path: str, globs: tuple[str, ...]) -> bool:
    """Whether a path, relative to the project or else absolute, matches globs written as in `.gitignore`."""
    return path_pattern(globs).match_file(path)
