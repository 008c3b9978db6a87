import re
import shlex
import shutil
from pathlib import Path

from agent_jev_hooks.config import load_config
from agent_jev_hooks.paths import config_dir

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/judge.md").read_text("utf-8")


def samples(language):
    found = re.findall(rf"(?s)```{language}\n(.*?)```", MANUAL)
    assert found
    return found


def test_the_commands_run_without_a_warning(run):
    for name, text in zip(
        ["request.json", "questions.json", "labelled.csv"], samples("json") + samples("csv"), strict=True
    ):
        Path(name).write_text(text)
    Path("examples").mkdir()
    shutil.copy(ROOT / "examples/comments.jsonl", "examples")
    for command in samples("sh"):
        result = run(*shlex.split(command)[1:])
        assert (result.exit_code, "Warning" in result.stderr) == (0, False)


def test_the_python_samples_run(run, server):
    for sample in samples("python"):
        exec(sample, {})
    assert len(server.bodies) == 2


def test_the_config_sample_turns_the_judge_on(tmp_path):
    config_dir().mkdir(parents=True)
    (config_dir() / "config.toml").write_text(*samples("toml"))
    assert load_config(tmp_path).judge.hooks
