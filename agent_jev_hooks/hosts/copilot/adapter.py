"""GitHub Copilot CLI's payloads and replies, for hooks wired under its PascalCase event names."""

import re
import time
from itertools import takewhile
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import Event, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Delivery, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of, exited, stamp
from agent_jev_hooks.hosts.values import integer, latest_records, mapping, saved_output, string, write_records
from agent_jev_hooks.verdicts import Decision

# Hooks get Claude Code's names for the tools, and transcripts hold Copilot's own.
_TOOLS = {
    **dict.fromkeys(("Bash", "bash", "powershell"), "shell"),
    **dict.fromkeys(("Edit", "Write", "edit", "create", "apply_patch"), "edit"),
    **dict.fromkeys(("Read", "view"), "read"),
    **dict.fromkeys(("Grep", "Glob", "grep", "rg", "glob"), "search"),
    **dict.fromkeys(("WebFetch", "WebSearch", "web_fetch", "web_search"), "fetch"),
    **dict.fromkeys(("Agent", "Task", "task"), "delegate"),
    "skill": "skill",
}
_SHELL_FOLLOW_UPS = ("read_bash", "write_bash", "stop_bash", "read_powershell", "write_powershell", "stop_powershell")

_COMPLETED = r"<(?:detached command with )?shellId: (?P<shell>.+) completed with exit code (?P<code>-?\d{1,10})>"
_RUNNING = r"<command (?:started in (?:detached )?background )?with shellId: (?P<shell>[^\s>]+)(?:>| is still running)"
_STOPPED = r"<command with id: (?P<shell>.+) stopped>"
_SAVED = r"Output too large to read at once .{0,40} Saved to: (.+-copilot-tool-output-[\w-]+\.txt)\n"

_TRANSCRIPT_WAIT = 2.0
"""Seconds. The last reply is written about 0.1 s after the stop hook starts, and later on a busy machine."""


class Copilot(Adapter):
    name = "copilot"
    wired_events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")
    tools = _TOOLS
    path_keys = ("path", "file_path")

    def origin(self, payload: Payload, delivery: Delivery) -> Origin:
        origin = super().origin(payload, delivery)
        return origin | {"session_id": string(payload.get("parent_agent_id")) or origin["session_id"]}

    def prompted(self, payload: Payload, origin: Origin) -> list[Event]:
        is_notice = string(payload.get("prompt")).startswith("<system_notification>")
        return [] if is_notice else super().prompted(payload, origin)

    def stopped(self, payload: Payload, origin: Origin) -> list[Event]:
        records = _turn(payload)
        replies = (mapping(record.get("data")) for record in records if record.get("type") == "assistant.message")
        reply = next(replies, {})
        message = "" if reply.get("toolRequests") else string(reply.get("content"))
        return [*_announced_results(records, origin), StopEvent(**origin, message=message)]

    def finished(self, name: str, payload: Payload, origin: Origin) -> list[Event]:
        call = self.call_in(payload, origin)
        if name == "PostToolUseFailure":
            result = self.result(call, string(payload.get("error")), failed=True)
            return [self.tool_event(payload, origin, call, result)]
        answer = mapping(payload.get("tool_result"))
        text = string(answer.get("text_result_for_llm"))
        if call.host_tool in _SHELL_FOLLOW_UPS:
            call = Call("shell", call.host_tool, {})
        result = self.result(call, text, failed=answer.get("result_type") == "failure")
        if answer.get("result_type") in ("denied", "rejected"):
            result = Result("interrupted", text)
        # Calls have no id. One that goes to the background is known by its shell.
        shell = _footer(text) if call.tool == "shell" and (result.status == "running" or not call.input) else None
        if call.host_tool in _SHELL_FOLLOW_UPS and (result.status == "running" or not shell):
            return []
        return [self.tool_event({"tool_use_id": f"shell-{shell['shell']}"} if shell else payload, origin, call, result)]

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        footer = _footer(text) if call.tool == "shell" else None
        if not footer:
            return super().result(call, text, failed=failed)
        output = text.rpartition("\n")[0]
        if saved := re.match(_SAVED, output):
            output = saved_output(saved[1]) or output
        if footer.re.pattern == _COMPLETED:
            return exited(output, int(footer["code"]))
        return Result("running" if footer.re.pattern == _RUNNING else "interrupted", output)

    def reply(self, event: Event, decision: Decision) -> Payload | None:
        return self.verdict(event, decision) or None  # It has no way to tell the user alone.

    def can_ask(self, event: ToolEvent) -> bool:
        return True

    def advice(self, event: Event, text: str) -> dict[str, Any]:
        return {"additionalContext": text}

    def permission(self, answer: str, reason: str) -> dict[str, Any]:
        return {"permissionDecision": answer, "permissionDecisionReason": reason}

    def decision(self, reply: Payload) -> Decision:
        return super().decision({**reply, "hookSpecificOutput": dict(reply)})

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        subagent = {"session_id": event.agent_id, "parent_agent_id": event.session_id} if event.agent_id else {}
        return super().envelope(event, scratch) | subagent | {"timestamp": stamp(event)}

    def stop_body(self, event: StopEvent, scratch: Path) -> dict[str, Any]:
        reply = {"type": "assistant.message", "data": {"content": event.message}, "timestamp": stamp(event)}
        return {"stop_hook_active": False, "transcript_path": write_records(scratch / "events.jsonl", reply)}

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        call, text = self.call_body(event), event.output
        if event.tool == "shell" and event.status == "running":
            text = f"<command started in background with shellId: {event.call_id or 0}>"
        elif event.tool == "shell":
            text += f"\n<shellId: 0 completed with exit code {exit_code_of(event)}>"
        elif event.status == "failed":
            return [{"hook_event_name": "PostToolUseFailure", **call, "error": text}]
        answer = {"result_type": "rejected" if event.status == "interrupted" else "success"}
        return [{"hook_event_name": "PostToolUse", **call, "tool_result": answer | {"text_result_for_llm": text}}]


def _footer(text: str) -> re.Match[str] | None:
    """The last line of a shell's answer, which says how the command stands."""
    line = text[-1000:].rpartition("\n")[2]
    return re.match(_COMPLETED, line) or re.match(_RUNNING, line) or re.match(_STOPPED, line)


def _turn(stop: Payload) -> list[Payload]:
    """The main agent's records from the prompt to this stop, newest first, once the transcript has caught up."""
    transcript, now = stop.get("transcript_path"), string(stop.get("timestamp"))
    deadline = time.monotonic() + _TRANSCRIPT_WAIT
    while transcript and time.monotonic() < deadline:
        if string(next(latest_records(transcript), {}).get("timestamp")) >= now:
            break
        time.sleep(0.01)
    records = (record for record in latest_records(transcript) if not record.get("agentId"))
    past = (record for record in records if not now or string(record.get("timestamp")) <= now)
    return list(takewhile(lambda record: record.get("type") != "user.message", past))


def _announced_results(records: list[Payload], origin: Origin) -> list[Event]:
    """The ends of background commands that Copilot told the model of by itself, which fires no hook."""
    events: list[Event] = []
    for record in reversed(records):
        notice = mapping(mapping(record.get("data")).get("kind"))
        if notice.get("type") == "shell_completed":
            result = exited("", integer(notice.get("exitCode")))._asdict()
            call_id = f"shell-{notice.get('shellId')}"
            events.append(ToolEvent(**origin, **result, tool="shell", host_tool="Bash", call_id=call_id))
    return events


HOST = Copilot()
