"""The judge as gates meet it, in the command that hosts really run."""

import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from judge_server import FAULTS, Exchange

import agent_jev_hooks
from agent_jev_hooks.client.control import stop_all
from agent_jev_hooks.judge import Choice, Misconfigured, Refused, keys
from agent_jev_hooks.judge.hooks import hook_judge
from agent_jev_hooks.paths import config_dir

CEILING = 8
TOKEN = "ghp_" + "a1B2" * 9
QUESTIONS = {"q": Choice(f"Was {TOKEN} refused?", {"yes": f"It says {TOKEN} is bad", "no": None})}
RULE_AND_JUDGE = """
from agent_jev_hooks import Advise, JudgeError, Noul, gate

@gate
def on_tool_failure(event, judge):
    try:
        answer = judge and judge.ask(event.output, {"q": Noul("Is the fault in the gizmo?")}).noul("q")
    except JudgeError:
        answer = None
    return Advise("The judge's answer." if answer else "The rule's answer.")
"""
UNKNOWN = "the gizmo went sideways"
calls = count()


def configure(server, hooks=True, gate=RULE_AND_JUDGE):
    (config_dir() / "gates").mkdir(parents=True)
    (config_dir() / "config.toml").write_text(f'[judge]\nurl = "{server.url}"\nhooks = {json.dumps(hooks)}\n')
    if gate:
        (config_dir() / "gates/gizmo.py").write_text(gate)


def fail(folder, output, worker="0"):
    """What Claude Code is told after a failed command."""
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": f"session-{next(calls)}",
        "cwd": str(folder),
        "tool_name": "Bash",
        "tool_input": {"command": "./gizmo"},
        "tool_use_id": "call",
        "error": f"Exit code 1\n{output}",
    }
    command = [sys.executable, "-I", "-S", Path(agent_jev_hooks.__file__).with_name("hook.py"), "claude-code"]
    result = subprocess.run(
        command,
        input=json.dumps(payload),
        cwd=folder,
        env=os.environ | {"AGENT_JEV_WORKER": worker},
        capture_output=True,
        text=True,
        timeout=CEILING,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_judge_leaves_the_rules_answer(server, tmp_path, fault):
    configure(server)
    server.behave = FAULTS[fault]
    advice = fail(tmp_path, "ModuleNotFoundError: No module named 'yaml'")
    assert "The rule's answer." in advice
    assert "yaml" in advice
    assert server.bodies


def test_a_worker_outlives_a_hung_judge_that_two_gates_ask(server, tmp_path):
    configure(server)
    try:
        server.behave = FAULTS["hangs"]
        assert fail(tmp_path, UNKNOWN, worker="1") == "[agent-jev] gizmo: The rule's answer."
        server.behave = Exchange.answer
        assert "The judge's answer." in fail(tmp_path, UNKNOWN, worker="1")
    finally:
        stop_all()


def test_the_judge_triages_what_the_rules_left_unknown(server, tmp_path):
    configure(server, gate=None)
    assert fail(tmp_path, f"{UNKNOWN} in a state_conflict with {TOKEN}").startswith("[agent-jev] state_conflict:")
    assert TOKEN not in json.dumps(server.bodies)


def test_a_key_and_a_url_are_not_consent(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "test-key")
    configure(server, hooks=False)
    assert "The rule's answer." in fail(tmp_path, UNKNOWN)
    assert not server.bodies


def test_all_that_is_sent_is_redacted(server):
    state = {"log": [f"push {TOKEN} failed"], "password": "sword fish", "pin": {"token": 1234}, TOKEN: 1, "code": 2}
    hook_judge(server.url, None, 20).ask(state, QUESTIONS)
    assert TOKEN not in json.dumps(server.bodies)
    assert server.bodies[0]["state"] == {
        "log": ["push [redacted] failed"],
        "password": "[redacted]",
        "pin": {"token": "[redacted]"},
        "[redacted]": 1,
        "code": 2,
    }


def test_a_key_stored_later_is_used_at_once(server):
    judge = hook_judge(server.url, None, 20)
    judge.ask("text", QUESTIONS)
    keys.store_key("test-key", server.url)
    judge.ask("text", QUESTIONS)
    assert [headers["Authorization"] for headers in server.headers] == [None, "Bearer test-key"]


def test_hooks_take_neither_the_embedded_judge_nor_a_huge_state(server):
    with pytest.raises(Misconfigured, match="Jev or a server"):
        hook_judge("embedded", None, 20).ask("text", QUESTIONS)
    with pytest.raises(Refused, match="excerpt"):
        hook_judge(server.url, None, 20).ask("x" * 10**7, QUESTIONS)
    assert not server.bodies
