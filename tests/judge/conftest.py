import json

import pytest
from click.testing import CliRunner
from judge_server import JudgeServer

from agent_jev_hooks.cli import cli
from agent_jev_hooks.judge import remote

KIND = {
    "type": "choice",
    "instructions": "What is `text` about?",
    "criteria": {"bug": "A fault", "idea": "A wish", "other": None},
}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(remote, "FIRST_BACKOFF", 0.001)
    with JudgeServer() as server:
        monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
        yield server


@pytest.fixture
def run(server, tmp_path, monkeypatch):
    """Runs a command in an empty folder that holds `q.json`, with the loopback server as its judge."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.json").write_text(json.dumps({"kind": KIND}))
    return lambda *arguments, input=None: CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)
