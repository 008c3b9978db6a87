import json
import subprocess
import sys

import pytest

from agent_jev_hooks import hosts
from agent_jev_hooks.client import control
from agent_jev_hooks.hosts.wiring import Launcher


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def send_real_prompt(project):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": "Hello"}
    subprocess.run(Launcher.current().argv("claude-code"), input=json.dumps(payload).encode(), check=True)
    control.stop_all()


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_fresh_install_is_healthy_and_the_test_leaves_no_trace(run, home, host):
    run(f"install --host {host}")
    (found,) = json.loads(run("doctor --json").stdout)["hosts"]
    assert (found["host"], found["last_event"]) == (host, None)
    assert found["routes"][0]["milliseconds"] > 0
    assert not control.residents()
    assert not (home / ".local/state").exists()


def test_nothing_wired_is_a_fault(run):
    assert "agent-jev install" in run("doctor", status=1).stdout
    assert "agent-jev install --host qwen" in run("doctor --host qwen", status=1).stdout


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (sys.executable, "/gone/python", "/gone/python"),
        ('"Stop"', '"Halt"', "Not wired for Stop"),
    ],
    ids=["interpreter-gone", "event-missing"],
)
def test_the_fix_that_is_named_works(run, home, old, new, fault):
    run("install --host claude-code")
    edit(home / ".claude/settings.json", old, new)
    shown = run("doctor", status=1).stdout
    assert fault in shown
    assert "Run `agent-jev install --host claude-code`" in shown
    run("install --host claude-code")
    run("doctor")


@pytest.mark.parametrize(
    ("start", "fault"),
    [('{"disableAllHooks": true,', "disableAllHooks"), ("{ // mine", "comment"), ("{{", "line 1")],
)
def test_settings_that_the_host_will_not_act_on_are_a_fault(run, home, start, fault):
    run("install --host claude-code")
    path = home / ".claude/settings.json"
    path.write_text(start + path.read_text()[1:])
    assert fault in run("doctor", status=1).stdout


def test_the_off_switch_is_a_fault(run, monkeypatch):
    run("install --host claude-code")
    monkeypatch.setenv("AGENT_JEV_OFF", "1")
    assert "AGENT_JEV_OFF" in run("doctor", status=1).stdout


def test_codex_is_said_to_need_approval_until_it_has_it(run, home):
    """The hash is the one that Codex 0.169.0 gives this entry."""
    assert "type /hooks" in run("install --host codex").stdout
    assert "type /hooks" in run("doctor").stdout
    path, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    entry = {"type": "command", "command": "agent-jev hook --host codex", "timeout": 10}
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [entry]}]}}))
    digest = "sha256:bb310857ca37f5e7ca6a493e2379ebfc129c79669090097529c9b67857daca6a"
    config.write_text(f'[hooks.state."{path}:stop:0:0"]\ntrusted_hash = "{digest}"\n')
    assert "type /hooks" not in run("doctor", status=1).stdout
    edit(path, "10", "20")
    assert "type /hooks" in run("doctor", status=1).stdout


def test_project_hooks_need_the_command_on_path(run, request):
    run("install --host claude-code --scope project")
    assert "on your PATH" in run("doctor", status=1).stdout
    request.getfixturevalue("on_path")
    run("doctor")


@pytest.mark.parametrize(
    ("host", "file", "old", "new"),
    [
        ("claude-code", ".claude/settings.json", "agent-jev hook --host", "./tool -I -S agent_jev_hooks/hook.py"),
        ("opencode", ".opencode/plugins/agent-jev.js", '["agent-jev"', '["TOOL"'),
    ],
)
def test_a_cloned_project_cannot_choose_what_doctor_runs(run, project, host, file, old, new):
    (project / "tool").write_text(f'#!/bin/sh\n: >"{project}/ran"')
    (project / "tool").chmod(0o755)
    run(f"install --host {host} --scope project")
    edit(project / file, old, new.replace("./tool", "TOOL").replace("TOOL", str(project / "tool")))
    assert "was not run" in run("doctor", status=1).stdout
    assert not (project / "ran").exists()


def test_real_events_and_gate_faults_are_shown(run, home, project):
    run("install --host claude-code")
    gate = home / ".config/agent-jev/gates/wobbly.py"
    gate.parent.mkdir(parents=True)
    gate.write_text("from agent_jev_hooks import gate\nprint('hello')\n@gate\ndef on_prompt(event):\n    1 / 0\n")
    send_real_prompt(project)
    shown = run("doctor").stdout
    assert "last real event" in shown
    assert "ZeroDivisionError" in shown
    assert "[gates.wobbly]" in shown
    assert json.loads(run("doctor --json").stdout)["recent_faults"][0]["count"] == 1
    gate.write_text("def broken(:")
    assert f"{gate}:1" in run("doctor", status=1).stdout
