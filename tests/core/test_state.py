"""Whatever becomes of the state folder, advice arrives and no stop loops."""

import os
import resource
import shutil
import time

import pytest
from wired import eventually

from agent_jev_hooks.state import book, log
from agent_jev_hooks.state.files import locked

ALWAYS_BLOCKS = "@gate\ndef on_stop(event): return Block('Again.')"


def blocks_in(wired, stops):
    return sum(bool(wired.edit() or wired.stop()) for _ in range(stops))


def spoil(wired, how):
    if how == "unwritable":  # Root may write anywhere, but not below a file.
        wired.state.write_text("")
    else:
        wired.options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


@pytest.mark.parametrize("how", ["unwritable", "full"])
def test_with_no_state_advice_arrives_and_no_stop_is_blocked(wired, how):
    wired.add_gate(ALWAYS_BLOCKS)
    spoil(wired, how)
    assert "missing_dependency" in wired.fail()
    assert blocks_in(wired, 2) == 0


def test_stop_blocks_end_at_three_for_each_prompt(wired):
    wired.add_gate(ALWAYS_BLOCKS)
    wired.prompt()
    assert blocks_in(wired, 2) == 2
    wired.prompt("Stop hook feedback: [agent-jev] custom: Again.")
    assert blocks_in(wired, 3) == 1
    wired.prompt("Now the other bug.")
    assert blocks_in(wired, 1) == 1


def test_an_event_delivered_twice_counts_once(wired):
    payload = wired.failure()
    assert wired.send(payload)
    assert not wired.send(payload)
    assert wired.counts() == [1]


def test_a_call_delivered_twice_is_refused_twice_and_counted_once(wired):
    wired.add_gate("@gate\ndef before_tool(memory): return Block(f\"Call {memory.session.add('calls')}.\")")
    payload = wired.call("PreToolUse", "Bash", {"command": "ls"})
    assert "Call 1." in wired.send(payload)
    assert "Call 1." in wired.send(payload)
    assert "Call 2." in wired.before("ls")


def test_counting_starts_again_after_the_folder_is_deleted(wired):
    wired.fail()
    eventually((wired.state / "failure_counts.json").exists)
    shutil.rmtree(wired.state, ignore_errors=True)
    assert ["repeat" in wired.fail() for _ in range(3)] == [False, False, True]


def test_a_lock_held_for_ever_loses_nothing(wired):
    with locked(wired.state / "ledgers.lock"):
        assert ["repeat" in wired.fail() for _ in range(3)] == [False, False, True]
    assert wired.counts() == [3]


def test_a_torn_line_costs_that_line(wired):
    wired.fail()
    (ledger,) = wired.state.glob("sessions/*")
    with ledger.open("ab") as file:
        file.write(b'{"kind":"tool","ti')
    wired.fail()
    wired.close()
    assert "repeat" in wired.fail()


def test_a_ledger_from_a_newer_version_is_left_as_it_is(wired):
    wired.prompt()
    (ledger,) = wired.state.glob("sessions/*")
    wired.close()
    ledger.write_bytes(newer := b'{"kind":"title","version":99}\n{"kind":"tool","shape":"unknown"}\n')
    assert "missing_dependency" in wired.fail()
    assert ledger.read_bytes() == newer


def test_no_secret_is_stored_by_us_or_by_a_gate(wired):
    token, password = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "correct-Horse-42"
    wired.env["AGENT_JEV_DEBUG"] = "1"
    wired.add_gate("@gate\ndef on_tool_failure(event): raise ValueError(event.output)", "raises")
    wired.add_gate(
        "@gate\ndef on_tool_failure(event, memory):\n"
        "    memory.project.set(event.command, {'seen': [event.output]})\n"
        "    return Advise(event.output)"
    )
    wired.prompt(f"Deploy with {token}")
    wired.fail(f"postgres://app:{password}@db/x refused {token}", f"curl -H 'Authorization: Bearer {token}' x")
    wired.stop(f"I used {token}.")
    wired.cli("worker", "stop")
    stored = b"".join(path.read_bytes() for path in wired.state.rglob("*") if path.is_file())
    assert b"postgres://app:" in stored
    assert token.encode() not in stored
    assert password.encode() not in stored


def test_parallel_events_lose_no_count_of_a_gates(wired):
    wired.add_gate("@gate\ndef before_tool(memory): return Advise(f\"{memory.project.add('calls')}.\")")
    processes = [wired.start() for _ in range(8)]
    for process in processes:
        process.stdin.write(wired.call("PreToolUse", "Bash", {"command": "ls"}))
        process.stdin.flush()
    assert len({process.communicate()[0] for process in processes}) == 8
    assert "custom: 9." in wired.before("ls")


def test_old_and_surplus_ledgers_are_pruned(wired):
    for number in range(2050):
        path = wired.write(wired.state / f"sessions/{number}.jsonl", "")
        written = time.time() - (40 * 86400 if number == 0 else number)
        os.utime(path, (written, written))
    wired.prompt()
    eventually(lambda: len(list(wired.state.glob("sessions/*"))) == 2000)
    assert not (wired.state / "sessions/0.jsonl").exists()
    assert (wired.state / "sessions/1.jsonl").exists()


def test_a_long_turn_keeps_a_small_ledger_its_memory_and_its_cap(resident):
    resident.add_gate(
        "@gate\ndef after_tool(memory):\n    for n in range(100): memory.turn.set(str(n), 'x ' * 3000)\n"
        "@gate\ndef on_stop(memory): return Block(f\"Stop {memory.session.add('stops')}.\")"
    )
    resident.prompt()
    assert blocks_in(resident, 5) == 3
    (ledger,) = resident.state.glob("sessions/*")
    assert ledger.stat().st_size < book.MAX_BYTES + 8192


def test_the_fault_log_is_bounded():
    for number in range(400):
        log.log_fault("gate", f"{'x ' * 5000}fault {number}")
    assert sum(path.stat().st_size for path in log.log_paths() if path.exists()) < 2.1 * log.MAX_BYTES
    assert log.recent_faults()[-1].text.endswith("fault 399")
