"""How a host is made to call us. The defaults are what most hosts share; each host's `wiring.py` has the rest.

Every command made here exits 0 even when all our files are gone, since several hosts take another status for a block.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any, ClassVar, NamedTuple

from agent_jev_hooks import hosts
from agent_jev_hooks.errors import UserError

Json = dict[str, Any]
Setting = tuple[tuple[str, ...], object]
"""The keys that lead to a value, and the value."""

PLUGIN = "agent-jev"
PLUGIN_ID = f"{PLUGIN}@{PLUGIN}"
"""The plugin, at the marketplace of the same name."""
TIMEOUT_SECONDS = 10
"""A backstop: the client ends by itself before this."""

EXIT_0 = "; exit 0"
"""For sh and PowerShell. Windows PowerShell has no `||`."""
EXIT_0_IN_CMD_TOO = "; exit 0 # || exit 0"
"""To cmd, all before `||` is arguments. To the others, it is a comment."""


class Hook(NamedTuple):
    """One entry of a host's settings."""

    event: str
    keys: tuple[str | int, ...]
    """The way to it from the top of the file."""
    entry: Any


class Launcher(NamedTuple):
    """The interpreter and the `hook.py` of one installation."""

    python: PurePath
    script: PurePath

    @classmethod
    def current(cls) -> "Launcher":
        python = sys.executable
        if sys.platform == "win32":
            from agent_jev_hooks.client.start import environment_python

            # An environment's python.exe only starts its base. That costs a process for each event, and 3.11's
            # misreads its own path where cmd passes on the quotes of `_windows_word`.
            if environment_python():
                python = getattr(sys, "_base_executable", python)
        return cls(Path(python), Path(__file__).parents[1] / "hook.py")

    @property
    def on_windows(self) -> bool:
        return isinstance(self.python, PureWindowsPath)

    def argv(self, host: str) -> list[str]:
        return [str(self.python), "-I", "-S", str(self.script), host]

    def command(self, host: str, windows_ending: str = EXIT_0) -> str:
        if self.on_windows:
            return f"{_windows_word(self.python)} -I -S {_windows_word(self.script)} {host} {windows_ending}"
        return f"{shlex.join(self.argv(host))} || true"


def _windows_word(path: PurePath) -> str:
    """A path that Git Bash, PowerShell and cmd all read as one word.

    Bash eats backslashes, PowerShell takes a leading quote for an expression, and `cmd /c` drops one.
    So the slashes lean forward, and the quotes open after the drive.
    """
    text = path.as_posix()
    if special := re.search(r"[$`%“”„]", text):
        raise UserError(
            f"{path} has a {special[0]}, which each Windows shell reads differently. "
            "Set AGENT_JEV_HOME to another folder and run install.ps1 again."
        )
    if re.fullmatch(r"[\w:/.~-]+", text):
        return text
    drive, _, rest = text.partition("/")
    return f'{drive}/"{rest}"'


def sh_or_powershell(sh: str, powershell: str) -> str:
    """One command for a host that picks its shell by platform. Neither half complains of a missing program.

    To sh, the backticks hold a comment. To PowerShell they are escapes, and it exits before the half for sh.
    """
    return f"set _`#; try {{ {powershell} }} catch {{}}; exit 0; echo ` ; {{ {sh} 2>/dev/null; true; }}"


def dig(value: Any, *keys: str | int) -> Any:
    """What the keys lead to, or None."""
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def look_up(file: Path, *keys: str | int) -> Any:
    """A value in one of the host's own JSON files, or None."""
    try:
        return dig(json.loads(file.read_bytes()), *keys)
    except (OSError, ValueError):
        return None


def shared_skills(project: Path | None) -> Path:
    return (project or Path.home()) / ".agents" / "skills"


class Wiring:
    name: ClassVar[str]
    title: ClassVar[str]
    programs: ClassVar[tuple[str, ...]]
    folder_name: ClassVar[str]
    """The host's folder, in the home and in a project."""
    folder_variable: ClassVar[str] = ""
    """The environment variable that moves the user's folder."""
    reads_shared_skills: ClassVar[bool] = True

    file_name: ClassVar[str] = "settings.json"
    events_at: ClassVar[tuple[str, ...]] = ("hooks",)
    """The keys that lead to the object of events in the settings."""
    grouped: ClassVar[bool] = True
    """Whether an event lists groups, each with its `hooks`, or the entries themselves."""
    preamble: ClassVar[Sequence[Setting]] = ()
    """Settings that come with a file's first hook, and go with its last."""
    off_switches: ClassVar[Sequence[Setting]] = ()
    """Settings under which the host runs no hook."""
    reads_comments: ClassVar[bool] = False
    reads_bom: ClassVar[bool] = True
    approves_by_position: ClassVar[bool] = False
    ending: ClassVar[str] = EXIT_0
    """How a command that may run on Windows ends."""

    plugin_manifest: ClassVar[str] = ""
    plugin_hooks: ClassVar[str] = ""
    """With `plugin_manifest`, a path in the repository. Both are empty for a host with no plugin of its own."""
    plugin_root: ClassVar[str] = "${CLAUDE_PLUGIN_ROOT}"
    plugin_removal: ClassVar[str] = ""

    def folder(self) -> Path:
        moved = os.environ.get(self.folder_variable) if self.folder_variable else None
        return Path(moved).absolute() if moved else Path.home() / self.folder_name

    def is_present(self) -> bool:
        return self.folder().is_dir() or any(shutil.which(program) for program in self.programs)

    def settings_file(self, project: Path | None) -> Path:
        """The project's file, or with no project the user's."""
        return (project / self.folder_name if project else self.folder()) / self.file_name

    def skill_folders(self, project: Path | None) -> list[Path]:
        """Where the host loads skills from, its own folder first."""
        own = (project / self.folder_name if project else self.folder()) / "skills"
        return [own, shared_skills(project)] if self.reads_shared_skills else [own]

    def entry(self, launcher: Launcher) -> Json:
        """What each event is wired to in the user's settings."""
        return self.wrap(launcher.command(self.name, self.ending))

    def portable_entry(self) -> Json:
        """What each event is wired to in a project: it suits any machine, with or without the package."""
        return self.wrap(f"agent-jev hook --host {self.name} {self.ending}")

    def plugin_entry(self) -> Json:
        return self.wrap(sh_or_powershell(self.launch_from_sh(), self.launch_from_powershell()))

    def plugin_command(self, root: Path) -> str:
        """What the host runs on this machine for the plugin in `root`."""
        command = self.launch_from_powershell() if sys.platform == "win32" else self.launch_from_sh()
        return command.replace(self.plugin_root, root.as_posix())

    def wrap(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def launch_from_sh(self) -> str:
        return f'sh "{self.plugin_root}/hooks/launch.sh" {self.name}'

    def launch_from_powershell(self) -> str:
        return f'& "{self.plugin_root}/hooks/launch.cmd" {self.name}'

    def plugin_files(self, about: Json) -> dict[str, Json]:
        """The manifests that make the repository this host's plugin, by path."""
        return {self.plugin_manifest: about | {"hooks": f"./{self.plugin_hooks}"}}

    def installed_plugin(self) -> Path | None:
        """The host's copy of the repository, if it is installed as a plugin and not known to be disabled."""
        return None

    def trust_step(self, project: Path | None) -> str:
        """What the user may have to do before the host runs our hooks, where we cannot tell whether it is done."""
        return ""

    def why_skipped(self, file: Path, hooks: Sequence[Hook]) -> str:
        """Why the host is known to skip these hooks of ours, and the fix."""
        return ""


class ModuleWiring(Wiring):
    """For a host with no command hooks: its settings file is a module of ours, which starts the client."""

    def module(self, argv: list[str] | None) -> str:
        """The module's text. With no `argv` it suits any machine."""
        raise NotImplementedError

    def argv_in(self, module: str) -> list[str] | None:
        """What a module starts, or None if it is not ours."""
        raise NotImplementedError


def get(name: str) -> Wiring:
    wiring: Wiring = import_module(f"{hosts.package(name)}.wiring").WIRING
    return wiring
