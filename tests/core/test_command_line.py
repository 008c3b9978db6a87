"""The conventions that every command keeps."""

import pytest

from agent_jev_hooks.cli import SECTIONS


@pytest.mark.parametrize("name", [name for section in SECTIONS.values() for name in section])
def test_help_loads_no_heavy_library(resident, name):
    resident.env["PYTHONPROFILEIMPORTTIME"] = "1"
    shown = resident.cli(name, "--help")
    assert f"Usage: agent-jev {name}" in shown.stdout
    loaded = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"rich", "httpx", "jinja2", "jsonschema", "numpy", "filelock"}


def test_a_mistyped_command_gets_the_nearest(resident):
    assert "did you mean `report`" in resident.cli("reprot", code=2).stderr


def test_the_shell_completes_commands(resident):
    resident.env |= {"_AGENT_JEV_COMPLETE": "bash_complete", "COMP_WORDS": "agent-jev gates li", "COMP_CWORD": "2"}
    assert resident.cli().stdout.split() == ["plain,list"]
