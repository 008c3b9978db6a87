"""The commands that a shell command line runs."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from agent_jev_hooks.signals.syntax import Simple, simple_commands
from agent_jev_hooks.signals.wrappers import program_name, unwrap

MAX_DEPTH = 8
"""How many scripts within scripts (`bash -c`, `eval`, `ssh`) are opened."""
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "pwsh", "powershell", "cmd", "su", "nix-shell"})
_SCRIPT_OPTION = re.compile(r"-[a-z]{0,4}c[a-z]{0,2}|-command|--command|--run|/c", re.IGNORECASE)
_CACHED_LENGTH = 100_000


class Command(NamedTuple):
    """One command of a command line. `sudo timeout 5 /bin/rm -rf "a b"` has the program `rm`."""

    program: str
    """The base name of what runs, with wrappers seen through. Empty for a bare assignment or redirect."""
    args: tuple[str, ...] = ()
    """The program's arguments without their quotes. Variables and globs stay as written."""
    path: str = ""
    """The program as written, such as `./scripts/test.sh`."""
    wrappers: tuple[str, ...] = ()
    """What runs the program, outermost first, such as `sudo`, `uv run` or `bash`."""
    writes: tuple[str, ...] = ()
    """The files that its redirects write."""
    assignments: tuple[str, ...] = ()
    """The `NAME=value` words before it."""
    stdin: str = ""
    """Its here-document or here-string."""
    operator: str = ";"
    """What follows it: `;` (also a line's end), `&&`, `||`, `&`, or `|` (also the end of a substitution)."""
    text: str = ""
    """The command as written, with its wrappers and without its redirects."""

    @property
    def argv(self) -> tuple[str, ...]:
        """The program and its arguments."""
        return (self.program, *self.args)


def parse(command: str) -> tuple[Command, ...]:
    """Every command in a command line, in the order that they run. Never raises.

    It looks inside lists, pipelines, subshells, substitutions, loops, `find -exec` and scripts given to a shell.
    Quoted text, comments and here-documents that are only data hold no commands.
    """
    return _cached(command) if len(command) <= _CACHED_LENGTH else tuple(_script(command, (), 0))


@lru_cache(maxsize=16)
def _cached(command: str) -> tuple[Command, ...]:
    return tuple(_script(command, (), 0))


def _script(script: str, outer: tuple[str, ...], depth: int) -> Iterator[Command]:
    for simple in simple_commands(script):
        yield from _commands(simple, outer, depth)


def _commands(simple: Simple, outer: tuple[str, ...], depth: int) -> Iterator[Command]:
    wrappers, words = unwrap(simple.words)
    path, *args = words or [""]
    command = Command(
        program=program_name(path),
        args=tuple(args),
        path=path,
        wrappers=(*outer, *(wrapper.name for wrapper in wrappers)),
        writes=tuple(simple.writes),
        assignments=tuple(simple.assignments),
        stdin=simple.stdin,
        operator=simple.operator,
        text=simple.text,
    )
    inner: list[Command] = []
    if depth < MAX_DEPTH:
        if wrappers and wrappers[-1].joins:
            inner += _script(" ".join(words), command.wrappers, depth + 1)
        elif command.program in SHELLS and (script := _inline_script(command)):
            inner += _script(script, (*command.wrappers, command.program), depth + 1)
        elif command.program == "find":
            for action in _find_actions(args):
                yield from _commands(Simple(action, text=simple.text), (*command.wrappers, "find"), depth + 1)
    if inner:
        last = inner.pop()
        yield from inner
        operator = last.operator if command.operator == ";" else command.operator
        command = last._replace(operator=operator, writes=last.writes + command.writes)
    yield command


def _inline_script(shell: Command) -> str:
    """The script that a shell is given as an argument or on its input, if any."""
    for at, word in enumerate(shell.args):
        if _SCRIPT_OPTION.fullmatch(word):
            rest = [word for word in shell.args[at + 1 :] if word != "--"]
            return " ".join(rest if shell.program in ("cmd", "pwsh", "powershell") else rest[:1])
        if "." in word and not word.startswith("-"):
            return ""  # A script file: the options after it are its own.
    return shell.stdin


def _find_actions(args: Sequence[str]) -> Iterator[list[str]]:
    action: list[str] | None = None
    for word in (*args, ";"):
        if action is None:
            action = [] if word in ("-exec", "-execdir", "-ok", "-okdir") else None
        elif word in (";", "+"):
            yield action
            action = None
        else:
            action.append(word)
