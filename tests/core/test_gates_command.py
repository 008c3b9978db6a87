import json

import pytest


def test_a_new_gate_passes_its_test_and_runs_from_the_next_event(resident):
    resident.cli("gates", "new", "db-hints")
    assert "2 passed" in resident.cli("gates", "test", resident.config / "gates").stdout
    assert "db-hints: A table is missing" in resident.fail('ERROR:  relation "orders" does not exist')
    assert "already exists" in resident.cli("gates", "new", "db-hints", code=1).stderr


def test_a_new_package_passes_its_test(resident):
    resident.cli("gates", "new", "db-hints", "--package")
    assert "Name the folder" in resident.cli("gates", "test", code=1).stderr
    assert "2 passed" in resident.cli("gates", "test", "db-hints").stdout
    assert 'db-hints = "db_hints"' in (resident.project / "db-hints/pyproject.toml").read_text()


@pytest.mark.parametrize("name", ["../escape", "test-first", "triage", "json"])
def test_a_name_that_would_not_work_is_refused(resident, name):
    assert "Error" in resident.cli("gates", "new", name, "--package", code=1).stderr
    assert not list(resident.project.iterdir())


def test_list_gives_source_hooks_mode_and_last_fault(resident):
    path = resident.add_gate("@gate\ndef on_tool_failure(event): 1 / 0")
    resident.write(resident.config / "config.toml", '[gates.custom]\nmode = "shadow"')
    resident.fail()
    gates = {gate.pop("name"): gate for gate in json.loads(resident.cli("gates", "list", "--json").stdout)["gates"]}
    assert gates["custom"].pop("last_fault").endswith("ZeroDivisionError: division by zero")
    assert gates["custom"] == {"mode": "shadow", "hooks": ["on_tool_failure"], "source": str(path)}
    assert gates["triage"]["source"] == "agent-jev-hooks"


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("@gate\ndef on_tool_fail(event): ...", "did you mean `on_tool_failure`"),
        ("@gate\ndef on_stop(evnt): ...", "did you mean `event`"),
        ("def on_stop(event): ...", "put `@gate` above it"),
        ("@gate\nasync def on_stop(event): ...", "cannot be `async`"),
        ("@gate(mode='shadw')\ndef on_stop(event): ...", "did you mean `shadow`"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_list_names_a_mistake_with_its_file_and_line(resident, source, problem):
    path = resident.add_gate(source)
    listed = resident.cli("gates", "list", code=1)
    assert f"{path}:3: " in listed.stderr
    assert problem in listed.stderr
    assert "triage" in listed.stdout


def test_try_shows_verdicts_and_tracebacks_and_stores_nothing(resident):
    resident.add_gate("@gate\ndef on_stop(event): 1 / 0")
    shown = resident.cli("gates", "try", "--edit", "a.py", "--stop", "Done, all tests pass.", code=1).stdout
    assert "=> block: [agent-jev] " in shown
    assert "ZeroDivisionError" in shown
    assert not resident.state.exists()


def test_try_fires_a_saved_payload(resident):
    (resident.project / "event.json").write_text(resident.failure().decode(), "utf-16")
    (step,) = json.loads(resident.cli("gates", "try", "--event", "event.json", "--json").stdout)
    assert "missing_dependency" in step["message"]


def test_a_pipe_that_lacks_a_letter_still_gets_the_list(resident):
    resident.write(resident.config / "config.toml", '[[rule]]\nname = "数据"\ntool = "shell"\nask = "Sure?"')
    resident.env["PYTHONIOENCODING"] = "cp1252"
    assert "\\u6570\\u636e" in resident.cli("gates", "list").stdout
