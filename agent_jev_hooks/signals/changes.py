"""Which files a call changed, and whether they are code."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_jev_hooks.facts import Step
from agent_jev_hooks.signals.programs import inline_code
from agent_jev_hooks.signals.shell import Command, parse
from agent_jev_hooks.signals.work_tables import index

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

_ELSEWHERE = ("ssh", "docker", "podman", "kubectl")
_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev)/|.*/AppData/Local/Temp/|.*\$")
_SCRIPT_FOLDERS = frozenset({"bin", "scripts", "hooks", "mise-tasks"})
_EDIT_KEYS = (("old_string", "new_string"), ("oldString", "newString"), ("old_str", "new_str"))
_HASH_COMMENTS = frozenset(
    {"py", "rb", "sh", "bash", "zsh", "pl", "r", "ex", "exs", "tf", "nix", "yml", "yaml", "toml"}
)
_WRITES_FILE = r"""\.write_(?:text|bytes)\(|writeFile|File\.write|open\([^\n]{1,200}?,\s?(?:mode=)?['"][wa]"""
_PATCHED_FILE = r"(?m)^(?:\+\+\+ (?:b/)?|\*\*\* (?:Update|Add) File: )(\S+)"
_VERSION = r"""(?i)[\w "']{0,30}version\w{0,2}["']?\s?[:=]\s?["']?v?\d+\.\d+[\w.+-]{0,30}["']?[,;]?"""


class Effect(NamedTuple):
    folder: str
    edits: list[Step]
    """What the program itself changes."""
    writes: list[Step]
    """What its redirects write."""


def change(path: str, folder: str, project: str, role: str = "") -> Step:
    """The step for a change to `path`, as named from `folder`. `role` applies only if the file is code or config."""
    full, root = _resolve(path, folder), project.rstrip("/") + "/"
    inside = f"{full}/".startswith(root)
    subject = (full[len(root) :] or ".") if inside else full
    is_temporary = subject.startswith("$") if inside else _TEMPORARY.match(full)
    own = "scratch" if is_temporary else _role(subject)
    if not inside and own in ("config", "manifest") and re.search(r"/\.(?!github/)[^/]+/", full):
        own = "prose"  # The settings of some tool, which no check of the project reads.
    return Step(
        "change", subject[-300:], role=role if role == "removed" or (role and own not in ("prose", "scratch")) else own
    )


def _resolve(path: str, folder: str) -> str:
    path = path.replace("\\", "/")
    is_absolute = path.startswith("~") or path[1:3] == ":/"
    return posixpath.normpath(path if is_absolute else posixpath.join(folder, path))


def _role(path: str) -> str:
    *folders, name = path.split("/")
    by_folder = index("files", "folders")
    by_suffix = index("files", "suffixes").get(name.rpartition(".")[2].lower() if "." in name else "")
    for folder in folders:
        if folder in by_folder and (by_folder[folder] == "scratch" or by_suffix != "code"):
            return by_folder[folder]
    if role := index("files", "names").get(name.lower()) or by_suffix:
        return role
    return "code" if "." not in name and not _SCRIPT_FOLDERS.isdisjoint(folders[-2:]) else "prose"


def is_cosmetic(arguments: Mapping[str, Any], path: str) -> bool:
    """Whether an edit tool's arguments show that it touched only comments, blank lines or a version number."""
    edits = arguments.get("edits")
    pairs = [
        (edit[old], edit[new])
        for edit in (edits if isinstance(edits, list) else [arguments])
        for old, new in _EDIT_KEYS
        if isinstance(edit, dict) and isinstance(edit.get(old), str) and isinstance(edit.get(new), str)
    ]
    suffix = path.rpartition(".")[2].lower()
    return bool(pairs) and all(old != new and _code(old, suffix) == _code(new, suffix) for old, new in pairs)


def _code(text: str, suffix: str) -> list[str]:
    """The lines of `text` that do something."""
    if suffix == "py":
        text = re.sub(r'(?s)(?:^|(?<=:\n))[ \t]{0,40}""".*?(?:"""|\Z)', "", text)
    marks = ("# ", "##") if suffix in _HASH_COMMENTS else ("// ", "///", "//!", "/* ", "/**", "* ", "*/", "-- ", "<!--")
    return [
        line.rstrip()
        for line in text.splitlines()
        if (bare := line.strip())
        and not f"{bare} ".startswith(marks)
        and not ("ersion" in bare and re.fullmatch(_VERSION, bare))
    ]


def changed_paths(event: "ToolEvent") -> Sequence[str]:
    """What a call's command line would write, move or delete, each once and spelt as a `Step` spells it."""
    found = effects(parse(event.command), event.cwd.as_posix(), event.project.as_posix())
    return list(dict.fromkeys(step.subject for effect in found for step in (*effect.edits, *effect.writes)))


def effects(commands: Sequence[Command], folder: str, project: str) -> Iterator[Effect]:
    """Where each command runs and what it changes, following `cd` and the variables that the line sets."""
    variables: dict[str, str] = {}
    for at, command in enumerate(commands):
        variables.update(assignment.partition("=")[::2] for assignment in command.assignments)
        if command.program in ("cd", "pushd") and command.args:
            folder = _resolve(_expand(command.args[-1], variables), folder)[:1000]
        if any(wrapper.startswith(_ELSEWHERE) for wrapper in command.wrappers):
            yield Effect(folder, [], [])
            continue
        around = commands[at : at + 2] if "find" in command.wrappers else commands[max(0, at - 4) : at]
        edits = [change(_expand(path, variables), folder, project, role) for path, role in _edited(command, around)]
        yield Effect(folder, edits, [change(_expand(path, variables), folder, project) for path in command.writes])


def _expand(path: str, variables: Mapping[str, str]) -> str:
    """Fill in the variables set earlier in the line. A path that starts with an unknown one may be anywhere."""
    if "$" not in path:
        return path
    path = re.sub(r"\$\{?(\w+)\}?", lambda match: variables.get(match[1], match[0])[:300], path[:300])
    return f"/{path}" if path.startswith("$") else path


def _edited(command: Command, around: Sequence[Command]) -> Iterator[tuple[str, str]]:
    """The paths that a program changes, each with a role that overrides the file's own, or an empty one."""
    program, args = command.program, command.args
    if program == "git" and args[:1] in (("mv",), ("rm",), ("apply",), ("restore",)):
        program, args = args[0], args[1:]
    elif program == "git" and args[:1] == ("checkout",) and "--" in args:
        program, args = "restore", args[args.index("--") :]
    operands = [arg for arg in args if arg and not arg.startswith("-")]
    if program in ("rm", "rmdir", "unlink", "trash", "Remove-Item", "restore"):
        yield from ((path, "removed") for path in operands if "--staged" not in args)
    elif program in ("mv", "cp", "ln") and len(operands) > 1:
        yield from ((path, "removed") for path in operands[:-1] if program == "mv")
        yield operands[-1], "moved"
    elif program in ("touch", "truncate"):
        yield from ((path, "prose") for path in operands if not path.isdigit())
    elif program == "tee":
        yield from ((path, "") for path in operands)
    elif program in ("Set-Content", "Add-Content", "Out-File"):
        yield from ((path, "") for path in operands[:1])
    elif program in ("patch", "apply", "apply_patch") and {"--check", "--dry-run"}.isdisjoint(args):
        yield from ((path, "") for path in re.findall(_PATCHED_FILE, "\n".join([command.stdin, *args])))
    elif _edits_in_place(command):
        role = "prose" if re.search(r"(?i)version\W{1,8}\d+\.\d", " ".join(operands[:2])) else ""
        yield from ((path, role) for path in _edited_in_place(command, operands, around))
    elif (code := inline_code(command)) and re.search(_WRITES_FILE, code):
        paths = re.findall(r"""(?:open\(|Path\(|Sync\(|\w ?= ?)['"]([\w./~@\[\]-]{1,200}\.\w{1,8})['"]""", code)
        yield from ((path, "") for path in dict.fromkeys(paths))


def _edits_in_place(command: Command) -> bool:
    if command.program not in ("sed", "gsed", "perl"):
        return command.program == "sd" and len(command.args) > 2
    return any(re.match(r"-[0-9nprE]{0,6}i|--in-place", arg) for arg in command.args)


def _edited_in_place(command: Command, operands: list[str], around: Sequence[Command]) -> list[str]:
    scripts = 2 if command.program == "sd" else max(1, command.args.count("-e"))
    named = [path for path in operands[scripts:] if path != "{}" and not re.fullmatch(r"\$\{?\w+\}?", path)]
    if named:
        return named
    # The files come from `find`, `xargs` or a loop: a pattern in the commands around is all that is known of them.
    words = " ".join(arg for other in around if other.program != command.program for arg in other.args)
    return list(dict.fromkeys(re.findall(r"\*\.\w{1,8}", words)))
