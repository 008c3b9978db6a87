"""Put `agent-jev` where a shell finds it."""

import os
import shutil
import sys
from pathlib import Path

from environment import WINDOWS, say

FOLDER = Path.home() / ".local" / "bin"


def link(program: Path, *, replace: bool) -> None:
    link = FOLDER / program.name
    if os.path.lexists(link) and not replace:
        return
    if link.is_symlink() and link.resolve() != program.resolve():
        say(f"{link} led to another installation, {link.resolve()}. It now leads to this one.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    if WINDOWS:  # A link needs a privilege there, and the program holds its interpreter's whole path.
        shutil.copy(program, link)
    else:
        link.symlink_to(program)


def is_on_path() -> bool:
    return FOLDER in map(Path, os.get_exec_path())


if sys.platform == "win32":
    import ctypes
    import winreg

    def add_to_path() -> None:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                path = winreg.QueryValueEx(key, "Path")[0]
            except FileNotFoundError:
                path = ""
            if FOLDER not in (Path(winreg.ExpandEnvironmentStrings(entry)) for entry in path.split(";")):
                winreg.SetValueEx(key, "Path", 0, winreg.REG_EXPAND_SZ, f"{path.rstrip(';')};{FOLDER}".lstrip(";"))
        every_window, setting_changed, skip_if_hung = 0xFFFF, 0x1A, 2
        ctypes.windll.user32.SendMessageTimeoutW(every_window, setting_changed, 0, "Environment", skip_if_hung, 1000, 0)
        say(f"{FOLDER} is now in your Path. Open a new terminal to use `agent-jev`.")

else:

    def add_to_path() -> None:
        profile, line = _profile()
        profile.parent.mkdir(parents=True, exist_ok=True)
        if not profile.exists() or line.encode() not in profile.read_bytes():
            with profile.open("a") as file:
                file.write(f"\n{line}  # Added by agent-jev's install.sh\n")
        say(f"{profile} now puts {FOLDER} on your PATH. To use `agent-jev`, open a new terminal or run: {line}")

    def _profile() -> tuple[Path, str]:
        """The file that the user's shell reads in a new terminal, and the line to add."""
        home, shell = Path.home(), Path(os.environ.get("SHELL", "")).name
        export = 'export PATH="$HOME/.local/bin:$PATH"'
        if shell == "fish":
            config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
            return config / "fish/conf.d/agent-jev.fish", "fish_add_path --path ~/.local/bin"
        if shell == "zsh":
            return Path(os.environ.get("ZDOTDIR") or home) / ".zshrc", export
        names = [".bash_profile"] if sys.platform == "darwin" else [".bashrc", ".bash_profile"]
        existing = [home / name for name in names if shell == "bash" and (home / name).exists()]
        return (existing[0] if existing else home / ".profile"), export
