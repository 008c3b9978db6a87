"""What a gate's author is promised."""

from dataclasses import FrozenInstanceError, dataclass
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import agent_jev_hooks
from agent_jev_hooks import Advise, Ask, Block, gate, hookimpl
from agent_jev_hooks.testing import Agent, GateError


def saying(verdict, on="before_tool", **options):
    return gate(on=on, **{"name": verdict.text.lower()} | options)(lambda: verdict)


@pytest.mark.parametrize("name", agent_jev_hooks.__all__)
def test_every_public_name_loads(name):
    assert getattr(agent_jev_hooks, name)


@given(st.lists(st.sampled_from([Advise, Ask, Block]), min_size=1, max_size=5))
def test_the_strictest_verdict_wins_and_no_message_is_lost(tmp_path, kinds):
    agent = Agent(tmp_path, tmp_path)
    agent.use(*(saying(kind(f"g{number}")) for number, kind in enumerate(kinds)))
    reply = agent.run("ls")
    assert (reply.blocks, reply.asks) == (Block in kinds, Ask in kinds and Block not in kinds)
    assert sorted(reply.tags) == [f"g{number}" for number in range(len(kinds))]


@pytest.mark.hosts
def test_advice_before_a_call_arrives_on_every_host(agent):
    agent.use(saying(Advise("Careful")))
    assert agent.run("ls").advice == "[agent-jev] careful: Careful"


def test_order_decides_whose_advice_comes_first(agent):
    agent.use(saying(Advise("b")), saying(Advise("c"), order=1), saying(Advise("a"), order=-1))
    assert agent.run("ls").tags == ["a", "b", "c"]


@pytest.mark.parametrize(("tools", "hits"), [("shell", 1), ("Bash|Edit", 2), (["edit", "mcp__git*"], 2), ((), 3)])
def test_tools_filter_by_our_name_or_the_hosts(agent, tools, hits):
    agent.use(saying(Advise("hit"), tools=tools))
    assert sum(map(bool, [agent.run("ls"), agent.edit("a.py"), agent.call("mcp__github__merge")])) == hits


def test_a_refusal_after_the_call_is_advice(agent):
    agent.use(saying(Block("late"), on="after_tool"))
    assert agent.run("ls").advice


def test_advice_at_a_stop_goes_to_the_user_alone(agent):
    agent.use(saying(Advise("note"), on="on_stop"))
    reply = agent.stop("Bye.")
    assert "note" in reply.notice
    assert not reply.blocks
    assert not reply.advice


def test_the_same_advice_comes_three_times_a_turn(agent):
    agent.use(saying(Advise("again")))
    assert sum(bool(agent.run("ls")) for _ in range(10)) == 3
    agent.prompt("Go on.")
    assert agent.run("ls")


def test_one_failure_two_hundred_times_draws_little_text(agent):
    replies = [agent.run("python app.py", "ModuleNotFoundError: No module named 'yaml'", 1) for _ in range(200)]
    assert 0 < sum(len(reply.advice) for reply in replies) < 4000


def test_the_cap_on_stop_blocks_outlasts_any_turn(agent):
    agent.use(saying(Block("again"), on="on_stop"))
    agent.prompt("Go.")
    assert [agent.stop("Done.").blocks for _ in range(4)] == [True, True, True, False]
    for number in range(4000):
        agent.edit(f"src/module_{number}.py")
    assert not agent.stop("Done.")


def test_a_shadow_gate_is_recorded_and_never_shown(agent):
    agent.use(saying(Block("no"), guard=True))
    agent.configure('[gates.no]\nmode = "shadow"')
    reply = agent.run("ls")
    assert not reply
    assert [(entry.gate, entry.action, entry.shown) for entry in reply.outcomes[0].said] == [("no", "block", False)]


def test_a_gate_that_is_off_until_config_turns_it_on(agent):
    agent.use(saying(Advise("extra"), mode="off"))
    assert not agent.run("ls").runs
    agent.configure('[gates]\nextra = "on"')
    assert agent.run("ls")


def test_memory_lasts_a_turn_a_session_or_a_project(agent):
    @gate
    def before_tool(memory):
        return Advise(" ".join(str(shelf.add("n")) for shelf in (memory.turn, memory.session, memory.project)))

    agent.use(before_tool)
    agent.run("ls")
    assert agent.run("ls").advice.endswith("2 2 2")
    agent.prompt("Next.")
    assert agent.run("ls").advice.endswith("1 3 3")
    agent.new_session()
    assert agent.run("ls").advice.endswith("1 1 4")


@pytest.mark.hosts
def test_the_ledger_tells_what_changed_and_what_ran(agent):
    seen = []
    agent.use(gate(on="on_stop")(lambda ledger: seen.append((ledger.changed, ledger.commands, ledger.steps[-1]))))
    agent.edit("old.py")
    agent.prompt("Next.")
    agent.edit("src/a.py")
    agent.run("pytest -q", "3 passed in 0.1s")
    agent.stop("Done.")
    assert seen == [(["src/a.py"], ["pytest -q"], agent_jev_hooks.Step("test", "pytest -q", "passed"))]


def test_events_are_frozen(agent):
    agent.use(gate(on="before_tool")(lambda event: setattr(event, "command", "rm")))
    with pytest.raises(GateError, match=FrozenInstanceError.__name__):
        agent.run("ls")


@dataclass
class Limits:
    most: int = 1


@pytest.fixture
def limited(agent):
    agent.use(gate(name="limit", on="before_tool", settings=Limits)(lambda settings: Advise(f"{settings.most}")))
    return agent


def test_settings_come_from_config(limited):
    assert limited.run("ls").advice.endswith("1")
    limited.configure("[gates.limit]\nmost = 5")
    assert limited.run("ls").advice.endswith("5")


@pytest.mark.parametrize(
    ("toml", "problem"),
    [
        ("[gates.limit]\nmots = 5", r"\[gates.limit\]: unknown key `mots`; did you mean `most`"),
        ("[gates.limit]\nmost = 'five'", "`most`: Expected a whole number, got text"),
        ("[gates.limit]\nmode = 'shadw'", "did you mean `shadow`"),
        ("[gates.limti]\nmode = 'off'", "unknown gate `limti`; did you mean `limit`"),
        ("[gate.limit]", "did you mean `gates`"),
        ("[gates.limit]\nmost = ", "config.toml: .*end of document"),
    ],
)
def test_a_mistake_in_config_names_its_place_and_the_nearest_name(limited, toml, problem):
    limited.configure(toml)
    with pytest.raises(GateError, match=problem):
        limited.run("ls")


def test_a_guard_with_bad_settings_asks(agent):
    agent.use(gate(name="limit", on="before_tool", settings=Limits, guard=True)(lambda: None))
    agent.configure("[gates.limit]\nmost = 'five'")
    agent.raise_faults = False
    assert agent.run("ls").asks


def test_plain_pluggy_implementations_run_in_pluggys_order(agent):
    class Plugin:
        @hookimpl
        def before_tool(self, event):
            return Advise(event.command, "second")

        @hookimpl(specname="before_tool", tryfirst=True)
        def early(self):
            return Advise("first", "first")

    agent.use(Plugin())
    assert agent.run("ls").tags == ["first", "second"]


def new_style(event):
    verdicts = yield
    return [verdict for verdict in verdicts if verdict.tag != "a"] + [Advise("added", "w")]


def old_style(event):
    outcome = yield
    outcome.force_result([verdict for verdict in outcome.get_result() if verdict.tag != "a"] + [Advise("added", "w")])


@pytest.mark.parametrize("function", [hookimpl(wrapper=True)(new_style), hookimpl(hookwrapper=True)(old_style)])
def test_a_wrapper_can_drop_and_add_verdicts(agent, function):
    agent.use(saying(Advise("a")), saying(Advise("b")), SimpleNamespace(before_tool=function))
    assert agent.run("ls").tags == ["b", "w"]


@pytest.mark.parametrize("when", ["before", "after", "no list"])
def test_a_faulty_wrapper_leaves_the_verdicts_inside_it(agent, when):
    @hookimpl(wrapper=True)
    def before_tool(event):
        assert when != "before"
        (yield).clear()
        assert when != "after"

    agent.use(saying(Block("no")), before_tool)
    agent.raise_faults = False
    reply = agent.run("ls")
    assert reply.blocks
    assert any(run.fault for run in reply.runs)
