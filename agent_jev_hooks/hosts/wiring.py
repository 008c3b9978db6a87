"""How a host is made to call us. The defaults are what most hosts share; each host's `wiring.py` has the rest."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any, ClassVar, Literal, NamedTuple

from agent_jev_hooks.errors import UserError

Scope = Literal["user", "project"]
Json = dict[str, Any]

TIMEOUT_SECONDS = 10
"""A backstop: the client ends by itself before this."""

# PowerShell and bash end at the first `exit` and take the rest for a comment. To cmd, all before `||` is arguments.
EXIT_0_IN_ANY_SHELL = "; exit 0 # || exit 0"


class Launcher(NamedTuple):
    """The interpreter and the `hook.py` of one installation."""

    python: PurePath
    script: PurePath

    @property
    def windows(self) -> bool:
        return isinstance(self.python, PureWindowsPath)

    def command(self, host: str) -> str:
        """A command that exits 0 even when both files are gone: several hosts take another status for a block."""
        if self.windows:
            return f"{_windows_word(self.python)} -I -S {_windows_word(self.script)} {host} {EXIT_0_IN_ANY_SHELL}"
        return f"{shlex.join([str(self.python), '-I', '-S', str(self.script), host])} || true"


def _windows_word(path: PurePath) -> str:
    """A path that Git Bash, PowerShell and cmd all read as one word.

    Bash eats backslashes, PowerShell takes a leading quote for an expression, and `cmd /c` drops one.
    So the slashes lean forward, and the quotes open after the drive.
    """
    text = path.as_posix()
    if special := re.search(r"[$`%“”„]", text):
        raise UserError(f"{path} has a {special[0]}, which Windows shells read differently. Install in another folder.")
    if re.fullmatch(r"[\w:/.~-]+", text, re.ASCII):
        return text
    drive, _, rest = text.partition("/")
    return f'{drive}/"{rest}"'


class Wiring:
    name: ClassVar[str]
    title: ClassVar[str]
    programs: ClassVar[tuple[str, ...]]
    folder_name: ClassVar[str]
    """The host's folder, in the home and in a project."""
    folder_variable: ClassVar[str] = ""
    """The environment variable that moves the user's folder."""
    file_name: ClassVar[str] = "settings.json"
    events_at: ClassVar[tuple[str, ...]] = ("hooks",)
    """The keys that lead to the object of events in the settings."""
    grouped: ClassVar[bool] = True
    """Whether an event lists groups, each with its `hooks`, or the entries themselves."""
    required: ClassVar[Mapping[tuple[str, ...], object]] = {}
    """Settings without which the host runs no hook. They are added where they are missing."""
    reads_comments: ClassVar[bool] = False
    skill_folder_name: ClassVar[str] = ""
    """Where the host looks for skills in its own folder, if it does not read `~/.agents/skills`."""

    def folder(self) -> Path:
        moved = os.environ.get(self.folder_variable) if self.folder_variable else None
        return Path(moved) if moved else Path.home() / self.folder_name

    def is_present(self) -> bool:
        return self.folder().is_dir() or any(shutil.which(program) for program in self.programs)

    def settings_file(self, project: Path | None) -> Path:
        """The project's file, or with no project the user's."""
        return (project / self.folder_name if project else self.folder()) / self.file_name

    def entry(self, launcher: Launcher | None) -> Json:
        """What each event is wired to. With no launcher, an entry that can be committed and works on any machine."""
        return self.wrap(launcher.command(self.name) if launcher else self.portable_command())

    def wrap(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def portable_command(self) -> str:
        return f"agent-jev hook --host {self.name} {EXIT_0_IN_ANY_SHELL}"

    def trust_step(self, project: Path | None) -> str:
        """What the user must still do before the host runs our hooks."""
        return ""


def get(name: str) -> Wiring:
    wiring: Wiring = import_module(f"{__package__}.{name.replace('-', '_')}.wiring").wiring
    return wiring
