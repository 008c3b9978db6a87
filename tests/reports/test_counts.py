"""The counts files: what they hold, and that no fault loses a count or adds one."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks import Entry, Failure, Ledger, ToolEvent
from agent_jev_hooks.state import files
from agent_jev_hooks.state.counts import Counts, failure_counts, journal, store
from agent_jev_hooks.state.outcome import Outcome

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/failure_counts.schema.json").read_text())
MISSING = "ModuleNotFoundError: No module named 'yaml'"
TOKEN = "ghp_" + "Zx9kQ2mV7b" * 4
DAY = 86400


def failed(name, time=1.8e9, project="/shop", session="s"):
    who = {"host": "codex", "session_id": session, "cwd": Path(project), "project": Path(project)}
    event = ToolEvent(**who, time=time, env={}, raw={}, tool="shell", host_tool="Bash", status="failed")
    entry = Entry("tool", time, tool="shell", failure=Failure("unknown", name, name))
    return Outcome(event, Ledger([entry]), new_failure=True)


def stored(state, name="failure_counts.json"):
    Counts(state).fold()
    return json.loads((state / name).read_text())


def test_a_failure_is_counted_by_session_project_host_and_day(live, state, report):
    live.time = 1.8e9
    for _ in range(2):
        live.run("python app.py", MISSING, 1)
    live.new_session()
    live.time += DAY
    live.run("python app.py", MISSING, 1)
    live.run("make", "make: command not found", 127)
    counts = stored(state)
    first, second = counts["failures"]
    assert (first["class"], first["signature"], first["count"], first["sessions"]) == (
        "missing_dependency",
        MISSING,
        3,
        2,
    )
    assert [(it["day"], it["host"], it["count"]) for it in first["counts"]] == [
        ("2027-01-15", "claude-code", 2),
        ("2027-01-16", "claude-code", 1),
    ]
    assert second["count"] == 1
    assert report()["failures"] == counts["failures"]


def test_the_schema_describes_every_key(live, state, report):
    live.run("python app.py", MISSING, 1)
    live.run("pip install pyyaml")
    live.run("python app.py")
    counts = stored(state)
    jsonschema.validate(counts, SCHEMA)
    jsonschema.validate(report(), SCHEMA)
    row, described = counts["failures"][0], SCHEMA["$defs"]["failure"]["properties"]
    assert counts.keys() <= SCHEMA["properties"].keys()
    assert row.keys() == described.keys()
    assert row["fix"].keys() == described["fix"]["properties"].keys()


def test_sessions_that_take_turns_count_once_each(live, state):
    for session in "abab":
        live._session_id = session
        live.run("python app.py", MISSING, 1)
    assert stored(state)["failures"][0]["sessions"] == 2


def test_a_session_whose_ledger_was_cut_down_counts_once(state):
    for session in "aab":
        Counts(state).record(failed("x", session=session))
    assert stored(state)["failures"][0]["sessions"] == 2


def test_stop_checks_tell_what_came_of_each_block(live, state):
    live.prompt("Fix it")
    live.edit("app.py")
    reason = live.stop("Done, all tests pass.").tags[0]
    live.run("pytest", "3 passed in 0.1s")
    live.stop("Done, all tests pass.")
    checks = stored(state, "stop_checks.json")
    assert (checks["stops_checked"], checks["blocks"], checks["next"]) == (2, {reason: 1}, {"passed": 1})


def test_samples_are_kept_only_when_debugging_and_are_redacted(live, state):
    live.run("deploy", "Error: boom", 1)
    Counts(state).fold()
    assert not (state / "debug_samples.json").exists()
    live.env["AGENT_JEV_DEBUG"] = "1"
    live.run("deploy", f"Error: {'x' * 55} {TOKEN} was refused {'y' * 99}", 1)
    assert all(TOKEN[:12].encode() not in path.read_bytes() for path in state.rglob("*.json*"))
    [sample] = stored(state, "debug_samples.json")["samples"].values()
    assert len(sample) == 80
    assert "[redacted]" in sample


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_the_files_are_private_and_do_not_name_the_home(state, home):
    Counts(state).record(failed("x", project=home / "code/shop"))
    assert stored(state)["failures"][0]["counts"][0]["project"] == "~/code/shop"
    assert {path.stat().st_mode & 0o077 for path in state.rglob("*")} == {0}


class Killed(BaseException):
    pass


@given(st.lists(st.sampled_from(["a", "b"]) | st.integers(0, 7), max_size=14))
def test_a_fold_killed_anywhere_counts_each_event_once(tmp_path_factory, steps):
    """A letter is a failure. A number is a fold that dies before, or after, that many changes to the disk."""
    state = tmp_path_factory.mktemp("state")

    def dying(function):
        def call(*arguments, **options):
            if next(fuse):
                raise Killed
            return function(*arguments, **options)

        return call

    for step in steps:
        if isinstance(step, str):
            Counts(state).record(failed(step))
            continue
        fuse = (number >= step for number in range(99))
        changes = {name: dying(getattr(Path, name)) for name in ("rename", "replace", "unlink")}
        with mock.patch.multiple(Path, **changes), suppress(Killed):
            Counts(state).fold()
    counts, activity, warnings = store.read(state)
    assert {row.signature: row.count for row in counts.failures} == {it: steps.count(it) for it in "ab" if it in steps}
    assert sum(sum(row.steps.values()) for row in activity.timings) == counts.total
    assert not warnings
    assert not list(state.glob(".*.tmp"))


def test_processes_that_record_and_fold_at_once_lose_nothing(state, report):
    script = """
import pathlib, sys
from agent_jev_hooks.state.counts import Counts
counts = Counts(pathlib.Path(sys.argv[1]))
for number in range(100):
    counts.record_skill("plot", failed=False, seconds=1, project=pathlib.Path("/shop"))
    if number % 10 == 0:
        try: counts.fold()
        except TimeoutError: pass
"""
    children = [subprocess.Popen([sys.executable, "-c", script, state]) for _ in range(4)]
    assert [child.wait() for child in children] == [0] * 4
    assert report()["skills"][0]["calls"] == 400


def test_a_torn_note_spoils_no_other(state):
    Counts(state).record(failed("a"))
    files.append(journal.Journal(state).open, b'\n{"time": 17')
    Counts(state).record(failed("a"))
    assert stored(state)["failures"][0]["count"] == 2


@pytest.mark.parametrize(
    "damage",
    [b"", b'{"version": 1, "failures": [{"cou', b"[]", b"\xff\xfe\x00", b'{"version": 1}', b'{"a":' * 99_999],
    ids=lambda damage: repr(damage[:16]),
)
def test_a_damaged_file_is_kept_aside_and_counting_goes_on(state, jev, damage):
    for _ in range(2):
        files.replace(state / "failure_counts.json", damage)
        Counts(state).record(failed("a"))
        assert stored(state)["failures"][0]["count"] == 1
    assert [path.read_bytes() for path in store.kept_aside(state)] == [damage] * 2
    assert "damaged" in jev("report").stderr


def test_a_newer_file_is_left_alone_and_the_notes_wait_for_its_release(state, jev):
    newer = b'{"version": 2, "failures": {"another": "shape"}}'
    files.replace(state / "failure_counts.json", newer)
    for _ in range(3):
        Counts(state).record(failed("a"))
        with pytest.raises(OSError, match="newer"):
            Counts(state).fold()
    assert "Upgrade" in jev("report", exit_code=1).stderr
    assert (state / "failure_counts.json").read_bytes() == newer
    (state / "failure_counts.json").unlink()
    assert stored(state)["failures"][0]["count"] == 3


def test_the_journal_is_bounded_when_nothing_folds_it(state, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 2000)
    with pytest.raises(OSError, match="full"):
        list(map(Counts(state).record, [failed("a")] * 100))
    assert journal.Journal(state).open.stat().st_size < 2500


@pytest.mark.parametrize("lock", ["append.lock", "fold.lock"])
def test_a_lock_held_for_ever_loses_no_count(state, jev, monkeypatch, lock):
    monkeypatch.setattr(journal, "FOLD_WAIT", 0.01)
    with files.locked(state / "journal-v1" / lock):
        Counts(state).record(failed("a"))
        result = jev("report", "--json")
    assert json.loads(result.stdout)["failures"][0]["count"] == 1
    assert "could not be brought up to date" in result.stderr


def test_a_full_disk_loses_no_count(state, report):
    Counts(state).record(failed("a"))
    with mock.patch("os.fsync", side_effect=OSError("No space left on device")):
        assert report()["failures"][0]["count"] == 1
    assert stored(state)["failures"][0]["count"] == 1


def test_old_one_offs_fold_into_a_total_and_new_failures_still_get_in(state, monkeypatch):
    monkeypatch.setattr(failure_counts, "MAX_ROWS", 20)
    names = ["old"] + [f"twice{number}" for number in range(19)] * 2 + ["new"]
    for number, name in enumerate(names):
        Counts(state).record(failed(name, 1.8e9 + number))
    counts = stored(state)
    assert {row["signature"] for row in counts["failures"]} == set(names) - {"old"}
    assert counts["folded"] == {"rows": 1, "count": 1}


def test_old_days_are_added_together(state, monkeypatch, report):
    monkeypatch.setattr(failure_counts, "MAX_BUCKETS", 20)
    for day in range(50):
        Counts(state).record(failed("a", 1.8e9 + day * DAY))
    assert len(stored(state)["failures"][0]["counts"]) <= 20
    assert report("--project", "shop")["failures"][0]["count"] == 50


def test_endless_projects_do_not_grow_the_file(state, monkeypatch):
    monkeypatch.setattr(failure_counts, "MAX_BUCKETS", 20)
    for number in range(50):
        Counts(state).record(failed("a", project=f"/tmp/{number}"))
    [row] = stored(state)["failures"]
    assert (row["count"], len(row["counts"]) <= 20) == (50, True)


def test_an_upgrade_that_changes_fingerprints_loses_no_counts(state, counts_file):
    old = {"class": "unknown", "scheme": 0, "count": 7}
    rows = old | {"signature": "a", "fingerprint": "was-a"}, old | {"signature": "gone"}
    counts_file(*rows, scheme=0, path=state / "failure_counts.json")
    Counts(state).record(failed("a"))
    assert [(row["fingerprint"], row["count"]) for row in stored(state)["failures"]] == [("a", 8), ("gone", 7)]
