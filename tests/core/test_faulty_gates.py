"""One gate's fault costs that gate alone. Only a guard's is heard."""

import json

import pytest

BACKTRACKS = "re.match('(a+)+$', 'a' * 64 + 'b')"


def permission(reply):
    return json.loads(reply)["hookSpecificOutput"]["permissionDecision"] if reply else None


@pytest.mark.parametrize("fault", ["1 / 0", "sys.exit(2)", "return 42", "return Advise(None)", "time.sleep(60)"])
def test_the_others_still_answer_and_the_fault_is_logged(wired, fault):
    wired.add_gate(f"@gate(order=-1, budget=0.3)\ndef on_tool_failure(event): {fault}")
    assert "missing_dependency" in wired.fail()
    assert '"source": "custom"' in wired.faults()


def test_what_a_gate_prints_never_reaches_the_host(wired):
    wired.add_gate("print('noise')\n@gate\ndef on_tool_failure(event): os.write(1, b'noise'); os.write(2, b'noise')")
    assert "noise" not in wired.fail()


@pytest.mark.parametrize("source", ["def broken(:", "import no_such_module", "sys.exit(2)", "time.sleep(60)"])
def test_a_file_that_does_not_load_is_left_out(wired, source):
    wired.add_gate(source)
    assert "missing_dependency" in wired.fail()


def test_slow_gates_do_not_use_up_the_time_of_the_next(resident):
    for name in "abc":
        resident.add_gate("@gate(order=-1)\ndef on_tool_failure(event): time.sleep(60)", name)
    resident.add_gate("@gate\ndef on_tool_failure(event): time.sleep(0.5); return Advise('Slow but in time.')")
    reply = resident.fail()
    assert "missing_dependency" in reply
    assert "Slow but in time." in reply


@pytest.mark.parametrize("fault", ["os._exit(2)", BACKTRACKS])
def test_a_gate_that_takes_the_process_down_costs_that_event(wired, fault):
    wired.add_gate(f"@gate\ndef on_tool_failure(event):\n    if 'fatal' in event.command: {fault}")
    wired.prompt()
    assert not wired.fail(command="python fatal.py")
    assert "missing_dependency" in wired.fail("bash: jq: command not found")


@pytest.mark.parametrize("fault", ["1 / 0", "return True", "time.sleep(60)", "os._exit(0)"])
def test_a_guard_that_fails_asks(wired, fault):
    wired.add_gate(f"@gate(guard=True, budget=0.3)\ndef before_tool(event):\n    if event.command == 'x': {fault}")
    assert permission(wired.before("ls")) is None
    assert permission(wired.before("x")) == "ask"


def test_a_guard_that_holds_the_gil_asks(resident):
    resident.add_gate(f"@gate(guard=True)\ndef before_tool(event): {BACKTRACKS}")
    assert permission(resident.before("ls")) == "ask"


@pytest.mark.parametrize(("answer", "expected"), [("None", None), ("Block('No.')", "deny")])
def test_a_guards_answer_stands_when_another_gate_then_dies(resident, answer, expected):
    resident.add_gate(f"@gate(guard=True)\ndef before_tool(event): return {answer}", "guard")
    resident.add_gate("@gate\ndef before_tool(event): os._exit(1)")
    assert permission(resident.before("ls")) == expected


def test_a_wrong_config_is_silent_and_costs_only_itself(wired):
    wired.write(wired.config / "config.toml", "[gates\nmode = ")
    assert not wired.prompt()
    assert "missing_dependency" in wired.fail()


def test_a_flood_of_advice_is_cut(resident):
    resident.add_gate("@gate\ndef on_tool_failure(event): return Advise('x' * 5_000_000)")
    assert 1000 < len(resident.fail()) < 3000
