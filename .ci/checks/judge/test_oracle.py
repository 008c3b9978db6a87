"""Our requests and parsed answers against the official SDK's, on the jevcompat mock and on recorded bodies."""

import json
import os
from pathlib import Path

import pytest
import typesafe_sdk as sdk
from jevcompat.mock import FAULTS, MockConfig, Running
from judge_server import JudgeServer

from agent_jev_hooks.judge import Choice, InvalidAnswer, Judge, JudgeError, Misconfigured, Noul, Refused, Request, Score
from agent_jev_hooks.judge.remote import RemoteBackend

SHARED = Path(os.environ["SHARED"]) / "judge"
KEY = "test"
STATES = ["Charged twice!", {"ticket": {"text": "Café 收费两次 🙂", "paid": 2.5, "vip": None}}, ["Hello", {"n": 1}]]
OPTIONS = {"Billing": "Money", "café": None, "其他": {"examples": ["anything"]}}
MANY = dict.fromkeys(f"option {number}" for number in range(255))
LEVELS = [f"level {number}" for number in range(10)]
OURS = {
    "team": Choice("Which team?", OPTIONS),
    "one of 255": Choice({"task": "Pick"}, MANY),
    "urgency": Score("How urgent?", ["low", {"means": "high"}]),
    "ten": Score(["How long?"], LEVELS),
    "plain": Noul("Is it spam?"),
    "one-sided": Noul("Is it spam?", true="An advertisement"),
    "two-sided": Noul("Is it spam?", "An advertisement", "A message"),
}
THEIRS = {
    "team": sdk.Choice(instructions="Which team?", criteria=OPTIONS),
    "one of 255": sdk.Choice(instructions={"task": "Pick"}, criteria=MANY),
    "urgency": sdk.Score(instructions="How urgent?", criteria=["low", {"means": "high"}]),
    "ten": sdk.Score(instructions=["How long?"], criteria=LEVELS),
    "plain": sdk.Noul(instructions="Is it spam?"),
    "one-sided": sdk.Noul(instructions="Is it spam?", criteria={"true": "An advertisement"}),
    "two-sided": sdk.Noul(instructions="Is it spam?", criteria={"true": "An advertisement", "false": "A message"}),
}
UNSOUND = (
    "xssi-200 first-question-only nfd-keys boolean-type noul-range choice-no-confidence choice-key-case choice-sum "
    "choice-second score-keys-1-based score-sum score-argmax confidence-over"
)
HARMLESS = "plain-content-type no-usage float-usage extra-answer nan unprefixed-extra score-no-legend legend-1-based"


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def ours(url, state, questions, key=KEY, model=None):
    return Judge(RemoteBackend(url, model, key, breaker=False)).ask(state, questions)


def theirs(url, state, questions):
    with sdk.TypeSafeClient(api_key=KEY, base_url=url, model="jev-latest", compression=False) as client:
        return client.system_one(state=state, questions=questions)


def assert_same(our_response, their_response):
    assert our_response.to_wire() == their_response.model_dump(mode="json", include={"model", "answers", "usage"})


@pytest.fixture(scope="module")
def mock():
    with Running(MockConfig(key=KEY)) as running:
        yield running.url


@pytest.mark.parametrize("state", STATES)
def test_requests_are_the_same(state):
    with JudgeServer(lambda exchange: exchange.send(400, {})) as server:
        with pytest.raises(Refused):
            ours(server.url, state, OURS)
        with pytest.raises(sdk.TypeSafeBadRequestError):
            theirs(server.url, state, THEIRS)
    assert server.bodies[0] == server.bodies[1]
    assert server.paths[0] == server.paths[1]
    for header in ("Authorization", "Content-Type", "Accept"):
        assert server.headers[0][header] == server.headers[1][header]


@pytest.mark.parametrize("state", STATES)
def test_answers_from_the_mock_are_the_same(mock, state):
    assert_same(ours(mock, state, OURS), theirs(mock, state, THEIRS))


@pytest.mark.parametrize("task", sorted(SHARED.glob("bench/*.jsonl")), ids=lambda path: path.stem)
def test_answers_to_real_questions_are_the_same(mock, task):
    for case in map(json.loads, task.read_text("utf-8").splitlines()[:3]):
        questions = {"q": case["question"]}
        request = Request.from_wire({"state": case["state"], "questions": questions})
        assert_same(ours(mock, request.state, request.questions), theirs(mock, case["state"], questions))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"key": "wrong"}, "key is wrong"), ({"key": None}, "none is set"), ({"model": "nope"}, "not know the model")],
)
def test_the_mocks_refusals_are_explained(mock, options, cause):
    with pytest.raises(Misconfigured, match=cause):
        ours(mock, "text", OURS, **options)


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_the_mock_gives_a_sound_answer_or_an_error(fault):
    with Running(MockConfig(faults={fault})) as broken:
        try:
            outcome = ours(broken.url, STATES[1], OURS).answers.keys()
        except JudgeError as error:
            outcome = error
    assert isinstance(outcome, InvalidAnswer) == (fault in UNSOUND.split())
    assert outcome == OURS.keys() or (isinstance(outcome, JudgeError) and fault not in HARMLESS.split())


def replaying(name):
    recorded = json.loads((SHARED / "recorded" / f"{name}.json").read_bytes())
    return recorded, JudgeServer(lambda exchange: exchange.send(recorded["status"], recorded["response"]))


@pytest.mark.parametrize("name", ["200-choice-and-noul", "200-score"])
def test_recorded_answers_are_the_same(name):
    recorded, server = replaying(name)
    sent = recorded["request"]
    request = Request.from_wire(sent)
    with server:
        response = ours(server.url, request.state, request.questions, model=sent["model"])
        assert_same(response, theirs(server.url, sent["state"], sent["questions"]))
    assert server.bodies[0] == sent
    assert response.to_wire() == recorded["response"]


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("400-no-options", Refused, "rejected"),
        ("400-too-long", Refused, "too long"),
        ("400-unknown-model", Misconfigured, "not know the model"),
        ("401-wrong-key", Misconfigured, "key is wrong"),
        ("403-missing-key", Misconfigured, "agent-jev key"),
        ("422-no-criteria", Refused, "rejected"),
        ("422-no-questions", Refused, "rejected"),
    ],
)
def test_recorded_errors_say_what_the_sdk_says_and_the_cause(name, kind, cause):
    _, server = replaying(name)
    with server:
        with pytest.raises(kind, match=cause) as our_error:
            ours(server.url, "text", OURS)
        with pytest.raises(sdk.TypeSafeAPIError) as their_error:
            theirs(server.url, "text", THEIRS)
    status, message = str(their_error.value).split(": ", 1)[1].split(" ", 1)
    assert f"HTTP {status}" in str(our_error.value)
    assert message in str(our_error.value) or json.loads(message)["detail"]["error_type"] in str(our_error.value)
    assert len(server.bodies) == 2, "neither retries"
