"""Whatever comes on stdin, the host gets exit 0, one JSON object or nothing, and its pipes back."""

import json
import os
import resource
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wired import HOOK, MISSING

from agent_jev_hooks import client

JSON = st.recursive(
    st.none() | st.integers() | st.text('{}"\\ aé\n'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('{}"\\a'), inner),
    max_leaves=10,
)


def test_garbage_is_met_with_silence_and_logged(wired):
    for data in b"", b"[]", bytes(range(256)), b"[" * 200_000, b'{"a":' * 50_000, b'{"hook_event_name": 7}':
        assert not wired.send(data)
    assert "Dropped a payload" in wired.faults()
    assert "missing_dependency" in wired.fail()


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda data: b"\xef\xbb\xbf" * 2 + data + b"\r\n", id="boms"),
        pytest.param(lambda data: data.replace(b"MARK", "错误".encode("gbk")), id="gbk"),
        pytest.param(lambda data: data.replace(b"MARK", rb"\udcb4"), id="half-a-surrogate-pair"),
    ],
)
def test_any_bytes_give_the_same_verdict_and_a_reply_that_is_unicode(resident, spoil):
    resident.add_gate("@gate\ndef on_tool_failure(event): return Advise(event.output)")
    reply = resident.send(spoil(resident.failure(f"MARK\n{MISSING}")))
    assert b"missing_dependency" in json.loads(reply)["hookSpecificOutput"]["additionalContext"].encode()


def test_stdin_left_open_gets_its_answer(wired):
    with wired.start() as process:
        process.stdin.write(wired.failure())
        process.stdin.flush()
        assert b"missing_dependency" in process.stdout.read()
        assert process.wait() == 0


def test_stdin_left_open_and_empty_ends_by_itself(resident):
    with resident.start() as process:
        assert process.wait(30) == 0
        assert not process.stdout.read()


@given(st.dictionaries(st.text('{}"\\a'), JSON), st.integers(1, 9))
def test_the_end_of_a_payload_is_found_however_it_is_cut(payload, size):
    data = json.dumps(payload).encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    with patch.object(client.os, "read", side_effect=chunks):  # One more read would be a wait for ever.
        assert client.read_payload() == data


def test_no_pipe_of_the_hosts_is_kept_by_the_worker(resident):
    ours, theirs = os.pipe()
    process = resident.start(pass_fds=[theirs])
    os.close(theirs)
    assert b"missing_dependency" in process.communicate(resident.failure(), timeout=30)[0]
    with open(ours, "rb") as spare:
        assert spare.read() == b""
    assert len(resident.workers()) == 1


def test_an_endless_payload_is_dropped_under_a_memory_cap(wired):
    wired.options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))
    process = wired.start(bufsize=0)
    process.stdin.write(b'{"error": "')
    with pytest.raises(BrokenPipeError):  # noqa: PT012
        for _ in range(1000):
            process.stdin.write(b"x" * (1 << 20))
    assert (process.communicate()[0], process.returncode) == (b"", 0)
    assert "over 64 MB" in wired.faults()


def test_a_large_output_is_read_to_its_end(wired):
    assert "missing_dependency" in wired.fail("collecting {item}\n" * 500_000 + MISSING)


def test_the_off_switch_silences_everything(wired):
    wired.add_gate("@gate(guard=True)\ndef before_tool(event): return Block('No.')")
    wired.env["AGENT_JEV_OFF"] = "1"
    assert not wired.fail()
    assert not wired.before("ls")
    assert not wired.state.exists()


@pytest.mark.parametrize("lost", ["__init__.py", "client/__init__.py", "client/start.py", "runner/merge.py"])
def test_half_an_install_is_silent(resident, lost):
    package = shutil.copytree(HOOK.parent, resident.home / "lib/agent_jev_hooks")
    (package / lost).write_text("import what_was_here")
    resident.argv[3] = str(package / "hook.py")
    assert not resident.fail()


@pytest.mark.parametrize(
    ("arguments", "answers"), [("--host claude-code", True), ("--host nobody", False), ("", False)]
)
def test_the_hook_command_never_exits_with_an_error(wired, arguments, answers):
    wired.argv = [sys.executable, "-m", "agent_jev_hooks", "hook", *arguments.split()]
    assert bool(wired.fail()) == answers


def test_a_warm_event_imports_no_library_written_in_python(resident):
    resident.fail()
    argv = [sys.executable, "-X", "importtime", *resident.argv[1:]]
    done = subprocess.run(argv, input=resident.failure(), env=resident.env, cwd=resident.project, capture_output=True)
    imported = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"client" in imported
    assert not imported & {b"os", b"site", b"json", b"re", b"typing", b"socket"}
