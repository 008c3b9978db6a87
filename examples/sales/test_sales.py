import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from agent_jev_hooks.cli import cli

HERE = Path(__file__).parent
SESSION = re.findall(r"^\$ agent-jev (.*)\n((?:[^$`].*\n)*)", (HERE / "README.md").read_text("utf-8"), re.MULTILINE)
ANALYST = "--dir skills --agents agents.toml"


@pytest.fixture(autouse=True)
def scratch_copy(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(shutil.copytree(HERE, tmp_path / "sales"))


def agent_jev(line):
    return CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)


def run(options):
    result = agent_jev(f"skills run 'Compare July and August' {ANALYST} --json {options}")
    return result.exit_code, json.loads(result.stdout)


def edit_plan(old, new):
    Path("plan.json").write_text(Path("plan.json").read_text().replace(old, new))


@pytest.mark.parametrize(("line", "output"), SESSION, ids=["plan", "planner", "eval"])
def test_the_readme_shows_what_happens(line, output):
    result = agent_jev(line)
    assert (result.exit_code, result.stdout) == (0, output)


def test_the_skills_lint_clean():
    assert agent_jev("skills lint --dir skills --strict --no-models").exit_code == 0


def test_a_looping_planner_is_stopped_with_its_results():
    step = {"skill": "monthly-sales", "parameters": {"month": "2026-07"}}
    Path("loop.py").write_text(f"plan = lambda progress: {{'steps': [{step}], 'done': False}}")
    code, outcome = run("--planner loop.py:plan")
    assert (code, outcome["status"]) == (1, "limit")
    assert "3 calls of monthly-sales" in outcome["reply"]
    assert [call["result"]["data"]["total"] for call in outcome["calls"]] == [10_000] * 3


def test_the_analyst_cannot_write_the_conclusion_itself():
    edit_plan('"agent": "writer", ', "")
    code, outcome = run("--plan plan.json")
    assert (code, outcome["status"]) == (1, "forbidden")
    assert outcome["reply"] == "analyst may not call write-conclusion; delegate the step to writer"
    assert outcome["calls"][2]["result"]["data"]["change"] == 1500


def test_a_bad_month_is_named():
    edit_plan("2026-08", "August")
    code, outcome = run("--plan plan.json")
    assert (code, outcome["status"]) == (1, "invalid")
    assert "month: 'August' does not match" in outcome["reply"]


def test_an_overlapping_skill_fails_the_regression():
    evaluate = f"skills eval cases.jsonl {ANALYST} --no-models"
    assert agent_jev(f"{evaluate} --save baseline.json").exit_code == 0
    assert agent_jev(f"{evaluate} --baseline baseline.json").exit_code == 0
    Path("skills/sales-report").mkdir()
    Path("skills/sales-report/SKILL.md").write_text(
        "---\nname: sales-report\ndescription: Reports a month's sales revenue for each product.\n---\n"
    )
    result = agent_jev(f"{evaluate} --baseline baseline.json")
    assert result.exit_code == 1
    assert "confused: monthly-sales -> sales-report" in result.stdout
