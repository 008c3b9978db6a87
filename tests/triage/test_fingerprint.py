from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from triage.calls import failed, failure

from agent_jev_hooks.signals.diagnosis import Rule, diagnose
from agent_jev_hooks.signals.fingerprint import MAX_SIGNATURE, call_digest, identify

NOISE = st.fixed_dictionaries(
    {
        "time": st.datetimes().map(lambda time: time.isoformat(timespec="milliseconds") + "Z"),
        "took": st.floats(0, 999).map("{:.2f}s".format),
        "line": st.integers(1, 9999),
        "port": st.integers(1024, 65535),
        "uuid": st.uuids(),
        "address": st.integers(0, 2**48).map(hex),
        "temp": st.from_regex(r"/(tmp|private/var/folders/zz/T)/tmp[a-z0-9_]{8}", fullmatch=True),
        "project": st.sampled_from(["/home/ana/shop", "/Users/bo/work/shop-2", "/srv/ci/7"]),
    }
)
OUTPUTS = [
    ["{time} ERROR request {uuid} failed after {took}"],
    ["{project}/cart.c:{line}:3: error: expected ';'", "{project}/tax.c:{line}:9: error: unknown type"],
    ["src/cart.ts({line},7): error TS2339: Property 'name' does not exist."],
    ["--- FAIL: TestTotal ({took})", "--- FAIL: TestTax ({took})", "    cart_test.go:{line}: got 3 at {address}"],
    ["FAILED t.py::test_a - assert 0", "FAILED t.py::test_b - assert 0", "2 failed, {line} passed in {took}"],
    ["Error: connect ECONNREFUSED 127.0.0.1:{port}"],
    ["cat: {temp}/out.json: No such file or directory"],
    ['  File "{project}/job.py", line {line}, in run', "TypeError: <Cart object at {address}> is not callable"],
]


@pytest.mark.parametrize("lines", OUTPUTS)
@given(first=NOISE, second=NOISE, data=st.data())
def test_noise_never_changes_a_fingerprint(lines, first, second, data):
    before = "\n".join(lines).format(**first)
    after = "\r\n".join(f"\x1b[31m{line}\x1b[0m" for line in data.draw(st.permutations(lines))).format(**second)
    one = failure(before, "./job", project=first["project"])
    other = failure(after, "./job -v 2>&1", project=second["project"])
    assert one.fingerprint == other.fingerprint


@pytest.mark.parametrize(
    ("quiet", "verbose"),
    [
        ("  ● adds\nTests: 1 failed, 1 total", "FAIL a.test.js\n  ✕ adds (3 ms)\n  ● adds\nTests: 1 failed, 1 total"),
        ("adds --- FAILED\n---- adds stdout ----\n1 failed", "test adds ... FAILED\n---- adds stdout ----\n1 failed"),
        ("E   assert 0\nFAILED t.py::test_a", "    assert total()\nE   assert 0\nFAILED t.py::test_a - assert 0"),
        ("ERROR 503: Service Unavailable.", "awaiting response... 503 Unavailable\nERROR 503: Service Unavailable."),
        ("cd: app: No such file or directory", "cd: ./app/: No such file or directory"),
    ],
)
def test_how_much_a_tool_says_does_not_change_it(quiet, verbose):
    assert failure(quiet).fingerprint == failure(verbose).fingerprint


def test_a_signature_shows_that_it_is_not_the_whole():
    signature = failure(f"a.c:1:1: error: {'very ' * 50}bad\na.c:2:1: error: worse").signature
    assert signature.endswith("… (+1 more)")
    assert len(signature) <= MAX_SIGNATURE


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("error[E0308]: mismatched\n  |  ^^^ expected `i32`", "error[E0308]: mismatched\n  |  ^ expected `bool`"),
        ("thread 'a' panicked at a.rs:1:1:\nno cart", "thread 'a' panicked at a.rs:1:1:\nno tax"),
        ("  def f(:\n     ^\nSyntaxError: invalid syntax", "  x = = 1\n     ^\nSyntaxError: invalid syntax"),
        ("A.java:1: 错误: 找不到符号\n  符号: 变量 a", "A.java:1: 错误: 找不到符号\n  符号: 变量 b"),
        ("No module named 'yaml'", "No module named 'toml'"),
        ("--- FAIL: TestA (0s)\n--- FAIL: TestB (0s)", "--- FAIL: TestA (0s)"),
        ("E       assert 3 == 4\nFAILED t.py::test_a", "E       assert 5 == 4\nFAILED t.py::test_a"),
        ("  1 failing\n  1) adds:", "  1 failing\n  1) rounds:"),
        ("a.c:1:1: error: no x\na.c:9:1: error: no x", "a.c:9:1: error: no x"),
        ("src/a.js\n  1:1  error  No x  no-undef", "src/b.js\n  1:1  error  No x  no-undef"),
        ("The requested URL returned error: 502", "The requested URL returned error: 503"),
        ("cat: /tmp/in.json: No such file or directory", "cat: /tmp/out.json: No such file or directory"),
    ],
)
def test_progress_changes_it(before, after):
    assert failure(before).fingerprint != failure(after).fingerprint


@pytest.mark.parametrize("output", ["", "Command timed out after 2m 0s", "gh: Not Found (HTTP 404)"])
def test_the_command_is_the_subject_when_the_output_names_none(output):
    assert failure(output, "gh api repos/a") == failure(output, "gh  api 'repos/a' 2>&1")
    assert failure(output, "gh api repos/a").fingerprint != failure(output, "gh api repos/b").fingerprint


def test_a_failed_edit_is_known_by_its_file_on_any_machine():
    def edit(project, name):
        output = "String to replace not found in file."
        return failure(output, tool="edit", project=project, paths=(Path(project, name),))

    assert edit("/home/ana/shop", "cart.py") == edit("/srv/ci", "cart.py") != edit("/srv/ci", "tax.py")


def test_nothing_of_the_machine_is_in_it():
    def met_by(user, home, password):
        output = f"{home}/.shoprc: Permission denied for user '{user}' at pg://{user}:{password}@db/shop"
        return failure(output, env={"HOME": home, "USER": user})

    ours = met_by("ana", "/data/people/ana", "hunter22")
    assert ours == met_by("bo", "C:\\Users\\bo", "tiger-99")
    assert ours.signature.startswith("~/.shoprc: Permission denied")


def test_a_team_rule_changes_the_class_and_not_the_fingerprint():
    event = failed("No module named 'yaml'")
    ours = identify(event, diagnose(event, [Rule.from_table({"class": "timeout", "cue": "yaml"})]))
    assert (ours.kind, ours.fingerprint) == ("timeout", failure(event.output).fingerprint)


def test_fingerprints_change_only_with_the_scheme():
    """Stored counts are filed under them. If this has to change, raise `SCHEME`."""
    assert failure("No module named 'yaml'").fingerprint == "1655f8b546715ecdab1b"


def test_calls_that_differ_in_dressing_have_one_digest():
    commands = ["pytest -k 'a'", "cd /srv/shop && pytest -k a 2>&1 | tail -n 20", 'pytest  -k "a"']
    assert len({call_digest(failed("", command)) for command in commands}) == 1
    assert call_digest(failed("", "pytest -k b")) != call_digest(failed("", commands[0]))
