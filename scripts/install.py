"""Install agent-jev in a private environment, wire the coding agents on this machine, and test the gates.

Run it again to upgrade: gate packages that you added stay. Set AGENT_JEV_HOME to choose the environment's place.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import reach
from environment import REPOSITORY, WINDOWS, Environment, SetupError, project_table, say

SOURCES = ("pyproject.toml", "README.md", "LICENSE", "agent_jev_hooks", "gates", "skills")
PLUGIN_RETRY_SECONDS = 600
COMPILE = "import agent_jev_hooks, compileall; compileall.compile_dir(agent_jev_hooks.__path__[0])"
HAS_KEY = "from agent_jev_hooks.judge import keys; assert keys.find_key(keys.HOSTED_URL)"


def home() -> Path:
    """The launchers in `hooks/` look in the same place."""
    if chosen := os.environ.get("AGENT_JEV_HOME"):
        return Path(chosen).absolute()
    return (
        Path(os.environ.get("LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME") or Path.home() / ".local/share")
        / "agent-jev"
    )


def version() -> str:
    return (REPOSITORY / "hooks/VERSION").read_text().strip()


def install_package(environment: Environment) -> None:
    stop_workers(environment)  # Windows cannot replace a library that is in use.
    added = added_gate_packages(environment)
    environment.ensure()
    say(f"Installing agent-jev {version()} and its libraries")
    with TemporaryDirectory() as folder:  # A build in the checkout would litter it, and pick up old builds' files.
        for name in SOURCES:
            if (REPOSITORY / name).is_dir():
                shutil.copytree(REPOSITORY / name, Path(folder, name), copy_function=shutil.copyfile)
            else:
                shutil.copyfile(REPOSITORY / name, Path(folder, name))
        for copied, _, _ in os.walk(folder):
            os.chmod(copied, 0o700)  # The checkout may be read-only.
        environment.install(folder, "pytest")  # For `agent-jev gates test`.
    stop_workers(environment)
    for lost in sorted(added - added_gate_packages(environment)):
        say(f"The old environment no longer ran. Add {lost} again with `agent-jev gates add`.")
    mark_ready(environment)


def added_gate_packages(environment: Environment) -> set[str]:
    listings = environment.folder.glob("[Ll]ib/**/site-packages/*.dist-info/entry_points.txt")
    names = {path.parent.name.partition("-")[0] for path in listings if b"[agent_jev_hooks]" in path.read_bytes()}
    return names - {"agent_jev_hooks"}


def stop_workers(environment: Environment) -> None:
    environment.ask("-m", "agent_jev_hooks", "worker", "stop")


def mark_ready(environment: Environment) -> None:
    """Tell the launchers that a plugin of this version has nothing to set up."""
    (environment.folder / f"ready-{version()}").touch()


def install_local_judge(environment: Environment) -> None:
    say("Installing the embedded judge's libraries")
    try:
        environment.install("--only-binary=:all:", *project_table()["optional-dependencies"]["local"])
    except SetupError as error:
        cause = str(error).rpartition("\n")[2]
        say(f"They could not be installed ({cause}). The gates do not need them, nor does a hosted judge.")


def offer_key(environment: Environment) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()) or environment.ask("-c", HAS_KEY) is not None:
        return
    with suppress(EOFError):
        if input("Store a key for the hosted judge? Nothing needs one. [y/N] ").strip().lower() in ("y", "yes"):
            subprocess.call([environment.program("agent-jev"), "key"])


def install(options: argparse.Namespace) -> int:
    environment = Environment(home() / "venv")
    is_first = not environment.folder.exists()
    take_turn()  # A plugin's launcher would otherwise start a second installer in the same folder.
    install_package(environment)
    if not options.no_local:
        install_local_judge(environment)
    reach.link(environment.program("agent-jev"), replace=True)
    if is_first:
        offer_key(environment)
    if not reach.is_on_path():
        add_to_path(options)
    hosts = [f"--host={name}" for name in options.host]
    return subprocess.call([environment.python, "-I", "-m", "agent_jev_hooks", "install", "--smoke-test", *hosts])


def add_to_path(options: argparse.Namespace) -> None:
    if not options.no_modify_path:
        with suppress(OSError):
            reach.add_to_path()
            return
    say(f"Add {reach.FOLDER} to your PATH to use `agent-jev`.")


def install_for_plugin() -> int:
    """What a plugin's launcher starts in the background. It wires nothing, and never replaces a later version."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.setsid()
    if not take_turn():
        return 0
    environment = Environment(home() / "venv")
    with (home() / "setup.log").open("w", encoding="utf-8") as sys.stderr:
        try:
            installed = environment.ask("-m", "agent_jev_hooks", "--version")
            if installed and numbers(installed) >= numbers(version()):
                mark_ready(environment)
                return 0
            install_package(environment)
            reach.link(environment.program("agent-jev"), replace=False)
            environment.ask("-c", COMPILE)  # Or the first event would.
            install_local_judge(environment)
            say("Done")
        except (SetupError, OSError) as error:
            say(f"Error: {error}")
    return 0


def take_turn() -> bool:
    """Every event asks for the set-up until it is done. Let one through, and another only if that one has failed."""
    home().mkdir(parents=True, exist_ok=True)
    turn = home() / f"setup-{version()}.lock"
    with suppress(OSError):
        if time.time() - turn.stat().st_mtime > PLUGIN_RETRY_SECONDS:
            turn.unlink()
    try:
        turn.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="install.ps1" if WINDOWS else "install.sh", description=__doc__)
    parser.add_argument("--host", action="append", default=[], help="wire only this host; repeatable")
    parser.add_argument("--no-local", action="store_true", help="leave out the embedded judge's libraries")
    parser.add_argument("--no-modify-path", action="store_true", help="do not add ~/.local/bin to your PATH")
    parser.add_argument("--plugin", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    return install_for_plugin() if options.plugin else install(options)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
