"""No input makes the gate's work grow faster than the input. Work is counted in lines run, so nothing is timed.

That cannot see inside a pattern, so patterns are held to the stated limits on what they read.
"""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_jev_gates.stop.evidence import Evidence
from agent_jev_hooks import Entry, Step, parse_shell

pytestmark = pytest.mark.gates("stop")

SHELL = [
    "pytest",
    " && ",
    " | ",
    ";",
    "$(",
    ")",
    "'",
    '"',
    " > a.py",
    " sudo ",
    "bash -c ",
    "<<E\n",
    "\n",
    "cd a",
    " x",
]
STEPS = [Step("change", "a.py", role="code"), Step("change", "a", role="removed")] + [
    Step(kind, "x", outcome) for kind in ("test", "lint", "run") for outcome in ("passed", "failed", "running")
]


def lines_run(function, *arguments):
    count = 0

    def trace(_frame, _event, _argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        function(*arguments)
    finally:
        sys.settrace(before)
    return count


def is_linear(function, unit):
    """Eight times the input takes well under the 64 times the work that a quadratic rule would."""
    function(unit * 2)
    return lines_run(function, unit * 200) < 20 * lines_run(function, unit * 25) + 20_000


@settings(max_examples=30)
@given(st.lists(st.sampled_from(SHELL), min_size=1, max_size=5).map("".join))
def test_parsing_is_linear(unit):
    assert is_linear(parse_shell, unit)


@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=4))
def test_weighing_a_turn_is_linear(unit):
    assert is_linear(lambda steps: Evidence([Entry("tool", 0, steps=(step,)) for step in steps]).failure(), unit)


def test_a_stop_in_a_very_long_turn_is_judged_alike(agent):
    agent.run("pytest", "3 passed")
    for number in range(250):
        agent.edit(f"shop/part{number}.py")
    agent.run("mypy .")
    assert not agent.stop("Done. The tests pass.")
    agent.edit("shop/cart.py")
    assert agent.stop("Done.").tags == ["unverified"]


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*SHELL, "tests ", "not ", "测试", "1", "error", "`", " "]), min_size=1, max_size=4))
def test_a_huge_input_is_answered_within_the_gates_budget(agent, pieces):
    """`agent` raises if a gate faults or overruns."""
    text = ("".join(pieces) * 100_000)[:100_000]
    agent.new_session()
    agent.prompt(text)
    agent.edit("shop/cart.py")
    agent.run("pytest | tail", text)
    assert "unverified" not in agent.stop(text).tags
