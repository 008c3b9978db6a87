"""What only one host does, in payloads written to match what it really sends."""

import json
import threading
from pathlib import Path

import pytest

from agent_jev_hooks import hosts
from agent_jev_hooks.hosts.base import Delivery
from agent_jev_hooks.hosts.values import write_records
from agent_jev_hooks.verdicts import Decision

SHOP = Path("/srv/shop").absolute()
MAKE = {"command": "make test"}


def read(host, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(SHOP), **fields}
    return hosts.get(host).events(payload, Delivery(SHOP, {}, 0))


def results(events):
    return [(event.status, event.output, event.exit_code) for event in events]


@pytest.mark.parametrize(
    ("host", "event", "tool", "key"),
    [
        ("gemini", "BeforeTool", "run_shell_command", "dir_path"),
        ("qwen", "PreToolUse", "run_shell_command", "directory"),
        ("opencode", "PreToolUse", "bash", "workdir"),
    ],
)
def test_cwd_is_where_the_command_runs(host, event, tool, key):
    (call,) = read(host, event, tool_name=tool, tool_input={**MAKE, key: "web"})
    assert call.cwd == SHOP / "web"


class TestClaudeCode:
    def test_a_batch_adds_only_the_calls_that_had_no_event(self):
        texts = [
            "Exit code 2\nboom",
            "<tool_use_error>File has not been read yet.</tool_use_error>",
            [{"type": "text", "text": "<tool_use_error>Sibling tool call errored</tool_use_error>"}],
            "The user doesn't want to proceed with this tool use.",
        ]
        calls = [{"tool_name": "Edit", "tool_use_id": f"c{n}", "tool_response": text} for n, text in enumerate(texts)]
        events = read("claude-code", "PostToolBatch", tool_calls=calls)
        assert [(e.call_id, e.status) for e in events] == [
            ("c1", "failed"),
            ("c2", "interrupted"),
            ("c3", "interrupted"),
        ]
        assert events[0].output == "File has not been read yet."

    def test_a_background_result_has_its_calls_id_and_is_answered_as_a_prompt(self, tmp_path):
        (tmp_path / "b1.output").write_text("2 failed\n\n[exited with code 2]\n")
        call = {"tool_name": "Bash", "tool_input": MAKE, "tool_use_id": "c1", "duration_ms": 250}
        (begun,) = read("claude-code", "PostToolUse", **call, tool_response={"stdout": "", "backgroundTaskId": "b1"})
        notice = (
            f"<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>c1</tool-use-id>\n"
            f"<output-file>{tmp_path / 'b1.output'}</output-file>\n<status>failed</status>\n"
            '<summary>Background command "Expect exit code 9" failed with exit code 2</summary>\n</task-notification>'
        )
        (ended,) = read("claude-code", "UserPromptSubmit", prompt=notice)
        assert results([begun, ended]) == [("running", "", None), ("failed", "2 failed", 2)]
        assert (begun.call_id, begun.seconds, ended.call_id) == ("c1", 0.25, "c1")
        reply = hosts.get("claude-code").reply(ended, Decision("advise", "Look."))
        assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"

    @pytest.mark.parametrize(("status", "expected"), [("killed", ["interrupted"]), ("running", [])])
    def test_other_notifications_are_neither_prompts_nor_failures(self, status, expected):
        notice = f'<task-notification><status>{status}</status><summary>Agent "x"</summary></task-notification>'
        assert [event.status for event in read("claude-code", "UserPromptSubmit", prompt=notice)] == expected

    def test_the_end_of_a_long_output_comes_from_its_file(self, tmp_path):
        (tmp_path / "out.txt").write_text("." * 100_000 + "\n900 passed")
        response = {"stdout": "...", "persistedOutputPath": str(tmp_path / "out.txt")}
        (event,) = read("claude-code", "PostToolUse", tool_name="Bash", tool_input=MAKE, tool_response=response)
        assert event.output.endswith("900 passed")
        assert len(event.output) < 20_000

    def test_a_stop_tells_of_background_work(self):
        (event,) = read("claude-code", "Stop", background_tasks=[{"id": "b1", "status": "running"}])
        assert event.background


class TestCodex:
    @staticmethod
    def after(transcript):
        call = {"tool_name": "Bash", "tool_input": MAKE, "tool_use_id": "c1", "tool_response": "out"}
        return results(read("codex", "PostToolUse", **call, transcript_path=transcript))

    @staticmethod
    def completed(call_id, code, output=""):
        item = {"id": call_id, "aggregated_output": output, "exit_code": code}
        return {"payload": {"type": "item_completed", "item": item}}

    def test_the_exit_code_is_found_behind_other_calls_and_a_half_written_line(self, tmp_path):
        records = self.completed("c0", 0), self.completed("c1", 3), self.completed("c2", 0, "c1 " * 200_000)
        transcript = write_records(tmp_path / "rollout.jsonl", *records)
        with open(transcript, "a") as file:
            file.write('{"payload": {"item": {"id": "c1", "exit_code": 0')
        assert self.after(transcript) == [("failed", "out", 3)]

    def test_no_exit_code_is_made_up(self, tmp_path):
        other = write_records(tmp_path / "rollout.jsonl", self.completed("c0", 0))
        for transcript in None, other, str(tmp_path / "gone"), str(tmp_path):
            assert self.after(transcript) == [("ok", "out", None)]

    ERROR = f"apply_patch verification failed: Failed to find expected lines in {SHOP / 'cart.py'}:\nold line"

    @pytest.mark.parametrize("output", [ERROR, [{"text": "Script failed\n"}, {"text": f"Script error:\n{ERROR}"}]])
    def test_a_rejected_patch_comes_with_the_next_event_of_its_turn(self, tmp_path, output):
        rejected = {"payload": {"type": "custom_tool_call_output", "call_id": "c1", "output": output}}
        transcript = write_records(tmp_path / "rollout.jsonl", rejected, {"payload": {"type": "token_count"}})
        patch, stop = read("codex", "Stop", transcript_path=transcript)
        assert (patch.tool, patch.status, patch.call_id, patch.paths) == ("edit", "failed", "c1", (SHOP / "cart.py",))
        assert stop.hook == "on_stop"
        write_records(Path(transcript), rejected, {"payload": {"type": "task_started"}})
        assert len(read("codex", "Stop", transcript_path=transcript)) == 1

    @pytest.mark.parametrize(
        ("later", "is_news"),
        [
            ({"type": "function_call_output", "output": "Success."}, True),
            ({"type": "item_completed", "item": {"type": "AgentMessage"}}, True),
            ({"type": "item_completed", "item": {"type": "CommandExecution"}}, False),
            ({"type": "task_started"}, False),
        ],
    )
    def test_a_patch_sent_as_a_command_comes_with_the_next_event(self, tmp_path, later, is_news):
        changes = {str(SHOP / "z.py"): {"move_path": str(SHOP / "a.py")}}
        item = {"type": "FileChange", "id": "c1", "status": "completed", "changes": changes}
        records = {"payload": {"type": "item_completed", "item": item}}, {"payload": later}
        *patches, _ = read("codex", "Stop", transcript_path=write_records(tmp_path / "rollout.jsonl", *records))
        told = {"command": "*** Update File: z.py\n*** Move to: a.py"}
        (same,) = read("codex", "PostToolUse", tool_name="apply_patch", tool_input=told, tool_use_id="c1")
        assert [(e.call_id, e.status, e.paths) for e in patches] == [("c1", "ok", same.paths)] * is_news

    def test_a_patch_names_every_file_that_it_touches(self):
        patch = (
            "*** Begin Patch\r\n*** Update File: a.py\r\n*** Move to: b/c.py\r\n+*** Add File: no\r\n*** Delete File: d"
        )
        (event,) = read("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
        assert (event.paths, event.command) == ((SHOP / "a.py", SHOP / "b/c.py", SHOP / "d"), "")

    @pytest.mark.parametrize(
        ("text", "result"),
        [
            ("Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\nno", ("failed", "no", 2)),
            ("Exit code: 0\nWall time: 0 seconds\nOutput:\nyes", ("ok", "yes", 0)),
            ("Wall time: 9 seconds\nProcess running with session ID 4\nOutput:\n", ("running", "", None)),
            ("exec command rejected by user", ("interrupted", "exec command rejected by user", None)),
        ],
    )
    @pytest.mark.parametrize("arguments", [{"cmd": "make test"}, {"command": ["bash", "-lc", "make test"]}])
    def test_a_call_from_a_transcript(self, arguments, text, result):
        call = hosts.get("codex").call("exec_command", arguments, SHOP)
        assert (call.command, hosts.get("codex").result(call, text)) == ("make test", result)


class TestGemini:
    @pytest.mark.parametrize(
        ("text", "status", "code"),
        [
            ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "failed", None),
            ("Output: up\nExit Code: 3\nBackground PIDs: 8, 9\nProcess Group PGID: 7", "failed", 3),
            ("Command was automatically cancelled because it exceeded the timeout of 5.0 minutes", "failed", None),
        ],
    )
    def test_how_a_command_ended(self, text, status, code):
        response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
        (event,) = read("gemini", "AfterTool", tool_name="run_shell_command", tool_input=MAKE, tool_response=response)
        assert (event.status, event.exit_code) == (status, code)

    @pytest.mark.parametrize(("recorded", "message"), [("Untested.", "Untested."), ("Older.", "It passes.\nUntested.")])
    def test_a_stop_has_only_the_newest_reply_if_the_transcript_is_current(self, tmp_path, recorded, message):
        transcript = write_records(tmp_path / "chat.jsonl", {"type": "gemini", "content": recorded}, {"$set": {}})
        (event,) = read("gemini", "AfterAgent", prompt_response="It passes.\nUntested.", transcript_path=transcript)
        assert event.message == message

    @staticmethod
    def tool_error(kind):
        response = {"llmContent": "Failed.", "error": {"message": "No match in cart.py.", "type": kind}}
        (event,) = read("gemini", "AfterTool", tool_name="replace", tool_response=response)
        return event.status, hosts.get("gemini").reply(event, Decision("advise", "Read it again."))

    def test_advice_on_a_tools_error_is_added_to_its_message(self):
        status, reply = self.tool_error("edit_no_occurrence_found")
        assert (status, reply["decision"]) == ("failed", "deny")
        assert reply["reason"] == "No match in cart.py.\n\nRead it again."

    @pytest.mark.parametrize(
        ("kind", "expected"),
        [("no_space_left", "failed"), ("stop_execution", "interrupted"), ("sandbox_expansion_required", "interrupted")],
    )
    def test_an_error_that_gemini_acts_on_is_left_as_it_is(self, kind, expected):
        status, reply = self.tool_error(kind)
        assert (status, reply.get("decision")) == (expected, None)

    def test_the_prompt_is_what_was_typed(self):
        (event,) = read("gemini", "BeforeAgent", prompt="<hook_context>Hello.</hook_context>\n\nFix the cart.")
        assert event.text == "Fix the cart."

    def test_a_skill_is_named_as_on_other_hosts(self):
        (event,) = read("gemini", "BeforeTool", tool_name="activate_skill", tool_input={"name": "deploy"})
        assert (event.tool, event.input["skill"]) == ("skill", "deploy")


class TestQwen:
    def test_the_empty_prompt_after_a_batch_starts_no_turn(self):
        assert read("qwen", "UserPromptSubmit", prompt="") == []

    def test_the_prompt_is_what_was_typed(self):
        reminder = "<system-reminder>\nYou are in a worktree.\n</system-reminder>\n\n"
        (event,) = read("qwen", "UserPromptSubmit", prompt=f"{reminder}{reminder}Fix the cart.")
        assert event.text == "Fix the cart."
        assert read("qwen", "UserPromptSubmit", prompt=reminder) == []

    def test_the_background_results_of_a_turn_come_with_its_stop(self, tmp_path):
        def notice(task):
            text = (
                f"<task-notification>\n<task-id>{task}</task-id>\n<status>completed</status>\n"
                '<summary>Shell command "make" completed.</summary>\n<exit-code>0</exit-code>\n</task-notification>'
            )
            return {"subtype": "notification", "message": {"parts": [{"text": text}]}}

        records = notice("old"), {"provenance": "real_user"}, notice("bg_1"), notice("bg_2"), {"type": "assistant"}
        *ended, stop = read("qwen", "Stop", transcript_path=write_records(tmp_path / "chat.jsonl", *records))
        assert [(e.call_id, e.status, e.exit_code) for e in ended] == [("bg_1", "ok", 0), ("bg_2", "ok", 0)]
        assert stop.hook == "on_stop"

    def test_a_batch_adds_only_the_calls_that_never_started(self):
        ends = [
            ("error", "edit_no_occurrence_found"),
            ("not_started", "invalid_tool_params"),
            ("not_started", "execution_denied"),
        ]
        responses = [{"execution_status": status, "error_type": kind, "error": kind} for status, kind in ends]
        events = read(
            "qwen", "PostToolBatch", tool_calls=[{"tool_name": "edit", "tool_response": r} for r in responses]
        )
        assert results(events) == [("failed", "invalid_tool_params", None), ("interrupted", "execution_denied", None)]

    def test_a_background_command_and_its_end_share_an_id(self):
        call = {"tool_name": "run_shell_command", "tool_input": MAKE, "tool_call_id": "c1"}
        (begun,) = read(
            "qwen", "PostToolUse", **call, tool_response={"llmContent": "Background shell started.\nid: bg_1\n"}
        )
        notice = (
            "<task-notification>\n<task-id>bg_1</task-id>\n<status>failed</status>\n"
            '<summary>Shell command "make test" failed.</summary>\n<exit-code>2</exit-code>\n</task-notification>'
        )
        (ended,) = read("qwen", "UserPromptSubmit", prompt=notice)
        assert results([begun, ended]) == [("running", "", None), ("failed", "", 2)]
        assert begun.call_id == ended.call_id


class TestCopilot:
    NOW = "2030-01-01T00:00:09.000Z"

    @staticmethod
    def after(tool, arguments, text):
        answer = {"result_type": "success", "text_result_for_llm": text}
        return read("copilot", "PostToolUse", tool_name=tool, tool_input=arguments, tool_result=answer)

    @staticmethod
    def record(kind, second, /, **data):
        return {"type": kind, "timestamp": f"2030-01-01T00:00:0{second}.000Z", "data": data}

    @pytest.mark.parametrize(
        ("text", "result"),
        [
            ("no\n<shellId: ci completed with exit code 2>", ("failed", "no", 2)),
            ("<command with id: ci stopped>", ("interrupted", "", None)),
        ],
    )
    def test_a_slow_command_is_followed_to_its_end(self, text, result):
        waiting = "<command with shellId: ci is still running after 30 seconds. Use stop_bash to stop it.>"
        (begun,) = self.after("Bash", MAKE, f"so far\n{waiting}")
        assert self.after("read_bash", {"shellId": "ci"}, waiting) == []
        (ended,) = self.after("read_bash", {"shellId": "ci"}, text)
        assert results([begun, ended]) == [("running", "so far", None), result]
        assert (ended.tool, ended.call_id) == ("shell", begun.call_id)

    def test_a_result_that_fired_no_hook_comes_with_the_stop(self, tmp_path):
        (begun,) = self.after("Bash", MAKE, "<command started in background with shellId: 4>")
        told = self.record("system.notification", 2, kind={"type": "shell_completed", "shellId": "4", "exitCode": 1})
        transcript = write_records(tmp_path / "events.jsonl", told, self.record("assistant.message", 9, content="Done"))
        ended, stop = read("copilot", "Stop", timestamp=self.NOW, transcript_path=transcript)
        assert (ended.call_id, ended.status, stop.message) == (begun.call_id, "failed", "Done")

    def test_a_stop_waits_for_its_own_reply(self, tmp_path):
        transcript = write_records(tmp_path / "events.jsonl", self.record("assistant.message", 1, content="It passes."))

        def catch_up():
            with open(transcript, "a") as file:
                print(json.dumps(self.record("assistant.message", 9, content="Untested.")), file=file)

        threading.Timer(0.03, catch_up).start()
        (stop,) = read("copilot", "Stop", timestamp=self.NOW, transcript_path=transcript)
        assert stop.message == "Untested."

    def test_an_earlier_turns_reply_is_never_used(self, tmp_path):
        records = self.record("assistant.message", 1, content="It passes."), self.record("user.message", 2)
        transcript = write_records(tmp_path / "events.jsonl", *records, self.record("hook.start", 9))
        assert read("copilot", "Stop", timestamp=self.NOW, transcript_path=transcript)[0].message == ""

    @pytest.mark.parametrize(("name", "is_read"), [("1-copilot-tool-output-2.txt", True), ("notes.txt", False)])
    def test_a_long_output_comes_from_copilots_own_file(self, tmp_path, name, is_read):
        (tmp_path / name).write_text("3 failed")
        text = f"Output too large to read at once (1 MB). Saved to: {tmp_path / name}\nPreview"
        (event,) = self.after("Bash", MAKE, f"{text}\n<shellId: 1 completed with exit code 1>")
        assert event.output == ("3 failed" if is_read else text)

    def test_a_patch_is_a_string(self):
        (event,) = self.after("Edit", "*** Begin Patch\n*** Add File: a.py\n+1\n*** End Patch\n", "Added")
        assert event.paths == (SHOP / "a.py",)


class TestCursor:
    @pytest.mark.parametrize(
        ("fields", "result"),
        [
            ({"error_message": "no rule"}, ("failed", "no rule", None)),
            ({"error_message": "Command failed with exit code 3"}, ("failed", "", 3)),
            ({"error_message": "No", "failure_type": "permission_denied"}, ("interrupted", "No", None)),
        ],
    )
    def test_how_a_command_failed(self, fields, result):
        assert results(read("cursor", "postToolUseFailure", tool_name="Shell", tool_input=MAKE, **fields)) == [result]

    def test_an_aborted_turn_is_no_stop(self):
        assert read("cursor", "stop", status="aborted") == []

    def test_only_a_reply_that_ends_the_transcript_is_final(self, tmp_path):
        reply = {"role": "assistant", "message": {"content": [{"type": "text", "text": "Done"}]}}
        for last, message in ({"type": "turn_ended"}, "Done"), ({"role": "user"}, ""):
            transcript = write_records(tmp_path / "chat.jsonl", reply, last)
            assert read("cursor", "stop", status="completed", transcript_path=transcript)[0].message == message


class TestOpenCode:
    @pytest.mark.parametrize(
        ("note", "status"),
        [
            ("shell tool terminated command after exceeding timeout 5 ms.", "failed"),
            ("User aborted the command", "interrupted"),
        ],
    )
    def test_a_command_that_was_cut_off(self, note, status):
        response = {"output": f"so far\n\n<shell_metadata>\n{note}\n</shell_metadata>", "exit": None}
        (event,) = read("opencode", "PostToolUse", tool_name="bash", tool_input=MAKE, tool_response=response)
        assert (event.status, event.exit_code) == (status, None)
