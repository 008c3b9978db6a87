import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from triage.calls import failed

from agent_jev_gates import triage
from agent_jev_hooks import Diagnosis, Entry, Judge, JudgeError, Ledger
from agent_jev_hooks.judge.answers import ChoiceAnswer, Response

pytestmark = pytest.mark.gates("triage", "repeat")

MISSING = "ModuleNotFoundError: No module named 'yaml'"
RED = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed in 0.02s"
OTHER_RED = RED.replace("test_total", "test_tax")


def warned(*replies):
    return ["repeat" in reply.tags for reply in replies]


def fail(agent, times=1, command="pytest", output=RED):
    return [agent.run(command, output, 1) for _ in range(times)]


def test_advice_comes_once_and_the_warning_from_the_third_failure(agent):
    replies = fail(agent, 4, "python app.py", MISSING)
    assert [reply.tags for reply in replies] == [["missing_dependency"], [], ["repeat"], ["repeat"]]
    assert "`yaml` is not installed" in replies[0].advice


def test_a_long_loop_draws_few_and_short_messages(agent):
    said = [reply.advice for reply in fail(agent, 200) if reply]
    assert len(said) <= 8
    assert max(map(len, said)) <= 300


def test_one_piece_of_advice_is_not_given_for_every_new_failure(agent):
    replies = [agent.run("pytest", RED.replace("total", name), 1) for name in "abcd"]
    assert list(map(bool, replies)) == [True, True, False, False]
    assert agent.run("python app.py", MISSING, 1).tags == ["missing_dependency"]


def test_a_compaction_starts_afresh(agent):
    fail(agent, 2)
    agent.start("compact")
    assert fail(agent)[0].tags == ["test_failure"]


def test_a_subagent_has_its_own_context(agent):
    fail(agent, 2)
    with agent.subagent():
        assert fail(agent)[0].tags == ["test_failure"]
    assert fail(agent)[0].tags == ["repeat"]


@pytest.mark.parametrize(("command", "output"), [("rg TODO", ""), ("make", "Sibling tool call errored")])
def test_answers_and_cancelled_calls_are_met_with_silence(agent, command, output):
    assert not any(fail(agent, 5, command, output))


@pytest.mark.parametrize("command", ["pytest", "pytest -x tests"])
def test_a_success_ends_the_run(agent, command):
    fail(agent, 2)
    agent.run(command, "3 passed in 0.1s")
    assert warned(*fail(agent, 3)) == [False, False, True]


@pytest.mark.parametrize(("command", "output"), [("ls", "cart.py"), ("pytest | tail -5", RED)])
def test_other_work_and_a_hidden_failure_do_not(agent, command, output):
    fail(agent, 2)
    agent.run(command, output)
    assert warned(*fail(agent)) == [True]


def test_the_user_may_ask_for_another_try(agent):
    fail(agent, 2)
    agent.prompt("I have fixed the database. Try again.")
    assert warned(*fail(agent)) == [False]


def test_debugging_is_left_alone_until_the_fifth_failure(agent):
    replies = []
    for _ in range(5):
        agent.edit("cart.py")
        replies += fail(agent)
    assert warned(*replies) == [False] * 4 + [True]
    assert "edits are not reaching it" in replies[-1].advice


def test_fixes_that_undo_each_other_are_caught(agent):
    replies = []
    for output in (RED, OTHER_RED) * 2:
        agent.edit("cart.py")
        replies += fail(agent, output=output)
    assert warned(*replies) == [False] * 3 + [True]
    assert "undoes the other" in replies[-1].advice


@pytest.mark.parametrize("edits", [False, True])
def test_two_failing_calls_in_turn_are_a_loop_only_without_edits(agent, edits):
    for _ in range(2):
        if edits:
            agent.edit("cart.py")
        fail(agent, command="python app.py", output=MISSING)
        [reply] = fail(agent)
    assert ("back and forth" in reply.advice) != edits


@pytest.mark.parametrize(
    ("command", "output", "step"),
    [
        ("curl -f example.com", "curl: (22) The requested URL returned error: 503", "Back off"),
        ("sleep 5 && ./ready", "not ready", "Back off"),
        ("sleep 5 && ./deploy", "deploy: Permission denied", "tell the user"),
        ("./ready", "not ready", "change the approach"),
    ],
)
def test_the_warning_fits_the_failure(agent, command, output, step):
    assert step in fail(agent, 3, command, output)[-1].advice


def test_the_manual_s_rule_works_as_written(agent):
    manual = (Path(__file__).parents[2] / "docs/triage.md").read_text(encoding="utf-8")
    [sample] = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    agent.configure(sample)
    reply = agent.run("pytest", tomllib.loads(sample)["triage"][0]["example"], 1)
    assert reply.advice in manual
    assert reply.tags == ["state_conflict"]


class Backend:
    name, concurrency = "fake", 1

    def __init__(self, choice, probability):
        self.choice, self.probability, self.states = choice, probability, []

    def answer(self, request):
        self.states.append(request.state)
        if not self.choice:
            raise JudgeError("down")
        options = request.questions["cause"].options
        rest = (1 - self.probability) / (len(options) - 1)
        odds = {name: self.probability if name == self.choice else rest for name in options}
        return Response(model="fake", answers={"cause": ChoiceAnswer.of(odds)})


def judged(backend, diagnosis):
    event = failed("the oven is cold, token=abc123", diagnosis=diagnosis)
    return triage.on_tool_failure(event, Ledger([Entry("tool", 0)]), Judge(backend))


@pytest.mark.parametrize(
    ("choice", "probability", "tag"),
    [("transient", 0.95, "transient"), ("transient", 0.7, None), ("other", 0.99, None), (None, 0, None)],
)
def test_the_judge_is_heard_only_when_it_is_sure(choice, probability, tag):
    backend = Backend(choice, probability)
    advice = judged(backend, Diagnosis())
    assert (advice and advice.tag) == tag
    assert backend.states[0]["output"] == "the oven is cold, token=[redacted]"


def test_the_judge_is_not_asked_what_the_rules_know():
    backend = Backend("transient", 0.99)
    assert judged(backend, Diagnosis("timeout", advice="Allow longer.")).tag == "timeout"
    assert not backend.states


def test_the_gates_load_no_judge_until_one_is_on():
    code = "import sys, agent_jev_gates.triage, agent_jev_gates.repeat; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "agent_jev_gates.triage" in loaded
    assert "agent_jev_hooks.judge" not in loaded
