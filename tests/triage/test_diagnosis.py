import pytest
from hypothesis import given
from hypothesis import strategies as st
from triage.calls import failed, failure

from agent_jev_hooks.signals.diagnosis import MAX_ADVICE, Rule, diagnose
from agent_jev_hooks.signals.excerpt import MAX_LINE, MAX_LINES, excerpt

MISSING = "ModuleNotFoundError: No module named 'yaml'"
RED_TEST = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed in 0.02s"


@pytest.mark.parametrize(
    ("output", "kind"),
    [
        pytest.param(f"E   {MISSING}\n{RED_TEST}", "missing_dependency", id="cause-beats-verdict"),
        pytest.param("./a.go:3:1: undefined: x\nFAIL\tshop [build failed]", "code_error", id="tests-do-not-compile"),
        pytest.param(f"open a: permission denied\n{RED_TEST}", "test_failure", id="verdict-beats-symptom"),
        pytest.param(f"E   assert 'x: command not found' == ''\n{RED_TEST}", "test_failure", id="in-an-assertion"),
        pytest.param(f"--- Captured log call ---\n{MISSING}\n{RED_TEST}", "test_failure", id="printed-by-a-test"),
        pytest.param("ls: a: No such file or directory\nKeyError: 'id'", "code_error", id="last-symptom"),
        pytest.param("A.java:1: error: package a does not exist\nA.java:4: error: x", "missing_dependency", id="first"),
        pytest.param("\x1b[31merror\x1b[0m\x1b[1m[E0308]\x1b[0m: mismatched types\r\n", "code_error", id="colours"),
        pytest.param("web:test: --- FAIL: TestTotal (0.00s)", "test_failure", id="labelled-by-a-runner"),
        pytest.param('{"output":"go\\n--- FAIL: TestTotal (0s)\\n"}', "test_failure", id="inside-json"),
        pytest.param("Unable to create '.git/index.lock': Operation not permitted", "permission", id="not-a-held-lock"),
        pytest.param('Exception in thread "main" IOException: response code: 503', "transient", id="not-just-raised"),
        pytest.param("HTTP 404\njq: error (at <stdin>:4): Cannot index string", "wrong_path", id="not-what-follows"),
        pytest.param("FileNotFoundError: No such file or directory: 'data'", "wrong_path", id="without-its-context"),
        pytest.param("Using the cache that is already there", "unknown", id="wording-outside-an-error"),
        pytest.param("warning: unable to access 'a': Permission denied", "unknown", id="warning"),
        pytest.param("  ✓ reports permission denied (3 ms)", "unknown", id="passing-test"),
        pytest.param('  12 |   throw new Error("rate limit exceeded")', "unknown", id="quoted-source"),
        pytest.param("lib/net/http.rb:2410: in request", "unknown", id="line-number"),
        pytest.param("wrote 404 rows in 503 ms", "unknown", id="numbers"),
        pytest.param("payment step says: user declined", "unknown", id="not-the-host"),
    ],
)
def test_the_decisive_line_is_found(output, kind):
    assert diagnose(failed(output)).kind == kind


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_the_decisive_line_is_found_anywhere_in_a_huge_output(place):
    lines = ["collecting item 1234"] * 200_000
    lines.insert(int(len(lines) * place), MISSING)
    assert diagnose(failed("\n".join(lines))).line == MISSING


@pytest.mark.parametrize(
    ("command", "output", "code", "kind"),
    [
        ("rg TODO src", "", 1, "benign"),
        ("cd src && git -C . diff --quiet", "", 1, "benign"),
        ("diff a b", "< error: Permission denied", 1, "benign"),
        ("cat build.log; grep ok build.log", "fatal: not a git repository", 1, "benign"),
        ("make 2>&1 | grep warning", "", 1, "benign"),
        ("command -v docker && docker ps", "", 1, "benign"),
        ("ls dist 2>/dev/null", "", 2, "benign"),
        ("grep a notes.txt", "grep: notes.txt: No such file or directory", 2, "wrong_path"),
        ("cd app && grep a b", "bash: line 1: cd: app: No such file or directory", 1, "wrong_path"),
        ("ls --tree", "ls：未识别的选项 '--tree'", 2, "bad_invocation"),
        ("./build && grep a b", "stopped", 1, "unknown"),
        ("grep a b | ./upload", "", 1, "unknown"),
    ],
)
def test_an_exit_code_can_be_an_answer(command, output, code, kind):
    diagnosis = diagnose(failed(output, command, code))
    assert (diagnosis.kind, diagnosis.counts) == (kind, kind != "benign")


@pytest.mark.parametrize("output", ["exec command rejected by user", "Sibling tool call errored"])
def test_a_call_that_was_called_off_is_no_failure(output):
    diagnosis = diagnose(failed(output, exit_code=None))
    assert not diagnosis.counts
    assert not diagnosis.advice


def test_advice_names_the_thing_at_fault():
    assert diagnose(failed(MISSING)).advice.startswith("`yaml` is not installed")
    npm = "npm error enoent Could not read package.json\nnpm error enoent This is related to npm.\nnpm error enoent"
    assert "package.json" in diagnose(failed(npm)).advice
    assert diagnose(failed("cat: a.txt: Is a directory")).advice.endswith("Output: `cat: a.txt: Is a directory`")


@given(st.text(max_size=2000))
def test_output_is_quoted_short_and_cannot_leave_its_quote(text):
    advice = diagnose(failed(f"KeyError: x{' '.join(text.splitlines())}")).advice
    assert len(advice) <= MAX_ADVICE
    assert advice.isprintable()
    assert advice.partition(" Output: ")[2].count("`") in (0, 2)


@given(st.lists(st.tuples(st.text(" \t\na1:.-\x1b[E", min_size=1, max_size=6), st.integers(1, 30_000)), max_size=3))
def test_what_patterns_read_is_bounded_whatever_the_output(runs):
    output = "".join(f"{piece * times}error: not found\n" for piece, times in runs)
    lines = excerpt(output)
    assert len(lines) <= MAX_LINES
    assert all(len(line) <= MAX_LINE for line in lines)
    assert failure(output).signature


def test_the_first_team_rule_wins_over_all_others():
    ours = {"class": "state_conflict", "match": r"named '(?P<name>\w+)'", "advice": "Generate {name} first."}
    rules = [Rule.from_table(ours), Rule.from_table({"class": "timeout", "cue": "No Module"})]
    assert diagnose(failed(MISSING), rules)[::2] == ("state_conflict", "Generate `yaml` first.")
    assert diagnose(failed(MISSING), rules[1:]).kind == "timeout"
    assert diagnose(failed(RED_TEST), rules).kind == "test_failure"


def test_a_captured_secret_is_not_repeated():
    rule = Rule.from_table({"class": "permission", "match": "password=(?P<word>.*)", "advice": "Not {word}."})
    assert "hunter22" not in diagnose(failed("bad password=hunter22"), [rule]).advice


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"cue": "x"}, "`class` must be one of"),
        ({"class": "flaky", "cue": "x"}, "not 'flaky'"),
        ({"class": "timeout", "cues": "x"}, "unknown key `cues`"),
        ({"class": "timeout"}, "needs a `cue`"),
        ({"class": "timeout", "cue": ["x", 3]}, "`cue` must be a string"),
        ({"class": "timeout", "exit_code": True}, "`exit_code` must be a whole number"),
        ({"class": "timeout", "match": "("}, "`match` is not a regular expression"),
        ({"class": "timeout", "cue": "x", "advice": "{name}"}, "has no group"),
        ({"class": "timeout", "cue": "x", "rank": "top"}, "`rank` must be one of"),
    ],
)
def test_a_bad_entry_names_its_mistake(table, message):
    with pytest.raises(ValueError, match=message):
        Rule.from_table(table)
