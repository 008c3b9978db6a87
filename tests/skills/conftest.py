import json
import textwrap

import pytest
from click.testing import CliRunner

from agent_jev_hooks.cli import cli
from agent_jev_hooks.judge.embedded import store

GOOD = "Does one well-defined job for the team. Use it whenever somebody asks for that very job. Not for any other job."
ECHO = 'import json, sys; print(json.dumps({"status": "ok", "data": json.load(sys.stdin)}))'


@pytest.fixture(autouse=True)
def no_local_extra(monkeypatch):
    monkeypatch.setattr(store, "has_libraries", lambda: False)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write_skill(project):
    """With `code`, or with `toml` alone for an echo, the skill is runnable."""

    def write(name, description=GOOD, *, under="lib", front="", toml=None, code=None):
        folder = project / under / name
        folder.mkdir(parents=True, exist_ok=True)
        text = f"---\nname: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}\n{front}---\nSteps.\n"
        (folder / "SKILL.md").write_text(text, "utf-8")
        if toml is not None or code is not None:
            command = 'command = ["{python}", "-S", "run.py"]\n'
            (folder / "skill.toml").write_text(command + textwrap.dedent(toml or ""), "utf-8")
            (folder / "run.py").write_text(code or ECHO, "utf-8")
        return folder

    return write


@pytest.fixture
def agent_jev():
    return lambda *args, input=None: CliRunner().invoke(cli, list(map(str, args)), input, catch_exceptions=False)


@pytest.fixture
def skills(agent_jev):
    """Run a subcommand over the folder `lib`. The result has `.json`."""

    def invoke(*args, dirs=("lib",), input=None):
        result = agent_jev("skills", *args, "--json", *(f"--dir={folder}" for folder in dirs), input=input)
        result.json = json.loads(result.stdout.splitlines()[0]) if result.stdout else None
        return result

    return invoke


@pytest.fixture
def run_plan(skills, project):
    def run(*steps, request="Do it", options=(), dirs=("lib",)):
        plan = {"steps": [{"skill": step} if isinstance(step, str) else step for step in steps]}
        (project / "plan.json").write_text(json.dumps(plan))
        return skills("run", request, "--plan", "plan.json", *options, dirs=dirs).json

    return run
