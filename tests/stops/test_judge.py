"""The judge reads the final messages that the rules could not, and no others."""

import json

import pytest
from judge_server import FAULTS, JudgeServer

pytestmark = pytest.mark.gates("stop")

# The server picks the option that the message names.
UNREAD = "Готово, всё работает: finished"


@pytest.fixture
def server(agent):
    with JudgeServer() as server:
        agent.configure(f'[judge]\nurl = "{server.url}"\nhooks = true')
        agent.edit("shop/cart.py")
        yield server


def test_with_no_judge_an_unread_message_may_stop(agent):
    agent.edit("shop/cart.py")
    assert not agent.stop(UNREAD)


@pytest.mark.parametrize(
    ("message", "tags"),
    [
        (UNREAD, ["unverified"]),
        ("Тесты я не запускал: admits", []),
        ("Finished. I haven't seen a reason to keep the flag.", ["unverified"]),
    ],
)
def test_the_judge_decides_a_doubtful_message(agent, server, message, tags):
    assert agent.stop(message).tags == tags
    assert len(server.bodies) == 1


def test_an_unsure_judge_blocks_nothing(agent, server):
    server.behave = lambda exchange: exchange.answer(sure=0.7)
    assert not agent.stop(UNREAD)


def test_the_judge_is_not_asked_what_the_rules_know(agent, server):
    assert agent.stop("Done.").blocks
    assert not agent.stop("Finished, but I did not run the tests.")
    agent.run("pytest", "3 passed")
    assert not agent.stop(UNREAD)
    assert not server.bodies


@pytest.mark.parametrize("fault", ["500", "html", "nonsense"])
def test_a_broken_judge_leaves_the_rules_answer(agent, server, fault):
    server.behave = FAULTS[fault]
    assert not agent.stop(UNREAD)
    assert server.bodies


def test_the_judge_gets_a_redacted_excerpt(agent, server):
    token = "ghp_" + "a1B2" * 9
    agent.stop(f"{UNREAD} {token} {'слово ' * 50_000}")
    sent = json.dumps(server.bodies[0]["state"], ensure_ascii=False)
    assert token not in sent
    assert len(sent) < 5_000
