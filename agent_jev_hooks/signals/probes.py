"""Commands that only look: their output is someone else's text, and their exit code may be an answer."""

from collections.abc import Sequence

from agent_jev_hooks.signals.shell import Command

# The start of a command, and the exit codes with which it answers "no".
_ANSWERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "findstr", "git grep"), (1,)),
    **dict.fromkeys(("diff", "cmp", "git diff", "git diff-index", "git diff-files", "git diff-tree"), (1,)),
    **dict.fromkeys(("test", "[", "[[", "false", "git check-ignore", "git merge-base", "git show-ref"), (1,)),
    **dict.fromkeys(("git config", "git rev-parse", "git symbolic-ref", "git cat-file", "printenv"), (1,)),
    **dict.fromkeys(("command", "type", "hash", "where", "Get-Command", "pgrep", "pkill", "pidof", "lsof"), (1,)),
    **dict.fromkeys(("ps", "jq", "fuser", "npm outdated", "pnpm outdated", "npm ls", "pip show"), (1,)),
    **dict.fromkeys(("systemctl is-active", "systemctl is-enabled"), (1, 3)),
    "which": (1, 2, 3, 4),
    "gh pr checks": (1, 8),
    "git ls-remote": (2,),
}
_READERS = {
    *("cat", "head", "tail", "less", "sed", "awk", "cut", "tr", "sort", "uniq", "wc", "nl", "tee"),
    *("ls", "find", "fd", "tree", "stat", "file", "du", "echo", "printf", "cd", "pwd", "sleep", "true", "date", ""),
    *("git log", "git show", "git status", "git blame", "git ls-files"),
    *("journalctl", "docker logs", "kubectl logs", "gh run view"),
}
_SILENCERS = ("2>/dev/null", "2> /dev/null", "&>/dev/null", "/dev/null 2>&1", "2>$null")


def only_look(commands: Sequence[Command]) -> bool:
    """Whether all these commands do is show or compare what is already there."""
    return bool(commands) and all(map(_looks, commands))


def is_answer(line: str, commands: Sequence[Command], exit_code: int | None, *, silent: bool) -> bool:
    """Whether the exit code of the command `line` is a "no", such as grep's when nothing matches."""
    deciders = _deciders(commands)
    if not (silent or only_look(deciders)):
        return False
    if exit_code is None and silent:
        exit_code = 1
    if any(exit_code in _ANSWERS.get(_name(command), ()) for command in deciders):
        return True
    is_probe = any(command.program in ("ls", "cat", "stat", "find") for command in deciders)
    return is_probe and exit_code in (1, 2) and only_look(deciders) and any(each in line for each in _SILENCERS)


def _deciders(commands: Sequence[Command]) -> list[Command]:
    """The commands that the exit code can come from: the end of each pipeline in the last `&&` chain."""
    deciders = list(commands[-1:])
    for command in reversed(commands[:-1]):
        if command.operator == "&&":
            deciders.append(command)
        elif command.operator != "|":
            break
    return deciders


def _looks(command: Command) -> bool:
    name = _name(command)
    return name in _ANSWERS or name in _READERS


def _name(command: Command) -> str:
    """The program, with its subcommands if they are listed here."""
    args = command.args[2:] if command.args[:1] == ("-C",) else command.args
    words = [command.program, *(arg for arg in args[:4] if not arg.startswith("-"))]
    names = (" ".join(words[:3]), " ".join(words[:2]))
    return next((name for name in names if name in _ANSWERS or name in _READERS), command.program)
