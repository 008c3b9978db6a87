import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks.judge import (
    Choice,
    ChoiceAnswer,
    InvalidAnswer,
    InvalidRequest,
    Judge,
    Noul,
    NoulAnswer,
    Request,
    Response,
    Score,
    ScoreAnswer,
    parse_question,
)
from agent_jev_hooks.judge.lint import lint
from agent_jev_hooks.judge.parts import named_parts

REQUEST = Request(
    "text",
    {
        "c": Choice("What is it about?", {"bug": None, "other": None}),
        "s": Score("How urgent?", ["low", "medium", "high"]),
        "n": Noul("Is it spam?", true="An advertisement"),
    },
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "bug", "noul", "choice", "score"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["0", "1", "bug", "true"]), inner),
)


def sound_reply():
    answers = {
        "c": ChoiceAnswer.of({"bug": 0.75, "other": 0.25}),
        "s": ScoreAnswer.of([0.1, 0.2, 0.7], REQUEST.questions["s"].levels),
        "n": NoulAnswer(0.07),
    }
    return json.loads(json.dumps(Response("m", answers).to_wire()))


def test_answers_are_typed():
    response = Response.from_wire(sound_reply(), REQUEST)
    assert [(a.value, a.probability) for a in response.answers.values()] == [("bug", 0.75), (2, 0.7), (False, 0.93)]
    assert response.score("s").score == pytest.approx(1.6)
    assert response.choice("c").confidence == 0.5
    with pytest.raises(TypeError):
        response.noul("c")


def test_a_request_survives_the_wire():
    assert Request.from_wire(json.loads(json.dumps(REQUEST.to_wire()))) == REQUEST


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "boolean"}, '"type" must be'),
        ({"instructions": None}, "never sees the key"),
        ({"instructions": "  "}, "instructions is empty"),
        ({"criteria": {}}, "1 to 255 options, not 0"),
        ({"criteria": dict.fromkeys(map(str, range(256)))}, "not 256"),
        ({"criteria": ["a", "b"]}, "must map names"),
        ({"options": {}}, "unknown field 'options'"),
        ({"type": "score", "criteria": ["only"]}, "2 to 10 levels, not 1"),
        ({"type": "score", "criteria": ["level"] * 11}, "not 11"),
        ({"type": "score"}, "must be a list"),
        ({"type": "noul"}, '"true", "false" or both'),
    ],
)
def test_a_bad_question_is_named(change, message):
    with pytest.raises(InvalidRequest, match=message):
        parse_question({"type": "choice", "instructions": "Which?", "criteria": {"a": None}} | change)


@pytest.mark.parametrize("state", [None, 3, "", {}, {"x": float("nan")}, {"x": object()}])
def test_a_bad_state_is_refused(state):
    with pytest.raises(InvalidRequest, match="state"):
        Request(state, REQUEST.questions)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("c", {"choice": "delete"}),
        ("c", {"choice": "other"}),
        ("c", {"probabilities": {"bug": 1.0}}),
        ("c", {"probabilities": {"bug": 0.7, "other": 0.2, "new": 0.1}}),
        ("c", {"probabilities": {"bug": 0.9, "other": 0.3}}),
        ("c", {"probabilities": {"bug": float("nan"), "other": 0.25}}),
        ("s", {"score": 2}),
        ("s", {"probabilities": {"1": 0.1, "2": 0.2, "3": 0.7}}),
        ("n", {"noul": float("nan")}),
        ("n", {"noul": 1.2}),
        ("n", {"noul": True}),
        ("n", {"type": "choice"}),
    ],
)
def test_an_unsound_answer_is_never_a_result(name, change):
    reply = sound_reply()
    reply["answers"][name] |= change
    with pytest.raises(InvalidAnswer, match=f"the answer to '{name}'"):
        Response.from_wire(reply, REQUEST)


def test_every_back_end_is_checked():
    backend = SimpleNamespace(answer=lambda request: Response("m", {"n": NoulAnswer(0.5)}))
    with pytest.raises(InvalidAnswer, match="'c' is missing"):
        Judge(backend).ask(REQUEST.state, REQUEST.questions)


@given(st.sampled_from("csn"), st.sampled_from(["type", "choice", "score", "noul", "probabilities"]), JSON)
def test_any_reply_is_sound_or_an_invalid_answer(name, field, value):
    reply = sound_reply()
    reply["answers"][name][field] = value
    try:
        answer = Response.from_wire(reply, REQUEST).answers[name]
    except InvalidAnswer:
        return
    assert answer.value in REQUEST.questions[name].values
    assert 0 < answer.probability <= 1


@given(st.lists(st.integers(1, 50), min_size=2, max_size=255))
def test_probabilities_rounded_as_the_service_does_are_accepted(weights):
    probabilities = {f"o{i}": round(weight / sum(weights), 2) for i, weight in enumerate(weights)}
    request = Request("text", {"c": Choice("Which?", dict.fromkeys(probabilities))})
    reply = Response("m", {"c": ChoiceAnswer.of(probabilities)})
    assert Response.from_wire(reply.to_wire(), request) == reply


def test_backticks_name_parts_of_the_state():
    state = {"ticket": {"messages": [{"text": "first"}, {"text": "last"}]}, "a.b": 1, "Full Name": "Ada"}
    instructions = "Compare `ticket.messages[1].text`, `a.b` and `full_name`, but not `rm -rf` or `ticket.messages[5]`."
    assert named_parts(state, instructions) == {"ticket.messages[1].text": "last", "a.b": 1, "full_name": "Ada"}


@pytest.mark.parametrize(
    ("question", "warning"),
    [
        (Choice("Which team?", {"sales": None, "billing": "Payments other than refunds"}), "no catch-all"),
        (Choice("Which team?", {"a": None, "team2": None, "other": None}), "what 'a', 'team2' means"),
        (Noul("Is this true of `text`?"), "only in its key"),
        (Noul("?"), "only in its key"),
        (Score("How urgent?", ["1", "2", "3"]), "what its levels mean"),
        (Noul("Is `body` spam?"), "`body`, which is not in the state"),
        (Noul("Does `text` mention `rm -rf`?"), None),
        (Noul("Is this true?", true="It is an advertisement"), None),
        (Choice("Which team?", {"sales": None, "none_of_these": None}), None),
        (Choice("Which team?", {"sales": None, "desk": "Anything else"}), None),
        (Choice("哪个团队？", {"销售": None, "其他": None}), None),
    ],
)
def test_badly_built_questions_are_warned_of(question, warning):
    warnings = list(lint(Request({"text": "hello"}, {"is_spam": question})))
    assert [warning in text for text in warnings] == ([True] if warning else [])


def test_the_import_is_light():
    code = "import sys, agent_jev_hooks.judge.hooks, agent_jev_hooks.judge; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "agent_jev_hooks.judge.hooks" in modules
    assert not {"httpx", "onnxruntime", "jsonschema", "sqlite3", "ssl"} & set(modules)
