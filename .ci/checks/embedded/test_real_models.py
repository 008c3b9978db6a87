"""Clear cases only, so that another processor's arithmetic cannot flip one."""

import os
import runpy
from pathlib import Path

import pytest

from agent_jev_hooks.judge import Choice, Noul, Score, connect

EXAMPLES = Path(__file__).parents[3] / "examples"
JUDGE = connect("embedded", warn=None)
ENGLISH = ("How urgent is this?", "How angry is the writer?", ["low", "medium", "high"])
CHINESE = ("这条消息有多紧急？", "用户有多生气？", ["低", "中", "高"])


@pytest.mark.parametrize(
    ("text", "scale", "more_urgent"),
    [
        ("Production is down and we need a fix within the hour, please. Thank you so much!", ENGLISH, True),
        ("You people are idiots, I'm furious about that ugly logo. No rush, fix it whenever.", ENGLISH, False),
        ("你们太差劲了，这个图标丑死了，气死我了！不着急，有空再改。", CHINESE, False),
    ],
)
def test_urgency_and_anger_are_judged_apart(text, scale, more_urgent):
    *questions, levels = scale
    urgency, anger = JUDGE.ask(text, {question: Score(question, levels) for question in questions}).answers.values()
    assert (urgency.score - anger.score if more_urgent else anger.score - urgency.score) > 0.4


def test_labels_answer_the_question_asked():
    questions = {verb: Choice(f"Who {verb} the money?", {"Alice": None, "Bob": None}) for verb in ("sent", "received")}
    answers = JUDGE.ask("Alice sent Bob fifty dollars.", questions).answers
    assert [answer.value for answer in answers.values()] == ["Alice", "Bob"]


def test_a_path_picks_its_part():
    state = {"first": "I love it.", "second": "I hate it."}
    answers = JUDGE.ask(state, {part: Noul(f"Is `{part}` positive?") for part in state}).answers
    assert [answer.value for answer in answers.values()] == [True, False]


@pytest.fixture
def run_example(monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith("TYPESAFE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("agent_jev_hooks.judge.keys.find_key", lambda *_: None)

    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_triage_example_prints_under_a_tenth_of_what_it_read(run_example):
    printed = run_example("comment_triage.py")
    groups = {name: ids.split() for name, _, ids in (line.partition(":") for line in printed.splitlines())}
    assert "failed" not in printed
    assert "c02" in groups["request"]
    assert "c03" in groups["praise"]
    assert len(printed.encode()) * 10 < (EXAMPLES / "comments.jsonl").stat().st_size


def test_the_refund_example_allows_and_blocks(run_example):
    outcomes = [line.split()[0] for line in run_example("refund.py").splitlines()[::2]]
    assert outcomes[1:4] == ["allowed", "blocked", "blocked"]
