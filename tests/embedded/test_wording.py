"""The claims that questions become."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks.judge.embedded.claims import Wording


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("Is `text` spam?", "This text is spam."),
        ("Is this text message spam or not?", "This text message is spam."),
        ("Does the writer of `text` ask for a refund?", "The writer of this text asks for a refund."),
        ("Does `text` mention e.g. Paris? Be strict.", "This text mentions e.g. Paris."),
        ("Based on `text`, has the customer paid?", "The customer has paid."),
        ("Apart from the price, is the guest happy?", "Apart from the price, The guest is happy."),
        ("Decide whether the order arrived", "The order arrived."),
        ("The customer is angry.", "The customer is angry."),
        ("`text`是不是广告？", "这段话是广告。"),
        ("请判断用户有没有付款。不要猜。", "用户有付款。"),
        ("用户满意吗", "用户满意。"),
    ],
)
def test_a_yes_or_no_question_becomes_a_statement(question, claim):
    assert Wording(question, ["text"]).statement() == claim


@pytest.mark.parametrize(
    ("question", "low", "high"),
    [
        ("How urgent is `text`?", "This text is not urgent.", "This text is urgent."),
        ("How happy is she with it?", "She is not happy with it.", "She is happy with it."),
        ("How much does he like it?", "It is not true that he likes it.", "He likes it."),
        ("Rate the urgency from 1 to 5", "The urgency is low.", "The urgency is high."),
        ("这张工单有多紧急？", "这张工单不紧急。", "这张工单很紧急。"),
    ],
)
def test_a_scale_gets_its_ends_from_the_question(question, low, high):
    assert Wording(question, ["text"]).poles() == (low, high)


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("What is `text` about?", "This text is about X."),
        ("Which team should take it?", "The team that should take it is X."),
        ("How does the writer feel about the food?", "The writer feels X about the food."),
        ("它属于哪个学科？", "它属于X学科。"),
    ],
)
def test_an_option_is_set_into_the_question(question, claim):
    assert Wording(question, ["text"]).option("X", None).claims == ["X", claim]


WORDS = "how what which is does do much the this it of in 's , ? . rate whether about 是 不 多 哪个 ？ 。 吗 `text`"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join))
def test_any_question_gives_claims(question):
    wording = Wording(question, ["text"])
    assert all([wording.statement(), *wording.poles()])
    assert "X" in wording.option("X", None).claims[1]
