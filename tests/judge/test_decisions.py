import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge_server import FAULTS

from agent_jev_hooks.judge import connect
from agent_jev_hooks.judge.decisions import Action, Decider, Proposal, read_log

REFUND = runpy.run_path(str(Path(__file__).parents[2] / "examples/refund.py"))
TICKET = {"customer": "ada", "message": "A refund, please"}
FORM = {"order": "A17", "amount": 40}


@pytest.fixture
def desk(server):
    return REFUND["desk"](connect())


@pytest.mark.parametrize(
    ("message", "form", "sure", "outcome"),
    [
        ("refund", FORM, 0.9, "allowed"),
        ("refund", FORM, 0.89, "review"),
        ("track", FORM, 0.7, "allowed"),
        ("hello", FORM, 1, "review"),
        ("refund", FORM | {"amount": 41}, 1, "blocked"),
        ("refund", FORM | {"order": "B52"}, 0.5, "blocked"),
        ("refund", FORM | {"amount": "40"}, 1, "blocked"),
        ("refund", FORM | {"amount": float("nan")}, 1, "blocked"),
        ("refund", {"order": "A17"}, 1, "blocked"),
    ],
)
def test_the_model_proposes_and_code_decides(desk, server, message, form, sure, outcome):
    server.behave = lambda exchange: exchange.answer(sure)
    assert desk.decide(TICKET | {"message": message}, form).outcome == outcome


@given(st.floats(), st.sampled_from([False, None, 1, "", "no", ["yes"]]))
def test_no_confidence_overrides_authority(probability, permission):
    decider = Decider({"pay": Action("Pay", threshold=0)}, lambda proposal, state: permission)
    assert decider.check(Proposal("pay", probability=probability)).outcome == "blocked"


def test_unknown_actions_and_parameters_and_broken_checks_block():
    decider = Decider({"pay": Action("Pay")}, lambda proposal, state: state["may"])
    assert decider.check(Proposal("pay"), {"may": True}).allowed
    assert decider.check(Proposal("steal"), {"may": True}).outcome == "blocked"
    assert decider.check(Proposal("pay", {"extra": 1}), {"may": True}).outcome == "blocked"
    assert decider.check(Proposal("pay"), {}).outcome == "blocked"


def test_with_the_judge_down_a_rule_or_a_person_decides(desk, server):
    server.behave = FAULTS["500"]
    unaided = desk.decide(TICKET, FORM)
    assert (unaided.outcome, unaided.source, unaided.proposal) == ("review", "none", None)
    ruled = replace(desk, rule=lambda ticket: Proposal("refund", FORM))
    assert (ruled.decide(TICKET).outcome, ruled.decide(TICKET).source) == ("allowed", "rule")
    assert ruled.decide(TICKET | {"customer": "bo"}).outcome == "blocked"


def test_the_judge_fills_in_closed_parameters(server):
    schema = {"properties": {"size": {"enum": [1, 2, 3]}, "gift": {"type": "boolean"}, "to": {"type": "string"}}}
    actions = {"ship": Action("Send it", parameters=schema), "other": Action("Anything else")}
    decider = Decider(actions, lambda proposal, state: True, judge=connect())
    decision = decider.decide("yes, ship size 2", {"to": "Ada"})
    assert decision.proposal == Proposal("ship", {"size": 2, "gift": True, "to": "Ada"}, 0.95)
    assert len(server.bodies) == 1
    assert decider.decide("ship").proposal.parameters == {"gift": False}, "a size that is not stated is not made up"


def test_a_replay_reuses_the_record_under_todays_policy(desk, server, tmp_path):
    decision = replace(desk, log=tmp_path / "decisions.jsonl").decide(TICKET, FORM)
    [record] = read_log(tmp_path / "decisions.jsonl")
    assert (record["request"]["state"], record["candidates"]) == (TICKET, ["refund", "track", "other"])
    assert (record["response"]["model"], record["outcome"]) == ("jev-latest", "allowed")
    assert desk.replay(record) == decision
    assert replace(desk, authorize=lambda proposal, state: "Closed").replay(record).reason == "Closed"
    assert len(server.bodies) == 1


def test_the_refund_example_runs(server, capsys):
    REFUND["main"]()
    assert "blocked  Please give me a refund" in capsys.readouterr().out
