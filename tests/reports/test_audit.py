import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reports.sample_transcripts import MISSING, PROJECT, STEPS, claude_code, codex, document, gemini, lines, opencode

from agent_jev_hooks.hosts import transcripts
from agent_jev_hooks.paths import config_dir
from agent_jev_hooks.reports import audit as auditing

FORMATS = {
    "claude-code": (claude_code, lines),
    "codex": (codex, lines),
    "gemini-lines": (gemini, lines),
    "gemini-document": (gemini, document),
    "opencode": (opencode, document),
    "opencode-minified": (opencode, lambda records: document(records, None)),
}
every_format = pytest.mark.parametrize(("records", "text"), FORMATS.values(), ids=FORMATS)


@pytest.fixture
def audit(jev, tmp_path):
    """Audit transcripts given as text."""

    def run(*texts, options=(), encoding="utf-8"):
        paths = [tmp_path / f"{number}.jsonl" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode(encoding))
        return json.loads(jev("audit", "--json", *options, *paths).stdout)

    return run


def figures(report):
    counts = [row["count"] for row in report["failures"]]
    return report["tool_calls"], report["failed_calls"], counts, report["stops"]["checked"]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@every_format
def test_an_audit_finds_what_the_hooks_would_have(audit, live, report, records, text):
    audited = audit(text(records()))
    assert figures(audited) == (4, 3, [2], 1)
    assert audited["failures"][0]["counts"][0]["project"] == PROJECT
    assert report()["failures"] == []
    for kind, *arguments in STEPS:
        getattr(live, {"say": "stop"}.get(kind, kind))(*(["app.py"] if kind == "edit" else arguments))
    assert audited["failures"][0]["fingerprint"] == report()["failures"][0]["fingerprint"]
    assert audited["stops"] == report()["stops"]
    assert audited["stops"]["blocks"]


@every_format
def test_copied_cut_short_and_resumed_transcripts_count_once(audit, records, text):
    more = [("prompt", "Again"), ("run", "python app.py", MISSING, 1)]
    whole, short = text(records()), text(records(STEPS[:2]))
    assert figures(audit(short, whole, whole)) == (4, 3, [2], 1)
    assert figures(audit(whole, text(records(STEPS + more, session="s2")))) == (5, 4, [3], 1)
    assert figures(audit(whole, text(records(session="s2", start=100)))) == (8, 6, [4], 2)


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_saved_again_on_windows(audit, records, text, encoding):
    report = audit(text(records()).replace("\n", "\r\n") + "\r\n", encoding=encoding)
    assert (figures(report), report["unreadable_lines"]) == ((4, 3, [2], 1), 0)


@every_format
@pytest.mark.parametrize("half", [chr(0xD83D), chr(0xDE00)], ids=["first", "second"])
def test_text_cut_inside_a_character_is_read(audit, records, text, half):
    report = audit(text(records([("run", f"make {half}", f"Error: {half}", 2), *STEPS])))
    assert (figures(report), report["unreadable_lines"]) == ((5, 4, [2, 1], 1), 0)


def test_unreadable_lines_are_counted_and_the_rest_is_read(audit, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE", 5000)
    monkeypatch.setattr(transcripts, "HEAD", 1000)
    first, rest = lines(claude_code()).split("\n", 1)
    junk = ["not json", "[1]", "[" * 4000, json.dumps({"huge": "x" * 20_000}), ""]
    report = audit("\n".join([*junk, first, *junk, rest + '{"type": "us']))
    assert (figures(report), report["unreadable_lines"]) == ((4, 3, [2], 1), 9)


def test_a_document_that_breaks_off_is_read_that_far(audit):
    report = audit(document(gemini())[:-40])
    assert (report["tool_calls"], report["unreadable_lines"]) == (4, 1)


JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=3), st.lists, max_leaves=2)


@pytest.mark.parametrize("records", [claude_code, codex, gemini, opencode])
@given(data=st.data())
def test_no_field_of_another_type_stops_an_audit(audit, records, data):
    def slots(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from slots(value[key])

    changed = list(records())
    holder, key = data.draw(st.sampled_from([slot for record in changed for slot in slots(record)]))
    holder[key] = data.draw(JSON | st.just({}))
    assert audit(lines(changed))["tool_calls"] >= 3


def test_a_gemini_message_written_again_counts_once(audit):
    header, *messages = gemini()
    drafts = [[{k: v for k, v in it.items() if k != "toolCalls"}, it, it, {"$set": {}}] for it in messages]
    report = audit(lines([header, *(record for draft in drafts for record in draft)]))
    assert (figures(report), report["duplicate_calls"]) == ((4, 3, [2], 1), 0)


def test_a_turn_that_the_user_broke_off_has_no_stop(audit):
    assert audit(lines(claude_code([*STEPS, ("prompt", "[Request interrupted by user]")])))["stops"]["checked"] == 0


def test_a_subagents_check_counts_for_its_session(audit):
    main = lines([*claude_code([STEPS[0], STEPS[4]]), *claude_code(STEPS[5:], start=9)])
    tests = claude_code([("run", "pytest", "3 passed in 0.1s", 0)], start=5, isSidechain=True, agentId="a1")
    assert audit(main)["stops"]["blocks"]
    report = audit(main, lines(tests))
    assert (report["sessions"], report["stops"]) == (1, {"checked": 1, "blocks": {}})


def codex_call(call_id, name, given, output):
    kind, key = ("custom_tool_call", "input") if name == "exec" else ("function_call", "arguments")
    asked = {"type": kind, "name": name, key: given if name == "exec" else json.dumps(given)}
    bodies = asked, {"type": f"{kind}_output", "output": output}
    return [{"type": "response_item", "payload": body | {"call_id": call_id}} for body in bodies]


def test_a_polled_codex_command_fails_once_with_all_its_output(audit):
    running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
    ended = "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n"
    calls = codex_call("a", "exec_command", {"cmd": "python app.py"}, running + MISSING)
    calls += codex_call("b", "write_stdin", {"session_id": 7}, running)
    calls += codex_call("c", "write_stdin", {"session_id": 7}, ended)
    report = audit(lines([*codex([]), *calls]))
    assert (figures(report), report["failures"][0]["signature"]) == ((3, 1, [1], 0), MISSING)


@pytest.mark.parametrize("has_items", [True, False])
def test_a_command_in_a_codex_script_fails_once(audit, has_items):
    output = [{"text": "Script completed"}, {"text": json.dumps({"exit_code": 1, "output": MISSING})}]
    asked, answered = codex_call("a", "exec", 'text(await tools.exec_command({cmd: "python app.py"}))', output)
    item = {"type": "CommandExecution", "id": "e", "command": ["bash", "-c", "python app.py"], "exit_code": 1}
    completed = {"type": "item_completed", "item": item | {"aggregated_output": MISSING}}
    report = audit(lines([*codex([]), asked, *[{"type": "event_msg", "payload": completed}] * has_items, answered]))
    assert (figures(report), report["failures"][0]["signature"]) == ((1, 1, [1], 0), MISSING)


def test_with_no_path_it_finds_every_hosts_transcripts(jev, home, state, monkeypatch):
    assert "Found no transcripts" in jev("audit").stdout
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    put(home / "moved/projects/shop/s1.jsonl", lines(claude_code()))
    put(home / ".gemini/tmp/shop/chats/session-1.json", document(gemini(start=100)))
    put(home / ".codex/sessions/2026/05/28/rollout-1.jsonl", lines(codex(start=200)))
    archived = lines(codex(session="s2", start=300)).encode()
    (home / ".codex/sessions/2026/05/28/rollout-2.jsonl.zst").write_bytes(transcripts.zstd.compress(archived))
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.execute(
            "CREATE TABLE session AS SELECT 's1' id, NULL parent_id, ? directory, 0 time_created", [PROJECT]
        )
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        for number, message in enumerate(list(opencode(start=400))[1:]):
            database.execute("INSERT INTO message VALUES (?, 's1', 0, ?)", [number, json.dumps(message["info"])])
            database.execute("INSERT INTO part VALUES (0, ?, ?)", [number, json.dumps(message["parts"][0])])
    assert figures(json.loads(jev("audit", "--json").stdout)) == (20, 15, [10], 5)
    assert figures(json.loads(jev("audit", "--json", "--host", "codex").stdout)) == (8, 6, [4], 2)
    assert not state.exists()


def test_since_leaves_out_earlier_calls(audit):
    text = lines([*claude_code(), *claude_code(start=100_000)])
    assert figures(audit(text, options=["--since", "2026-06-01"])) == (4, 3, [2], 1)


def test_a_file_that_is_no_transcript_is_named(jev, tmp_path):
    put(tmp_path / "package.json", '{"name": "shop"}')
    assert "package.json" in jev("audit", tmp_path / "package.json", exit_code=1).stderr


def test_a_team_sees_what_a_new_gate_would_have_said(jev, tmp_path):
    source = """
from agent_jev_hooks import Block, gate
@gate
def before_tool(event, judge):
    print("noise", judge)
    return Block("Use rg.") if event.command.startswith("grep") else None
@gate
def on_prompt(event):
    1 / 0
"""
    put(config_dir() / "gates/no_grep.py", source)
    put(config_dir() / "config.toml", '[judge]\nhooks = true\nurl = "http://127.0.0.1:9"')
    put(tmp_path / "s.jsonl", lines(claude_code()))
    result = jev("audit", "--json", tmp_path)
    report = json.loads(result.stdout)
    assert [(it["action"], it["count"]) for it in report["gates"] if it["gate"] == "no_grep"] == [("block", 1)]
    assert "no_grep: Use rg." in jev("audit", tmp_path).stdout
    assert report["gate_faults"] == {"no_grep": 1}
    assert "ZeroDivisionError" in result.stderr
    assert "noise None" in result.stderr


@pytest.mark.parametrize("sessions_a_batch", [1, 2])
def test_several_processes_give_the_same_report(audit, monkeypatch, sessions_a_batch):
    failing = [("prompt", "Run it"), ("run", "python app.py", MISSING, 1)]
    fixing = [*failing, ("run", "uv sync", "", 0), ("run", "python app.py", "", 0)]
    sessions = [
        claude_code(failing, "before-the-fix", 0),
        claude_code(fixing, "fixing", 100),
        claude_code(failing, "reminded", 200),
        claude_code([*failing, *STEPS], "forked-into-another-project", 200, project="/other"),
        claude_code([*fixing[:3], failing[1]], "reminded-in-vain", 300),
        claude_code(failing, "after-it-was-forgotten", 400),
    ]
    texts = [lines(session) for session in sessions]
    alone = audit(*texts)
    assert [line["count"] for line in alone["gates"] if line["gate"] == "remedy"] == [2]
    assert alone["duplicate_calls"] == 1
    monkeypatch.setattr(auditing, "BATCH_BYTES", (sessions_a_batch - 1) * max(map(len, texts)) + 1)
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    assert audit(*texts) == alone


def test_a_command_is_read_in_the_folder_that_it_ran_in(audit):
    header, *messages = opencode([STEPS[0], ("run", "echo 'x = 1' > app.py", "", 0), STEPS[-1]])
    messages[1]["parts"][0]["state"]["input"]["workdir"] = f"{PROJECT}/src"
    source = "from agent_jev_hooks import *\n@gate\ndef on_stop(ledger): return Block(ledger.changed[0])"
    put(config_dir() / "gates/names.py", source)
    assert "names: src/app.py" in [it["message"] for it in audit(document([header, *messages]))["examples"]]
