"""Each command that we wire, run by each shell that its host may use. A shell that is not installed is skipped."""

import json
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from agent_jev_hooks import hosts
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts import wiring
from agent_jev_hooks.hosts.wiring import Launcher
from agent_jev_hooks.setup.settings import OUR_COMMAND

WIRINGS = [found for found in map(wiring.get, hosts.NAMES) if not isinstance(found, wiring.ModuleWiring)]
each_host = pytest.mark.parametrize("host", WIRINGS, ids=lambda host: host.name)
GONE = Launcher(PurePosixPath("/gone/python"), PurePosixPath("/gone/agent_jev_hooks/hook.py"))


def shell(name, command, stdin="event"):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    flags = ["-NoProfile", "-Command"] if name == "pwsh" else ["-c"]
    done = subprocess.run([name, *flags, command], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def echoer(path):
    """A program that prints its arguments and its stdin."""
    path.parent.mkdir(parents=True, exist_ok=True)
    script = "import json, sys; print(json.dumps([*sys.argv[1:], sys.stdin.read().strip()]))"
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S -c "{script}" "$@"\n')
    path.chmod(0o755)
    return path


@each_host
def test_an_awkward_posix_path_is_one_word(tmp_path, host):
    folder = tmp_path / 'O\'Brien "é测" $HOME `x` & *'
    launcher = Launcher(echoer(folder / "python"), folder / "agent_jev_hooks/hook.py")
    command = host.entry(launcher)["command"]
    assert json.loads(shell("sh", command).stdout) == [*launcher.argv(host.name)[1:], "event"]
    assert OUR_COMMAND.fullmatch(command)


@each_host
@pytest.mark.parametrize("name", ["bash", "pwsh"])
def test_an_awkward_windows_path_is_one_word(project, host, name):
    """Here `C:` is a folder, and in PowerShell a drive."""
    folder = PureWindowsPath(r"C:\Users\A B (O'Brien) & é测\venv")
    launcher = Launcher(folder / r"Scripts\python.exe", folder / r"Lib\site-packages\agent_jev_hooks\hook.py")
    echoer(project / launcher.python.relative_to("C:/").as_posix())
    (project / "C:").symlink_to(project)
    command = host.entry(launcher)["command"]
    prefix = f"$null = New-PSDrive C FileSystem '{project}'; " if name == "pwsh" else ""
    words = json.loads(shell(name, prefix + command).stdout)
    assert words == ["-I", "-S", launcher.script.as_posix(), host.name, "event"]
    assert OUR_COMMAND.fullmatch(command)


def test_a_windows_path_that_a_shell_would_expand_is_refused():
    with pytest.raises(UserError, match="AGENT_JEV_HOME"):
        Launcher(PureWindowsPath(r"C:\a$b\python.exe"), PureWindowsPath(r"C:\hook.py")).command("codex")


def test_qwen_is_not_left_to_pass_quotes_to_cmd():
    def entry(folder):
        return wiring.get("qwen").entry(Launcher(PureWindowsPath(folder, "python.exe"), PureWindowsPath(folder, "h")))

    assert entry(r"C:\A B")["shell"] == "powershell"
    assert "shell" not in entry(r"C:\张三")


@each_host
@pytest.mark.parametrize("launcher", [GONE, GONE._replace(python=Path(sys.executable))], ids=["python", "script"])
def test_a_command_whose_files_are_gone_is_harmless(host, launcher):
    assert shell("sh", host.entry(launcher)["command"]).stdout == ""


@each_host
@pytest.mark.parametrize("name", ["sh", "bash", "zsh", "pwsh"])
def test_a_project_command_works_with_the_package_and_is_harmless_without(tmp_path, project, host, name):
    command = host.portable_entry()["command"]
    assert shell(name, command).stdout.strip() in ("", "{}")
    echoer(tmp_path / "bin/agent-jev")
    assert json.loads(shell(name, command).stdout) == ["hook", "--host", host.name, "event"]
    assert [path.name for path in project.iterdir()] == [".git"]


@pytest.mark.parametrize("name", ["bash", "pwsh"])
def test_gemini_shows_a_teammate_without_the_package_nothing(name):
    assert shell(name, wiring.get("gemini").portable_entry()["command"]).stderr == ""


@pytest.mark.parametrize(
    ("name", "form"), [("sh", "COMMAND <<'END'\nevent\nEND"), ("pwsh", "'event' | & { $input | COMMAND }")]
)
def test_cursors_ways_of_passing_the_event_work(tmp_path, name, form):
    cursor, program = wiring.get("cursor"), echoer(tmp_path / "bin/agent-jev")
    path = PureWindowsPath if name == "pwsh" else PurePosixPath
    for entry in cursor.portable_entry(), cursor.entry(Launcher(path(program), path("hook.py"))):
        assert json.loads(shell(name, form.replace("COMMAND", entry["command"]), stdin="").stdout)[-1] == "event"
