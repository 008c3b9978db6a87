import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agent_jev_hooks.paths import config_dir

ROOT = Path(__file__).parents[2]


def request(state="yes", **more):
    return {"state": state, "questions": {"q": {"type": "noul", "instructions": "Is it spam?"}}, **more}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_request_gives_one_line_in_jevs_format(run, server, encoding):
    Path("r.json").write_text(json.dumps(request("yes 是"), indent=2, ensure_ascii=False), encoding, newline="\r\n")
    [line] = run("ask", "r.json").stdout.splitlines()
    assert json.loads(line) == {
        "model": "jev-latest",
        "answers": {"q": {"type": "noul", "noul": 0.95}},
        "usage": {"input_tokens": 100, "output_tokens": 1},
    }
    assert server.bodies[0]["state"] == "yes 是"


def test_a_bad_line_keeps_its_place(run):
    result = run("ask", "-", input=f"{json.dumps(request())}\n\n{{broken\n{json.dumps(request('no'))}\n")
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert (first["answers"]["q"]["noul"], third["answers"]["q"]["noul"]) == (0.95, 0.05)
    assert "line 3" in second["error"]
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no request"),
        ('{\n"state": "x",\n}', "line 3"),
        ('{"state": "x"}', '"questions"'),
        ('{"state": "x", "questions": {"q": 1, "q": 2}}', "'q' stands twice"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sent(run, server, text, message):
    result = run("ask", "-", input=text)
    assert (result.exit_code, result.stdout, server.bodies) == (1, "", [])
    assert message in result.stderr


def test_the_model_comes_from_flag_request_environment_or_config(run, server, monkeypatch):
    config_dir().mkdir(parents=True)
    (config_dir() / "config.toml").write_text('[judge]\nmodel = "config"\n')
    run("ask", "-", input=json.dumps(request()))
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "environment")
    run("ask", "-", input=json.dumps(request()))
    run("ask", "-", input=json.dumps(request(model="request")))
    run("ask", "-", "--model", "flag", input=json.dumps(request(model="request")))
    assert [body["model"] for body in server.bodies] == ["config", "environment", "request", "flag"]


def launch(script, *arguments):
    """With no site packages, as any Python would."""
    return subprocess.run([sys.executable, "-I", "-S", script, *arguments], capture_output=True, text=True)


def test_the_skills_samples_run_without_a_warning(run, home):
    skill = shutil.copytree(ROOT / "skills/agent-jev", home / ".agents/skills/agent-jev")
    (skill / "python.txt").write_text(f"{sys.executable}\n", "utf-8")
    manual = (skill / "SKILL.md").read_text("utf-8")
    for name, sample in zip(
        ["questions.json", "request.json"], re.findall(r"(?s)```json\n(.*?)```", manual), strict=True
    ):
        Path(name).write_text(sample)
    shutil.copy(ROOT / "examples/comments.jsonl", ".")
    commands = [shlex.split(line)[1:] for line in re.findall(r"```sh\n(.*)", manual)]
    batch, single = (launch(Path(script).expanduser(), *arguments) for script, *arguments in commands)
    assert len(batch.stdout.splitlines()) == 51
    assert len(batch.stdout) < Path("comments.jsonl").stat().st_size / 10
    assert "billing" in json.loads(single.stdout)["answers"]
    assert "Warning" not in batch.stderr + single.stderr


def test_the_launcher_says_when_the_package_is_gone(tmp_path, monkeypatch):
    script = shutil.copy(ROOT / "skills/agent-jev/jev.py", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = launch(script, "request.json")
    assert result.returncode == 1
    assert "Run its installer again" in result.stderr


def test_the_triage_example_prints_a_tenth_of_what_it_read(server):
    result = subprocess.run([sys.executable, ROOT / "examples/comment_triage.py"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert [len(body["questions"]) for body in server.bodies] == [3] * 50
    assert len(set(re.findall(r"c\d\d", result.stdout))) == 50
    assert len(result.stdout) < sum(len(body["state"]["text"]) for body in server.bodies) / 10
