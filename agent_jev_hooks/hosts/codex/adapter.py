"""Codex's payloads and replies. They leave out exit codes and some patches, which only its transcript holds."""

import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.hosts.base import Call, Delivery, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of, exited
from agent_jev_hooks.hosts.values import absolute, integer, latest_records, mapping, string, text_of, write_records

_TOOLS = {
    "Bash": "shell",
    "exec_command": "shell",
    "shell": "shell",
    "shell_command": "shell",
    "apply_patch": "edit",
    "view_image": "read",
    "web_search": "fetch",
    "spawn_agent": "delegate",
    "collaborationspawn_agent": "delegate",
}

_HEADER = (
    r"(?:Chunk ID: .*\n)?(?:Exit code: (?P<code>-?\d{1,10})\n)?Wall time: .*\n"
    r"(?:Process exited with code (?P<exited>-?\d{1,10})\n|(?P<running>Process running) .*\n)?"
    r"(?:(?:Original token count|Total output lines): .*\n)?Output:\n"
)
_CALLED_OFF = r"(?:Wall time: .*\n)?(?:aborted by user|(?:exec command|patch) rejected by user)"
_REJECTED_PATCH = "apply_patch verification failed"
_PAUSES = (0.02, 0.08, 0.3, 0.6)
"""The transcript is written by another thread, and all but always first."""
_NEAR, _FAR = 128_000, 4_000_000
"""How many bytes from the transcript's end are read."""


class _Patch(NamedTuple):
    call_id: object
    files: list[str]
    result: Result


class Codex(Adapter):
    name = "codex"
    wired_events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    tools = _TOOLS

    def events(self, payload: Payload, delivery: Delivery) -> list[Event]:
        events = super().events(payload, delivery)
        if events and payload["hook_event_name"] in (self.before_event, self.stop_event):
            return [*self._unreported_patch(payload, self.origin(payload, delivery)), *events]
        return events

    def _unreported_patch(self, payload: Payload, origin: Origin) -> list[Event]:
        """The call before this event, if it was a patch. No hook follows one that is rejected or sent as a command."""
        for record in latest_records(payload.get("transcript_path"), _NEAR):
            body = mapping(record.get("payload"))
            if patch := _rejected_patch(body) or _applied_patch(mapping(body.get("item"))):
                paths = tuple(sorted({absolute(name, origin["cwd"]) for name in patch.files}))
                call = Call("edit", "apply_patch", {}, paths=paths)
                return [self.tool_event({"tool_use_id": patch.call_id}, origin, call, patch.result)]
            if body.get("type") in ("task_started", "item_completed") and not _is_talk(body):
                break
        return []

    def call(self, host_tool: str, arguments: object, cwd: Path) -> Call:
        call = super().call(host_tool, arguments, cwd)
        if call.tool != "shell" or call.command:
            return call._replace(paths=tuple(sorted(call.paths)))  # The transcript lists a patch's files in any order.
        argv = call.input.get("command")  # In transcripts: `cmd`, or the arguments of `bash -lc`.
        if not isinstance(argv, list):
            return call._replace(command=string(call.input.get("cmd")))
        words = list(map(string, argv))
        return call._replace(command=words[2] if words[1:-1] in (["-lc"], ["-c"]) else " ".join(words))

    def result_in(self, payload: Payload, call: Call) -> Result:
        response = payload.get("tool_response")
        if call.tool != "shell":
            return self.result(call, text_of(response), failed=mapping(response).get("isError") is True)
        code = integer(payload.get("exit_code"))
        if code is None:
            code = _exit_code(payload.get("transcript_path"), self.call_id(payload))
        return exited(text_of(response), code)

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        if header := re.match(_HEADER, text):
            output, code = text[header.end() :], header["code"] or header["exited"]
            if header["running"]:
                return Result("running", output)
            result = exited(output, int(code) if code else None)
            return result if call.tool == "shell" else result._replace(exit_code=None)
        if re.match(_CALLED_OFF, text):
            return Result("interrupted", text)
        return super().result(call, text, failed=failed or text.startswith(_REJECTED_PATCH))

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        return super().envelope(event, scratch) | {"turn_id": "turn", "transcript_path": None}

    def arguments(self, event: ToolEvent) -> dict[str, Any]:
        if event.tool != "edit":
            return super().arguments(event)
        files = "".join(f"*** Update File: {path}\n" for path in event.paths)
        return {"command": f"*** Begin Patch\n{files}*** End Patch\n", **event.input}

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        if event.status in ("running", "interrupted"):
            return []
        body = {"hook_event_name": "PostToolUse", **self.call_body(event), "tool_response": event.output}
        if event.tool == "shell":
            item = {"type": "CommandExecution", "id": event.call_id, "exit_code": exit_code_of(event)}
            record = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
            body["transcript_path"] = write_records(scratch / "rollout-made-up.jsonl", record)
        elif event.status == "failed":
            body["tool_response"] = {"content": [{"type": "text", "text": event.output}], "isError": True}
        return [body]


def _exit_code(transcript: object, call_id: str) -> int | None:
    if not transcript:
        return None
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        has_items = False
        for record in latest_records(transcript, _FAR if pause else _NEAR):
            item = mapping(mapping(record.get("payload")).get("item"))
            if item.get("id") == call_id:
                return integer(item.get("exit_code"))
            has_items |= bool(item)
        if pause and not has_items:  # This transcript does not record them, so there is nothing to wait for.
            break
    return None


def _is_talk(body: Payload) -> bool:
    return mapping(body.get("item")).get("type") in ("AgentMessage", "Reasoning")


def _rejected_patch(answer: Payload) -> _Patch | None:
    output = answer.get("output")
    error = text_of(output[-1:] if isinstance(output, list) else output).removeprefix("Script error:\n")
    if not error.startswith(_REJECTED_PATCH):
        return None
    files = re.findall(r"Failed to (?:find (?:expected lines|context '.*') in|read file to update) (.+?):\s", error)
    return _Patch(answer.get("call_id"), files[:1], Result("failed", error))


def _applied_patch(item: Payload) -> _Patch | None:
    """If a hook did report it, the runner knows it again by its id and its paths."""
    if (item.get("type"), item.get("status")) != ("FileChange", "completed"):
        return None
    changes = mapping(item.get("changes"))
    moved_to = filter(None, (string(mapping(change).get("move_path")) for change in changes.values()))
    return _Patch(item.get("id"), [*changes, *moved_to], Result("ok", string(item.get("stdout"))))


HOST = Codex()
