import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge_server import JudgeServer

from agent_jev_hooks.judge import NoulAnswer, Response
from agent_jev_hooks.judge.evaluation import Policy, evaluate
from agent_jev_hooks.judge.journal import Result
from agent_jev_hooks.judge.labelled import Case

LABELLED = "Text,Kind\nbug 0.99,bug\nbug 0.92,Bug\nbug 0.85,idea\nbug 0.55,bug\nidea 0.95,idea\nunlabelled 0.9,\n"
EVAL = ("eval", "a.csv", "-q", "q.json")


@pytest.fixture
def labelled(run, server):
    server.behave = lambda exchange: exchange.answer(sure=float(exchange.body["state"]["Text"].split()[1]))
    Path("a.csv").write_text(LABELLED)


def test_the_figures_are_those_worked_out_by_hand(run, server, labelled):
    [result] = json.loads(run(*EVAL, "--price", "2", "--threshold", "idea=0.99", "--json").stdout)
    assert (result["labels"], result["accuracy"], result["review_rate"]) == (5, 0.8, pytest.approx(0.4))
    assert result["calibration_error"] == pytest.approx((0.14 + 0.85 + 0.45) / 5)
    assert (result["input_tokens"], result["cost"]) == (500, 0.001)
    bug, idea = result["actions"]
    assert (bug["labelled"], bug["triggers"], bug["false_triggers"], bug["coverage"]) == (3, 3, 1, 2 / 3)
    assert (idea["threshold"], idea["triggers"]) == (0.99, 0)
    assert bug["suggestion"] == {
        "threshold": 0.92,
        "triggers": 2,
        "coverage": 2 / 3,
        "error_bound": pytest.approx(0.575, abs=1e-3),
    }
    assert all(list(body["state"]) == ["Text"] for body in server.bodies), "the judge must not see the labels"


def test_judges_stand_side_by_side(run, server, labelled):
    with JudgeServer(lambda exchange: exchange.send(400, {})) as broken:
        result = run(*EVAL, "--judge", f"{server.url}#one", "--judge", f"{broken.url}#two")
    assert ["Accuracy", "80.0%", "0.0%"] in [line.split() for line in result.stdout.splitlines()]
    assert result.exit_code == 1


def test_lines_may_bring_their_own_question(run):
    noul = {"type": "noul", "instructions": "Is it spam?"}
    score = {"type": "score", "instructions": "How urgent?", "criteria": ["low", "high"]}
    lines = [
        {"state": "yes", "question": noul, "label": "TRUE"},
        {"state": "no", "question": noul, "label": False},
        {"state": "no", "question": score, "label": 0},
        {"state": "yes", "questions": {"spam": noul, "urgent": score}, "labels": {"spam": False, "urgent": "High"}},
    ]
    [result] = json.loads(run("eval", "-", "--json", input="\n".join(map(json.dumps, lines))).stdout)
    assert (result["labels"], result["accuracy"]) == (5, 0.8)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,kind\nx,bug\ny,bgu\n", [], "item 2: the label 'bgu' is none of bug, idea, other"),
        ("text,class\nx,bug\n", [], "field named 'kind'"),
        (LABELLED, ["--threshold", "bgu=0.9"], "no question has the answer 'bgu'"),
        (LABELLED, ["--threshold", "90"], "not in the range"),
    ],
)
def test_mistakes_are_named_before_anything_is_paid_for(run, server, content, options, message):
    Path("a.csv").write_text(content)
    assert message in run(*EVAL, *options).stderr
    assert not server.bodies


@given(st.lists(st.tuples(st.floats(0.5, 1), st.booleans()), min_size=1), st.sampled_from([0, 0.1, 0.3]))
def test_a_suggested_threshold_meets_the_rate_when_applied(guesses, rate):
    cases = [Case(None, {"q": label}) for _, label in guesses]
    results = [Result(1, Response("m", {"q": NoulAnswer(probability)})) for probability, _ in guesses]
    suggestion = evaluate("j", cases, results, Policy(max_error=rate)).actions[-1].suggestion
    if suggestion:
        applied = evaluate("j", cases, results, Policy(suggestion.threshold)).actions[-1]
        assert applied.triggers == suggestion.triggers
        assert applied.false_triggers / applied.triggers <= min(rate, suggestion.error_bound)
