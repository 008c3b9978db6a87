"""What the embedded judge reads and refuses. Random weights are never right, but any change of input moves them."""

import json

import pytest
from click.testing import CliRunner

from agent_jev_hooks.cli import cli
from agent_jev_hooks.judge import Choice, Misconfigured, Noul, Refused, Score, connect

LEVELS = ["low", "medium", "high"]
SENTENCES = ["The writer is calm", "The writer is upset"]


@pytest.fixture(params=[["entailment", "not_entailment"], ["contradiction", "neutral", "ENTAILMENT"]], ids=len)
def models(request, write_model, embedder_folder, tmp_path):
    return f"{write_model(tmp_path / 'nli', request.param)},{embedder_folder}"


@pytest.fixture
def judge(models):
    return connect("embedded", models, warn=None)


def test_with_no_key_ask_answers_every_type(models):
    questions = {
        "many": Choice("Which is it?", {f"kind {n}": None for n in range(254)} | {"other": None}),
        "one": Choice("Which is it?", {"other": "Anything else"}),
        "sides": Choice("Is it spam?", {"No": None, "Yes": "An advert"}),
        "score": Score("How good is it?", ["1: poor", {"label": "fair"}, "The best there is"]),
        "noul": Noul({"question": "Is it spam?"}, false="A letter"),
    }
    request = {"state": ["hello", 3], "questions": {name: question.to_wire() for name, question in questions.items()}}
    result = CliRunner().invoke(cli, ["ask", "-", "--model", models], input=json.dumps(request), catch_exceptions=False)
    response = json.loads(result.stdout)
    assert (result.exit_code, response["model"], list(response["answers"])) == (0, models, list(questions))


def test_only_the_named_part_is_read(judge):
    def answer(text, other):
        return judge.ask({"ticket": {"text": text}, "other": other}, {"q": Noul("Is `ticket.text` spam?")}).answers

    assert answer("win cash", "a") == answer("win cash", "b " * 5000) != answer("see you", "a")


@pytest.mark.parametrize(
    ("state", "cause"),
    [({"ticket": {"body": "hi"}}, "no `ticket.text`"), ({"ticket": {"text": " "}}, "nothing to read")],
)
def test_a_missing_or_empty_part_is_refused(judge, state, cause):
    with pytest.raises(Refused, match=f"question 'q': .*{cause}"):
        judge.ask(state, {"q": Noul("Is `ticket.text` spam?")})


@pytest.mark.parametrize(
    "instructions",
    [
        ("How urgent is it?", "How angry is it?"),
        ("What is the urgency?", "What is the anger?"),
        ("Urgency", "Anger"),
        ("As to food, how good is it?", "As to service, how good is it?"),
        ("这张工单有多紧急？", "这张工单有多生气？"),
    ],
)
def test_questions_that_share_their_options_are_judged_apart(judge, instructions):
    for build in (
        lambda text: Score(text, LEVELS),
        lambda text: Score(text, SENTENCES),
        lambda text: Score(text, ["poor", "fine"]),
        lambda text: Choice(text, dict.fromkeys(LEVELS)),
        lambda text: Choice(text, dict.fromkeys(["red", "blue"])),
        lambda text: Choice(text, dict(zip("ab", SENTENCES, strict=True))),
    ):
        first, second = (judge.ask("help", {"q": build(text)}).answers for text in instructions)
        assert first != second, build("?")


def test_questions_that_differ_only_where_it_does_not_read_are_refused(judge):
    food, service = (Score(f"Think of the {aspect}. How good is it?", LEVELS) for aspect in ("food", "service"))
    with pytest.raises(Refused, match="'food' and 'service' differ only outside"):
        judge.ask("fine", {"food": food, "service": service})
    assert judge.ask("fine", {"food": food}).notes == ("question 'food' was cut to its sentence 'How good is it?'",)


def test_the_order_of_options_does_not_matter(judge):
    for names in (LEVELS, ["red", "blue", "green", "other"], ["yes", "no"]):
        questions = {str(step): Choice("How is it?", dict.fromkeys(names[::step])) for step in (1, -1)}
        forward, backward = judge.ask("help", questions).answers.values()
        assert forward.probabilities == backward.probabilities


def test_a_long_text_is_read_at_both_ends_and_said_to_be_cut(judge):
    def ask(middle, end):
        return judge.ask({"text": f"{'word ' * 500}{middle}{' word' * 100_000} {end}"}, {"q": Noul("Is `text` spam?")})

    assert ask("a", "yes") == ask("b", "yes") != ask("a", "no!")
    assert ask("a", "yes").notes[0].startswith("`text` was cut")
    assert judge.ask("short", {"q": Noul("Is it spam?")}).notes == ()


def test_a_question_too_long_to_read_is_refused(judge):
    with pytest.raises(Refused, match="no room"):
        judge.ask("short", {"q": Noul(f"Is it {'very ' * 600}long?")})


def test_an_entailment_model_can_judge_alone(nli_folder):
    response = connect("embedded", str(nli_folder)).ask("hi", {"q": Choice("Why?", {"red": None, "other": None})})
    assert response.model == str(nli_folder)


def test_models_in_the_wrong_role_are_explained(nli_folder, embedder_folder):
    for models, cause in {
        f"{embedder_folder}": "not an NLI model",
        f"{nli_folder},{nli_folder}": "not a sentence embedder",
        "a,b,c": "NLI,EMBEDDER",
    }.items():
        with pytest.raises(Misconfigured, match=cause):
            connect("embedded", models).ask("hi", {"q": Noul("Is it spam?")})


def test_a_changed_folder_does_not_reuse_saved_answers(nli_folder, write_model):
    before = connect("embedded", str(nli_folder)).backend.name
    write_model(nli_folder, ["entailment", "not_entailment"])
    assert connect("embedded", str(nli_folder)).backend.name != before


@pytest.mark.parametrize(("text", "model"), [("It is late", "deberta-v3-base"), ("包裹还没到", "mDeBERTa")])
def test_the_script_of_a_text_picks_the_models(write_model, text, model, monkeypatch):
    def fetch(release):
        raise Misconfigured(release.repo)

    monkeypatch.setattr("agent_jev_hooks.judge.embedded.hub.fetch", fetch)
    with pytest.raises(Misconfigured, match=model):
        connect().ask(text, {"q": Noul("Is it a complaint?")})
