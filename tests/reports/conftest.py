import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent_jev_hooks import runner
from agent_jev_hooks.cli import cli
from agent_jev_hooks.paths import state_dir
from agent_jev_hooks.state.counts import Counts
from agent_jev_hooks.state.sessions import Sessions


@pytest.fixture
def state():
    return state_dir()


@pytest.fixture
def live(agent, state, monkeypatch):
    """An agent whose ledger and counts are stored, as the worker stores them."""
    answer = runner.Runner.answer

    def answer_and_record(*arguments):
        reply, outcomes = answer(*arguments)
        for outcome in outcomes:
            Counts(state).record(outcome)
        return reply, outcomes

    monkeypatch.setattr(runner.Runner, "answer", answer_and_record)
    agent._sessions = Sessions(state)
    return agent


@pytest.fixture
def jev():
    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture
def report(jev):
    return lambda *arguments: json.loads(jev("report", "--json", *arguments).stdout)


@pytest.fixture
def counts_file(tmp_path):
    """Write a machine's failure_counts.json. Each row is given by how it differs from a plain one."""

    def write(*rows, machine="a", path=None, **fields):
        failures = []
        for row in rows:
            buckets = row.get("counts", [{"count": row.get("count", 1)}])
            place = {"project": "~/shop", "host": "codex", "day": "2026-03-01", "count": 1, "sessions": 1}
            buckets = [place | bucket for bucket in buckets]
            days = sorted(bucket["day"] for bucket in buckets)
            plain = {"fingerprint": row["signature"], "class": "missing_dependency", "tool": "shell"}
            plain |= {name: sum(bucket[name] for bucket in buckets) for name in ("count", "sessions")}
            plain |= {"first_seen": f"{days[0]}T09:00:00Z", "last_seen": f"{days[-1]}T17:00:00Z"}
            failures.append(plain | row | {"counts": buckets})
        path = Path(path or tmp_path / f"{len(list(tmp_path.iterdir()))}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": 1, "machine": machine, "failures": failures, **fields}))
        return path

    return write
