import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from wired import eventually

import agent_jev_hooks
from agent_jev_hooks import hosts
from agent_jev_hooks.hosts import wiring
from agent_jev_hooks.setup.manifests import manifests
from agent_jev_hooks.setup.probe import probe

REPOSITORY = Path(__file__).parents[2]
PLUGINS = [found for found in map(wiring.get, hosts.NAMES) if found.plugin_hooks]
each_plugin = pytest.mark.parametrize("host", PLUGINS, ids=lambda host: host.name)


def shipped_command(host):
    groups = json.loads((REPOSITORY / host.plugin_hooks).read_text())["hooks"].values()
    (command,) = {group[0]["hooks"][0]["command"] for group in groups}
    return command


@pytest.fixture
def root(tmp_path):
    """A copy of the plugin whose installer only notes that it was started, and then dawdles."""
    root = tmp_path / "my plugin"
    shutil.copytree(REPOSITORY / "hooks", root / "hooks")
    (root / "install.sh").write_text('echo "$1" >"$HOME/started"; while [ -e "$HOME/started" ]; do sleep 0.05; done')
    return root


@pytest.fixture
def venv(home):
    """The private environment, as far as the launcher looks."""
    venv = home / ".local/share/agent-jev/venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (venv / "bin/python").chmod(0o755)
    (venv / "lib/python3.11/site-packages").mkdir(parents=True)
    (venv / "lib/python3.11/site-packages/agent_jev_hooks").symlink_to(agent_jev_hooks.__path__[0])
    return venv


def wait_for_installer(home):
    eventually(lambda: (home / "started").exists() and (home / "started").read_text() == "--plugin\n")
    (home / "started").unlink()


@pytest.mark.parametrize("name", manifests())
def test_manifests_follow_the_adapters(name):
    assert (REPOSITORY / name).read_text() == manifests()[name], "run: python -m agent_jev_hooks.setup.manifests"


@each_plugin
@pytest.mark.parametrize("value", [None, ""], ids=["unset", "empty"])
def test_without_its_root_a_plugin_command_is_silent(home, monkeypatch, host, value):
    if value is not None:
        for name in "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR", "extensionPath":
            monkeypatch.setenv(name, value)
    done = subprocess.run(shipped_command(host), shell=True, input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(home.iterdir())


@each_plugin
def test_the_gates_answer_through_the_private_environment(home, root, venv, host):
    (venv / f"ready-{agent_jev_hooks.__version__}").touch()
    assert not probe(host.name, shipped_command(host).replace(host.plugin_root, str(root))).silent_gates
    assert not (home / "started").exists()


def test_an_installation_on_path_is_used_as_it_is(home, root, on_path):
    assert not probe("codex", wiring.get("codex").plugin_command(root)).silent_gates
    assert not (home / "started").exists()


def test_the_first_event_starts_the_set_up_and_does_not_wait_for_it(home, root):
    reader, spare = os.pipe()
    command = wiring.get("codex").plugin_command(root)
    done = subprocess.run(
        ["bash", "-c", f"exec 3>&{spare} {spare}>&-; {command}"], capture_output=True, pass_fds=[spare]
    )
    os.close(spare)
    with open(reader, "rb") as pipe:
        assert (done.returncode, done.stdout, pipe.read()) == (0, b"", b"")
    wait_for_installer(home)


def test_an_older_environment_answers_while_it_is_upgraded(home, root, venv):
    (venv / "ready-0.0.1").touch()
    (venv / "bin/python").write_text("#!/bin/sh\necho old")
    assert subprocess.check_output(wiring.get("codex").plugin_command(root), shell=True) == b"old\n"
    wait_for_installer(home)


def test_the_off_switch_also_stops_the_set_up(home, root, monkeypatch):
    monkeypatch.setenv("AGENT_JEV_OFF", "1")
    trace = subprocess.run(["sh", "-x", root / "hooks/launch.sh", "codex"], capture_output=True, text=True).stderr
    assert trace.splitlines()[-1] == "+ exit 0"
    assert not (home / "started").exists()


def test_a_set_up_that_finds_no_python_says_so_in_its_log(home, root):
    shutil.copy(REPOSITORY / "install.sh", root)
    shutil.copytree(REPOSITORY / "scripts", root / "scripts")
    assert subprocess.check_output(wiring.get("codex").plugin_command(root), shell=True) == b""
    log = home / ".local/share/agent-jev/setup.log"
    eventually(lambda: log.exists() and "Python 3.11 or later is needed" in log.read_text())
