"""Every sample in docs/skills.md is a file that the page names, or commands. They run in the page's order."""

import re
import runpy
import shlex
from pathlib import Path

from agent_jev_hooks.config import load_config

MANUAL = (Path(__file__).parents[2] / "docs/skills.md").read_text("utf-8")


def test_the_samples_work(agent_jev, project, monkeypatch, agent):
    pieces = re.split(r"(?s)```(\w+)\n(.*?)```", MANUAL)
    printed = ""
    for prose, language, sample in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        if language != "sh":
            path = Path(re.findall(r"`([\w./-]+\.\w+)`", prose)[-1])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(sample, "utf-8")
            continue
        for line in sample.splitlines():
            result = agent_jev(*shlex.split(line, comments=True)[1:])
            assert (result.exit_code, "Warning" in result.stderr) == ("# Exits 1" in line, False), result.output
            printed += result.output
    for expected in ('[{"name":"lights"', "\nThe hall is lit.", "delegate the step to electrician", "task        1/1"):
        assert expected in printed
    assert "failed:" not in printed
    assert "confused:" not in printed

    monkeypatch.syspath_prepend(project)
    runpy.run_path("try_it.py")
    agent_jev("trust", "--yes")
    assert not load_config(project).problems
    Path(".agents").rename(agent.project / ".claude")
    agent.configure(Path(".agent-jev/config.toml").read_text())
    assert "`lights`" in agent.prompt("Switch on the lamps in this room").advice
