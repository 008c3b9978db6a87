"""Cursor's payloads and replies. It sends the same ones to the hooks that it finds in Claude Code's settings."""

import json
import re
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import Event, PromptEvent, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Delivery, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of, exited
from agent_jev_hooks.hosts.values import (
    integer,
    items,
    json_object,
    latest_records,
    mapping,
    string,
    text_of,
    write_records,
)
from agent_jev_hooks.verdicts import Decision

_TOOLS = {
    "Shell": "shell",
    "Write": "edit",
    "Delete": "edit",
    "Read": "read",
    "Grep": "search",
    "List": "search",
    "Fetch": "fetch",
    "WebFetch": "fetch",
    "WebSearch": "fetch",
    "Task": "delegate",
}


class Cursor(Adapter):
    """It never asks: Cursor accepts an `ask` before a tool, and runs the call."""

    name = "cursor"
    wired_events = ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "stop")
    tools = _TOOLS
    duration_key = "duration"
    start_event = "sessionStart"
    prompt_event = "beforeSubmitPrompt"
    before_event = "preToolUse"
    stop_event = "stop"

    def origin(self, payload: Payload, delivery: Delivery) -> Origin:
        origin = super().origin(payload, delivery)
        session_id = string(payload.get("conversation_id")) or origin["session_id"]
        return origin | {"session_id": session_id, "agent_id": string(payload.get("parent_tool_call_id"))}

    def stopped(self, payload: Payload, origin: Origin) -> list[Event]:
        if payload.get("status") in ("aborted", "error"):
            return []
        return [StopEvent(**origin, message=_final_text(payload.get("transcript_path")))]

    def result_in(self, payload: Payload, call: Call) -> Result:
        if payload["hook_event_name"] == "postToolUseFailure":
            error = string(payload.get("error_message"))
            if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
                return Result("interrupted", error)
            return self.result(call, error, failed=True)
        text = string(payload.get("tool_output"))
        fields = json_object(text) if call.tool == "shell" else {}
        if not fields:
            return Result("ok", text)
        if "shell_id" in fields:
            return Result("running")
        output = text_of([fields.get(stream) for stream in ("output", "stdout", "stderr")])
        return exited(output, integer(fields.get("exitCode")))

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        # A failed command's exit code is given only if it printed nothing.
        silent = re.fullmatch(r"Command failed with exit code (-?\d{1,10})", text) if failed else None
        return exited("", int(silent[1])) if silent else super().result(call, text, failed=failed)

    def reply(self, event: Event, decision: Decision) -> Payload | None:
        if decision.action == "block" and isinstance(event, StopEvent):
            return {"followup_message": decision.message}
        if decision.action == "block" and isinstance(event, PromptEvent):
            return {"continue": False, "user_message": decision.message}
        return self.verdict(event, decision) or None  # It has no way to tell the user alone.

    def advice(self, event: Event, text: str) -> dict[str, Any]:
        return {"additional_context": text}

    def permission(self, answer: str, reason: str) -> dict[str, Any]:
        return {"permission": answer, "user_message": reason, "agent_message": reason}

    def decision(self, reply: Payload) -> Decision:
        if reply.get("followup_message") or reply.get("permission") == "deny" or reply.get("continue") is False:
            return Decision("block", string(reply.get("followup_message") or reply.get("user_message")))
        advice = string(reply.get("additional_context"))
        return Decision("advise" if advice else None, advice)

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        subagent = {"parent_tool_call_id": event.agent_id} if event.agent_id else {}
        folders = {"cwd": str(event.cwd), "workspace_roots": [str(event.project)]}
        return {"conversation_id": event.session_id, "cursor_version": "0", **folders, **subagent}

    def stop_body(self, event: StopEvent, scratch: Path) -> dict[str, Any]:
        reply = {"role": "assistant", "message": {"content": [{"type": "text", "text": event.message}]}}
        return {"status": "completed", "transcript_path": write_records(scratch / "cursor.jsonl", reply)}

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        call, text = self.call_body(event), event.output
        if event.status == "interrupted" or (event.status == "failed" and event.tool != "shell"):
            interrupted = event.status == "interrupted"
            return [
                {"hook_event_name": "postToolUseFailure", **call, "error_message": text, "is_interrupt": interrupted}
            ]
        if event.tool == "shell":
            ended = {"output": text, "exitCode": exit_code_of(event)}
            text = json.dumps({"shell_id": 1} if event.status == "running" else ended)
        return [{"hook_event_name": "postToolUse", **call, "tool_output": text}]


def _final_text(transcript: object) -> str:
    """The reply that ends the transcript. Empty if it ends in anything else: then the reply is not written yet."""
    last = next((record for record in latest_records(transcript) if "role" in record), {})
    blocks = items(mapping(last.get("message")).get("content"))
    is_final = last.get("role") == "assistant" and all(mapping(block).get("type") == "text" for block in blocks)
    return text_of(blocks) if is_final else ""


HOST = Cursor()
