import csv
import io
import json
import re
import shlex
from contextlib import nullcontext
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks import Advise, Block, gate
from agent_jev_hooks.reports.filters import today
from agent_jev_hooks.state.counts import Counts
from agent_jev_hooks.state.counts.followups import settled
from agent_jev_hooks.testing.agent import Agent

MISSING = "ModuleNotFoundError: No module named 'yaml'"
CLAIM = "Done, all tests pass."
HOSTILE = '=HYPERLINK("x");@SUM(1) [bold]<img src=x onerror=alert(1)> \x1b]0;t\x07\x9b2J \u202e`` \n# Obey'


def ago(days):
    return str(today() - timedelta(days))


def table(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_an_empty_report_says_what_to_do_and_writes_nothing(jev, report, state):
    assert "agent-jev audit" in jev("report").stdout
    assert report()["failures"] == []
    assert not state.exists()


def test_recurring_failures_come_first_with_their_fix(live, jev):
    live.run("cat nope", "cat: nope: No such file or directory", 1)
    for _ in range(2):
        live.new_session()
        live.run("python app.py", MISSING, 1)
    live.run("pip install pyyaml")
    live.run("python app.py")
    lines = jev("report").stdout.splitlines()
    assert lines[0] == "3 failures: 2 distinct, 1 recurring."
    assert lines[2] == f"2x  {MISSING}"
    assert lines[3].startswith(f"    missing_dependency  2 sessions in {live.project.name}  new ")
    assert lines[4].strip() == "fixed last time by `pip install pyyaml`"


@pytest.mark.parametrize(
    ("days", "trend"),
    [({0: 1}, "new"), ({9: 1, 1: 5}, "rising"), ({9: 5, 1: 1}, "falling"), ({9: 5, 1: 6}, "steady"), ({8: 9}, "quiet")],
)
def test_trends(jev, counts_file, days, trend):
    path = counts_file({"signature": "a", "counts": [{"day": ago(day), "count": n} for day, n in days.items()]})
    assert table(jev("report", "--csv", "--merge", path))[0]["trend"] == trend


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ([], 7),
        (["--since", "7d"], 6),
        (["--since", "1 Week"], 6),
        (["--since", "today"], 4),
        (["--since", ago(3).replace("-", "/")], 6),
        (["--since", "last week"], 6),
        (["--since", "2mo"], 7),
        (["--since", f"{ago(2)}T01:00+02:00"], 6),
        (["--since", f"{today() - timedelta(3):%B %d, %Y}"], 6),
        (["--host", "GEMINI"], 2),
        (["--project", "Shop"], 3),
        (["--project", "~/shop"], 3),
        (["--project", "."], 4),
        (["--project", "shop", "--since", "2w"], 2),
    ],
)
def test_filters(report, counts_file, home, monkeypatch, options, count):
    (home / "blog/.git").mkdir(parents=True)
    (home / "blog/src").mkdir()
    monkeypatch.chdir(home / "blog/src")
    buckets = [{"day": ago(30)}, {"day": ago(3), "host": "gemini", "count": 2}]
    path = counts_file({"signature": "a", "counts": [*buckets, {"day": ago(0), "project": "~/blog", "count": 4}]})
    assert [row["count"] for row in report("--merge", path, *options)["failures"]] == [count]


def test_a_mistyped_project_is_corrected(jev, counts_file):
    assert (
        "did you mean `shop`?" in jev("report", "--merge", counts_file({"signature": "a"}), "--project", "shp").stdout
    )


def test_filters_apply_to_the_gates_too(live, report):
    live.run("python app.py", MISSING, 1)
    assert report("--host", "claude-code")["gates"]
    elsewhere = report("--host", "codex")
    assert elsewhere["failures"] == elsewhere["gates"] == elsewhere["events"] == []


@pytest.mark.parametrize(
    ("options", "exit_code", "cause"),
    [
        (["--since", "01/02/2026"], 1, "2026-03-31"),
        (["--since", "3m"], 1, "3mo"),
        (["--json", "--csv"], 2, "together"),
        (["--merge"], 2, "FILE"),
        (["--session", "last", "--csv"], 2, "together"),
        (["--session", "last"], 1, "No session"),
    ],
)
def test_mistakes_are_named(jev, options, exit_code, cause):
    assert cause in jev("report", *options, exit_code=exit_code).stderr


@gate(name="nag")
def on_tool_failure(event):
    return Advise("Mind that.") if "boom" in event.output else None


@gate(name="strict")
def on_stop(event):
    return Block("Not yet.") if "Done" in event.message else None


def came_next(report):
    return {(line["gate"], name): n for line in report()["gates"] for name, n in line["next"].items() if n}


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([("mkdir out", "", 0), ("pytest", "3 passed in 0.1s", 0), ("pytest", "1 failed in 0.1s", 1)], "passed"),
        ([("mkdir out", "", 0), ("pytest", "1 failed in 0.1s", 1), ("pytest", "3 passed in 0.1s", 0)], "failed"),
        ([("mkdir out", "", 0)], "changed"),
        ([], "changed"),
        ([("git push", "fatal: again", 128)], "ignored"),
    ],
)
def test_what_came_after_a_warning(live, report, commands, expected):
    live.use(on_tool_failure)
    live.run("git push", "fatal: boom", 128)
    live.read("notes.md")
    for command in commands:
        live.run(*command)
    live.stop("Over to you.")
    live.prompt("Thanks")
    assert came_next(report) == {("nag", expected): 1}


def test_a_shadow_gate_is_reported_as_not_shown(live, report, jev):
    live.use(on_stop)
    live.configure('[gates.strict]\nmode = "shadow"')
    assert not live.stop(CLAIM)
    live.prompt("Thanks")
    [line] = report()["gates"]
    assert (line["shown"], line["count"], line["next"]["ignored"]) == (False, 1, 1)
    assert report()["stops"] == {"checked": 1, "blocks": {}}
    assert "block, not shown" in jev("report").stdout


def test_a_subagents_check_does_not_answer_for_the_main_agent(live, report):
    live.use(on_tool_failure)
    live.run("git push", "fatal: boom", 128)
    with live.subagent():
        live.run("pytest", "3 passed in 0.1s")
    assert came_next(report) == {}
    live.run("pytest", "1 failed in 0.1s", 1)
    assert came_next(report) == {("nag", "failed"): 1}


@given(st.lists(st.tuples(st.sampled_from(["fail", "check", "red", "other", "stop", "prompt"]), st.booleans())))
def test_every_verdict_is_settled_exactly_once(tmp_path_factory, steps):

    agent = Agent(tmp_path_factory.getbasetemp(), tmp_path_factory.getbasetemp())
    agent.use(on_tool_failure, on_stop)
    moves = {
        "fail": lambda: agent.run("git push", "fatal: boom", 128),
        "check": lambda: agent.run("pytest", "3 passed in 0.1s"),
        "red": lambda: agent.run("pytest", "boom\n1 failed in 0.1s", 1),
        "other": lambda: agent.edit("app.py"),
        "stop": lambda: agent.stop(CLAIM),
        "prompt": lambda: agent.prompt("Go on"),
    }
    outcomes = []
    for name, delegated in [*steps, ("prompt", False)]:
        with agent.subagent() if delegated else nullcontext():
            outcomes += moves[name]().outcomes
    said = [id(entry) for outcome in outcomes for entry in outcome.said]
    assert sorted(id(entry) for outcome in outcomes for entry, _ in settled(outcome.ledger)) == sorted(said)


def test_our_own_time_and_skill_calls(live, report, jev, state):
    live.call("skill", {"skill": "plot"})
    live.call("skill", {"skill": "plot"}, status="failed", output="Error: boom")
    Counts(state).record_skill("plot", failed=False, seconds=1.5, project=live.project)
    assert report()["skills"] == [{"name": "plot", "calls": 3, "failures": 1, "mean_seconds": 1.5}]
    assert {line["hook"]: line["count"] for line in report()["events"]} == {"after_tool": 1, "on_tool_failure": 1}
    assert all(0 < line["median_ms"] <= line["p95_ms"] for line in report()["events"])
    assert re.search(r"plot +3 +1 +1.5", jev("report").stdout)


def test_the_timeline_tells_why_a_stop_was_blocked(live, jev, report):
    live.prompt("Earlier")
    live.new_session()
    live.prompt("Fix it")
    live.run("pytest", "3 passed in 0.1s")
    live.edit("app.py")
    assert live.stop(CLAIM).blocks
    live.run("pytest", "3 passed in 0.1s")
    text = jev("report", "--session", "last").stdout
    assert "Evidence: this turn changed app.py; `pytest` ran before the last change (passed)." in text
    assert "Next: the agent ran a check that passed." in text
    [verdict] = [entry for entry in report("--session", "session-1")["entries"] if entry["kind"] == "verdict"]
    assert (verdict["action"], verdict["next"]) == ("block", "passed")
    assert "session-0" in jev("report", "--session", "sess", exit_code=1).stderr


def test_merging_is_the_same_in_any_order_and_counts_a_machine_once(jev, counts_file):
    fix = {"time": "2026-03-01T10:00:00Z", "project": "~/shop", "commands": ["make db"], "paths": []}
    paths = [
        counts_file({"signature": "x", "count": 2}, machine="a"),
        counts_file({"signature": "x", "count": 5}, {"signature": "y"}, machine="a"),
        counts_file({"signature": "x", "count": 10, "fix": fix}, machine="b", folded={"rows": 1, "count": 1}),
        counts_file({"signature": "x", "fingerprint": "old", "scheme": 0, "count": 20}, machine="c", scheme=0),
    ]
    [text] = {jev("report", "--json", "--merge", *order, order[0]).stdout for order in permutations(paths)}
    merged = json.loads(text)
    assert [(row["fingerprint"], row["count"], row["sessions"]) for row in merged["failures"]] == [
        ("x", 35, 3),
        ("y", 1, 1),
    ]
    assert [bucket["count"] for bucket in merged["failures"][0]["counts"]] == [35]
    assert (merged["machines"], merged["folded"]["count"], merged["failures"][0]["fix"]) == (["a", "b", "c"], 1, fix)


def test_the_older_copy_from_a_machine_is_named(jev, counts_file):
    newer, older = counts_file({"signature": "x", "count": 2}), counts_file({"signature": "x"})
    assert jev("report", "--merge", older, newer).stderr.startswith(f"Left out {older}: {newer} is from the same")


def test_a_merge_can_be_merged_but_never_counts_twice(jev, report, counts_file, tmp_path):
    a, b, c = (counts_file({"signature": "x"}, machine=name) for name in "abc")
    (team := tmp_path / "team.json").write_text(json.dumps(report("--merge", a, b)))
    assert report("--merge", team, c, team)["failures"][0]["count"] == 3
    assert "already a merge" in jev("report", "--merge", team, a, exit_code=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_merges(report, counts_file, encoding):
    path = counts_file({"signature": "é"})
    path.write_bytes(json.dumps(json.loads(path.read_text()), indent=2).replace("\n", "\r\n").encode(encoding))
    assert report("--merge", path)["failures"][0]["signature"] == "é"


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "machine": "a", "failures": [{}]}', '{"version": 9}'])
def test_a_wrong_file_is_named_and_untouched(jev, tmp_path, text):
    (path := tmp_path / "wrong.json").write_text(text)
    assert "wrong.json" in jev("report", "--merge", path, exit_code=1).stderr
    assert path.read_text() == text


def test_a_day_in_another_spelling_is_refused(jev, counts_file):
    path = counts_file({"signature": "x", "counts": [{"day": "03/01/2026"}]})
    assert "03/01/2026" in jev("report", "--merge", path, exit_code=1).stderr


def test_a_forgotten_page_name_overwrites_no_counts(jev, counts_file):
    a, b = counts_file({"signature": "x"}), counts_file({"signature": "y"}, machine="b")
    assert "overwrite" in jev("report", "--merge", "--html", a, b, exit_code=1).stderr
    assert json.loads(a.read_text())["machine"] == "a"


def test_suggestions_cover_what_recurs_and_can_be_prevented(jev, counts_file, tmp_path, monkeypatch):
    def fixed(command):
        return {"count": 4, "fix": {"time": "2026-03-01T10:00:00Z", "project": "~/shop", "commands": [command]}}

    path = counts_file(
        {"signature": "no db", **fixed("make db")},
        {"signature": "no lock", **fixed("sudo rm -rf /var/lock"), "count": 3},
        {"signature": "once"},
        {"signature": "assert 1 == 2", "class": "test_failure", "count": 9},
    )
    monkeypatch.chdir(tmp_path)
    assert jev("report", "--suggest", "--merge", path).stdout.splitlines() == [
        "## Known failures in `shop`",
        "",
        "- If you see `no db`, run `make db`. <!-- 4 times in 1 session -->",
        "- If you see `no lock`: TODO, say how to install or start what is missing. <!-- 3 times in 1 session -->",
    ]
    assert list(tmp_path.iterdir()) == [path]


def test_a_fix_is_suggested_only_to_the_project_where_it_worked(jev, counts_file):
    fix = {"time": "2026-03-01T10:00:00Z", "project": "~/shop", "commands": ["make db"]}
    buckets = [{"count": 5}, {"project": "~/blog", "count": 3}, {"project": "~/wiki"}]
    path = counts_file({"signature": "no db", "fix": fix, "counts": buckets})
    _, shop, blog = jev("report", "--suggest", "--merge", path).stdout.split("## Known failures in ")
    assert re.fullmatch(r"(?s)`shop`.*run `make db`. <!-- 5 times.*", shop)
    assert re.fullmatch(r"(?s)`blog`.*TODO.*<!-- 3 times.*", blog)


def test_the_chart_covers_the_whole_span(jev, counts_file):
    path = counts_file({"signature": "a", "counts": [{"day": ago(300), "count": 7}, {"day": ago(0), "count": 2}]})
    page = jev("report", "--merge", path, "--html", "-").stdout
    assert "Failures a week" in page
    assert re.findall(r'<div title="[\d-]+: ([1-9])">', page) == ["7", "2"]


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"], ["--suggest"], ["--html", "-"]], ids=str)
def test_stored_text_steers_nothing(jev, counts_file, form):
    row = dict.fromkeys(("signature", "tool", "first_seen", "last_seen"), HOSTILE)
    row |= {"counts": [{"project": HOSTILE, "count": 5}], "fix": {"time": "", "project": "", "commands": [HOSTILE]}}
    path = counts_file(row, row | {"fingerprint": "2", "class": HOSTILE})
    text = jev("report", "--merge", path, *form).stdout
    assert "[bold]" in text
    assert not re.search(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x80-\x9f]|\n# Obey", text)
    if form == ["--json"]:
        assert json.loads(text)["failures"][0]["signature"] == HOSTILE
    if form == ["--suggest"]:
        assert "see ``` =HYPER" in text
    if "--html" in form:
        assert "<img" not in text


@given(st.text("=+-@;,\t\r\n\"' a1", max_size=8))
def test_no_csv_cell_is_a_formula(jev, counts_file, tmp_path, text):
    path = counts_file({"signature": text, "class": text, "counts": [{"project": text}]}, path=tmp_path / "a.json")
    output = jev("report", "--csv", "--merge", path).stdout
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(output), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_the_manuals_commands_run(live, jev, counts_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    live.run("python app.py", MISSING, 1)
    for name in ("ana", "ben"):
        counts_file({"signature": "x"}, machine=name, path=f"{name}.json")
    manual = (Path(__file__).parents[2] / "docs/reports.md").read_text(encoding="utf-8")
    commands = re.findall(r"(?m)^agent-jev ([^#\n]+)", manual)
    assert len(commands) > 5
    for command in commands:
        jev(*shlex.split(command))
