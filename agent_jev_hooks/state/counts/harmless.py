"""Which commands may be passed on as a remedy.

No list of dangerous programs is ever complete, so a command must be of a kind known to set things up, and must also
be free of any word that suggests loss.
"""

import re
import tomllib
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from agent_jev_hooks.signals.redaction import MASK
from agent_jev_hooks.signals.shell import Command, parse

MAX_LENGTH = 160
UNQUOTABLE = (MASK, "…", "#", "`", "$(", "<(", "<<", "://", "..")
"""Cut short or masked, it would not run; the rest can fetch or reach what we cannot see."""
NOT_THERE = ("wrong_path", "missing_dependency")


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def only_looks(line: str) -> bool:
    """Whether a command line just inspects things, and so fixed nothing."""
    commands = () if line.endswith("…") else parse(line)
    return bool(commands) and all(_looks(command) and not _written(command) for command in commands)


def is_harmless(line: str, kind: str, signature: str) -> bool:
    """Whether a command line may be offered for the failure of this class and signature."""
    if len(line) > MAX_LENGTH or not line.isprintable() or any(mark in line.replace("...", "") for mark in UNQUOTABLE):
        return False
    words = re.findall(r"[a-z]+", line.lower())
    if any(word in _rules()["alarming_words"] or word.startswith(tuple(_rules()["alarming_stems"])) for word in words):
        return False
    commands = parse(line)
    return bool(commands) and all(
        set(command.wrappers) <= set(_rules()["wrappers"])
        and not any(argument in _rules()["alarming_options"] for argument in command.args)
        and (command.program in _rules()["glue"] or _sets_up(command))
        # Writing a file loses nothing only if the failure says that it is not there.
        and all(kind in NOT_THERE and _is_named(path, signature) for path in _written(command))
        for command in commands
    )


def _starts_like(command: Command, forms: list[str]) -> bool:
    program = re.sub(r"(?<=[a-z])[\d.]+$", "", command.program)  # python3.12, pip3
    words = (program, *(argument for argument in command.args if not argument.startswith("-")))
    return any(" ".join(words[:length]) in forms for length in (1, 2, 3))


def _looks(command: Command) -> bool:
    asks = command.args in (("--version",), ("-V",), ("version",), ("--help",), ("-h",))
    return asks or _starts_like(command, _rules()["looks"])


def _sets_up(command: Command) -> bool:
    operands = [argument for argument in command.args if not argument.startswith("-")]
    if command.program == "chmod":
        return command.args[:1] in (("+x",), ("u+x",)) and all(map(_is_local, operands))
    if command.program == "cp":
        return len(command.args) == len(operands) == 2 and _is_local(operands[0])
    if _starts_like(command, _rules()["sets_up"]):
        return True
    if _starts_like(command, _rules()["interpreters"]):
        return bool(command.args) and "." in command.args[0].strip(".") and _is_local(command.args[0])
    return (
        "/" in command.path and _is_local(command.path) and command.path.startswith(tuple(_rules()["script_folders"]))
    )


def _written(command: Command) -> list[str]:
    copied = command.args[-1:] if command.program == "cp" else ()
    return [path for path in (*command.writes, *copied) if path != "/dev/null"]


def _is_local(path: str) -> bool:
    return not path.startswith(("/", "~", "$", "-")) and ":" not in path


def _is_named(path: str, signature: str) -> bool:
    name = PurePosixPath(path)
    mentioned = re.findall(r"[\w.-]*\w", signature)
    return _is_local(path) and (name.name in mentioned or (name.suffix == ".py" and name.stem in mentioned))
