"""Which kind of check a command is, if any."""

import re
from collections.abc import Sequence

from agent_jev_hooks.signals.shell import Command
from agent_jev_hooks.signals.work_tables import index

INERT = ""
_NO_WORK = frozenset(
    {"--help", "-h", "--version", "--collect-only", "--co", "--list", "-list", "--listTests", "--init", "--showConfig"}
)
_FORMAT_CHECKS = frozenset(
    {"--check", "-check", "-c", "-l", "-d", "--diff", "--dry-run", "check", "--verify-no-changes"}
)
_SYNTAX_CHECKS = {"sh": "-n", "bash": "-n", "zsh": "-n", "node": "--check", "ruby": "-c", "perl": "-c", "php": "-l"}
_RUNNER_VALUES = frozenset({"-C", "-F", "-f", "-w", "--filter", "--prefix", "--cwd", "--dir", "--workspace", "-pl"})
_BUILDS_BY_INSTALLING = frozenset({"make", "gmake", "mvn", "mvnw", "just"})
_NAME_WORDS = re.compile(r"[A-Z]?[a-z\d]+")


def check_kind(command: Command, piped: bool = False) -> str:
    """A `Step.kind`; `watch` for a look at a run made elsewhere; `hooks` for what may run Git hooks; or INERT.

    `piped` says that its input is another command's output.
    """
    if not command.program:
        return INERT
    label = _label(command)
    if label in ("inert", "format", "watch") or not _NO_WORK.isdisjoint(command.args):
        return _passive_kind(command, label)
    if (
        command.program == "bun"
        and label == "runner"
        and re.match(r"(run )?(-e |\S+\.[cm]?[jt]sx?\b)", " ".join(command.args[:2]))
    ):
        return _interpreter_kind(command._replace(args=command.args[command.args[0] == "run" :]), piped)
    if label == "runner":
        return _runner_kind(command)
    if label == "interpreter":
        return _interpreter_kind(command, piped)
    if label:
        return INERT if command.args[:1] == ("version",) or (piped and command.program == "json.tool") else label
    if command.program in ("curl", "http") and any("github" in arg for arg in command.args):
        return INERT
    if command.path.startswith("/tmp/") and "." not in command.program:
        return "run"  # A trial build of the program, whatever it is called.
    kind = _script_kind(command.path) if "/" in command.path else "run"
    # An unknown program that is told to test or to lint, as in `dev test unit`, is the project's own runner.
    told = {_named_kind(arg) for arg in command.args[:3] if len(arg) > 1 and not arg.startswith("-")}
    return "task" if kind == "run" and not told.isdisjoint(("test", "lint", "types", "task")) else kind


def inline_code(command: Command) -> str:
    """The code that an interpreter is given as an argument or on its input."""
    if _label(command) != "interpreter":
        return ""
    for option, value in zip(command.args, command.args[1:], strict=False):
        if option in ("-c", "-e", "-p", "-r", "--eval", "eval"):
            return value
    return command.stdin


def _label(command: Command) -> str:
    programs = index("programs", "programs")
    name = command.program.partition("@")[0]
    name = name.rstrip("0123456789.") if name.startswith(("python", "pypy")) else name
    if name == "test" and "/" in command.path:
        return ""
    operands = [arg for arg in command.args[:12] if not arg.startswith(("-", "+"))]
    # An option's value may stand before the subcommand, as in `go -C api test`.
    starts = range(min(len(operands), 4)) if command.args and command.args[0].startswith("-") else (0,)
    for start in starts:
        for length in (2, 1):
            if label := programs.get(" ".join([name, *operands[start : start + length]]) if operands else ""):
                return label
    return programs.get(name, "")


def _passive_kind(command: Command, label: str) -> str:
    """The few ways in which a command that is mostly no check is one."""
    args = command.args
    if not _NO_WORK.isdisjoint(args):
        if label == "test" and {"--help", "-h", "--version", "--init"}.isdisjoint(args):
            return "run"  # Listing the tests loads them, and their config.
        is_ours = (not label and "/" in command.path) or label in ("run", "interpreter")
        return "run" if is_ours and len(args) + len(command.path.split("/")) > 2 else INERT
    if label == "format":
        return INERT if _FORMAT_CHECKS.isdisjoint(args) else "lint"
    if command.program in ("jq", "yq") and not {".", "empty"}.isdisjoint(args[:2]):
        return "run"  # Parsing a file is the only check that some config has.
    if command.program == "git" and not {"commit", "push"}.isdisjoint(args[:3]):
        return "hooks"
    if command.program in ("tail", "cat", "grep", "head") and any(arg.endswith((".log", ".output")) for arg in args):
        return "watch"
    return "watch" if label == "watch" else INERT


def _runner_kind(command: Command) -> str:
    args = command.args[: command.args.index("--")] if "--" in command.args else command.args
    names = [
        arg
        for before, arg in zip(("", *args), args, strict=False)
        if not arg.startswith("-") and "=" not in arg and before not in _RUNNER_VALUES
    ]
    if command.program in _BUILDS_BY_INSTALLING and "install" in names:
        return "task"
    if (names == ["ci"] and command.program == "npm") or (not names and command.program == "yarn"):
        return INERT
    if names[:1] == ["run"]:
        del names[0]
    if names and names[0] not in index("programs", "tasks") and _label(Command(names[0], tuple(names[1:]))):
        tool = Command(names[0], args[args.index(names[0]) + 1 :])  # `pnpm tsc` runs an installed tool.
        if _label(tool) not in ("runner", "inert"):
            return check_kind(tool)
    kinds = [kind for name in names if (kind := _named_kind(name))]
    if kinds and kinds[0] == "inert" and command.program in ("npm", "pnpm", "yarn", "bun", "mise", "composer"):
        return INERT
    checks = {kind for kind in kinds if kind not in ("inert", "format")}
    if not checks:
        return INERT if kinds else "run" if {"dev", "start", "serve"} & set(names) else "task"
    if command.program.startswith(("gradle", "mvn")) and checks == {"build"}:
        return "task"  # Their builds run the tests.
    return checks.pop() if len(checks) == 1 else "test" if "test" in checks else "task"


def _interpreter_kind(command: Command, piped: bool) -> str:
    if _SYNTAX_CHECKS.get(command.program) in command.args:
        return "lint"
    if "--test" in command.args:
        return "test"
    if inline_code(command):
        return INERT if piped else "run"
    at = next((at for at, arg in enumerate(command.args) if not arg.startswith("-")), None)
    if at is None:
        return INERT
    script = command.args[at]
    tool = Command(script.rpartition("/")[2], command.args[at + 1 :])
    return check_kind(tool) if _label(tool) in ("test", "build", "types", "lint") else _script_kind(script)


def _script_kind(path: str) -> str:
    """What a project's script does, by its name or else its folder's."""
    kind = next(filter(None, map(_named_kind, reversed(path.split("/")[-2:]))), "")
    if kind in ("test", "lint", "types", "task") or (kind == "build" and path.endswith(".sh")):
        return kind
    return "task" if path.endswith((".sh", ".ps1")) or "ci/" in path else "run"


def _named_kind(name: str) -> str:
    tasks = index("programs", "tasks")
    kinds: Sequence[str] = [kind for word in _NAME_WORDS.findall(name[:200]) if (kind := tasks.get(word.lower()))]
    if kinds[:1] in (["task"], ["format"]) and len(kinds) > 1:  # `check-types`, `format:check`
        return "lint" if "format" in kinds else kinds[1]
    return kinds[0] if kinds else ""
