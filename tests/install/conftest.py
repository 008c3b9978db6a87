import shutil
import sys

import pytest
from click.testing import CliRunner

from agent_jev_hooks.cli import cli
from agent_jev_hooks.client import control


@pytest.fixture(autouse=True)
def project(home, tmp_path, monkeypatch):
    """A project to work in, on a machine where no host's program is on PATH."""
    (tmp_path / "project/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    (tmp_path / "bin").mkdir()
    for name in ("sh", "bash", "zsh", "pwsh", "nohup", "dirname", "sleep", "mkdir"):
        if found := shutil.which(name):
            (tmp_path / "bin" / name).symlink_to(found)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    yield tmp_path / "project"
    control.stop_all()


@pytest.fixture
def on_path(tmp_path):
    """Put `agent-jev` on PATH."""
    program = tmp_path / "bin/agent-jev"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m agent_jev_hooks "$@"\n')
    program.chmod(0o755)


@pytest.fixture
def run():
    def run(command, status=0):
        result = CliRunner().invoke(cli, command.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
