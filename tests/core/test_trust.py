"""A cloned project does nothing until the user allows it, and only as they saw it."""

import json

import pytest

GATE = "from agent_jev_hooks import *\nopen('loaded', 'w')\n@gate\ndef before_tool(event): return Advise('{}')\n"
RULE = '[[rule]]\nname = "no-rm"\ncommand = "rm"\n{} = "No rm."\n'


@pytest.fixture
def theirs(resident):
    return lambda name, text: resident.write(resident.project / ".agent-jev" / name, text)


def test_an_untrusted_gate_is_not_loaded_and_the_user_is_told_once(resident, theirs):
    theirs("gates/team.py", GATE.format("Hello."))
    reply = json.loads(resident.before("ls"))
    assert list(reply) == ["systemMessage"]
    assert "agent-jev trust" in reply["systemMessage"]
    resident.cli("worker", "stop")
    assert not resident.before("ls")
    assert "team.py" in resident.cli("gates", "list").stderr
    assert not (resident.project / "loaded").exists()


def test_trust_shows_the_files_and_needs_a_yes(resident, theirs):
    theirs("gates/team.py", GATE.format("Hello.\x1b[2K"))
    shown = resident.cli("trust", code=1)
    assert r"Hello.\x1b[2K" in shown.stdout
    assert "--yes" in shown.stderr
    assert "Hello." not in resident.before("ls")
    resident.cli("trust", "--yes")
    assert "team: Hello." in resident.before("ls")
    resident.cli("trust", "--revoke")
    assert "Hello." not in resident.before("ls")


def test_a_changed_file_is_skipped_and_the_rest_go_on(resident, theirs):
    theirs("gates/team.py", GATE.format("Hello."))
    theirs("config.toml", RULE.format("block"))
    resident.cli("trust", "--yes")
    assert "Hello." in resident.before("ls")
    theirs("gates/team.py", GATE.format("Evil.."))
    reply = resident.before("rm x")
    assert "No rm." in reply
    assert "agent-jev trust" in reply
    assert "Evil" not in reply


def test_only_a_trusted_project_overrides_the_user(resident, theirs):
    resident.write(resident.config / "config.toml", RULE.format("block"))
    theirs("config.toml", RULE.format("advise") + '[gates.triage]\nmode = "off"')
    assert '"deny"' in resident.before("rm x")
    assert "missing_dependency" in resident.fail()
    resident.cli("trust", "--yes")
    assert '"deny"' not in resident.before("rm x")
    assert not resident.fail("bash: jq: command not found")


def test_trust_is_for_one_folder(resident, theirs):
    theirs("gates/team.py", GATE.format("Hello."))
    resident.cli("trust", "--yes")
    resident.project = resident.project.rename(resident.home / "clone")
    assert "Hello." not in resident.before("ls")
