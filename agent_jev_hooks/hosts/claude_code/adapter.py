"""Claude Code's payloads and replies."""

import re
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of
from agent_jev_hooks.hosts.notifications import background_results, is_notification
from agent_jev_hooks.hosts.values import items, mapping, saved_output, string, text_of

_TOOLS = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Edit": "edit",
    "Write": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Read": "read",
    "Grep": "search",
    "Glob": "search",
    "WebFetch": "fetch",
    "WebSearch": "fetch",
    "Agent": "delegate",
    "Task": "delegate",
    "Skill": "skill",
}

_REJECTED = "<tool_use_error>"
"""Starts the text of a call that was rejected before it ran. Only the batch event reports those."""
_CALLED_OFF = (
    "The user doesn't want to",
    "[Request interrupted by user",
    "Interrupted by user",
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
)
_BACKGROUND = r"(?m)^Command (?:running in background with ID|.{0,80} to the background \(ID)"


class ClaudeCode(Adapter):
    name = "claude-code"
    wired_events: tuple[str, ...] = (
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "Stop",
    )
    tools = _TOOLS
    path_keys = ("file_path", "notebook_path", "path")

    def prompted(self, payload: Payload, origin: Origin) -> list[Event]:
        prompt = string(payload.get("prompt"))
        if is_notification(prompt):
            return background_results(prompt, origin, shell="Bash", delegate="Agent")
        return super().prompted(payload, origin)

    def finished(self, name: str, payload: Payload, origin: Origin) -> list[Event]:
        if name != "PostToolBatch":
            return super().finished(name, payload, origin)
        events: list[Event] = []
        for source in map(mapping, items(payload.get("tool_calls"))):
            text = text_of(source.get("tool_response"))
            if text.startswith((_REJECTED, *_CALLED_OFF)):
                call = self.call_in(source, origin)
                events.append(self.tool_event(source, origin, call, self.result(call, text, failed=True)))
        return events

    def result_in(self, payload: Payload, call: Call) -> Result:
        if payload["hook_event_name"] == "PostToolUseFailure":
            result = self.result(call, string(payload.get("error")), failed=True)
            return result._replace(status="interrupted") if payload.get("is_interrupt") else result
        response = payload.get("tool_response")
        fields = mapping(response)
        if call.tool == "shell" and fields:
            return _shell_result(fields)
        if fields.get("filePath"):  # An edit answers with the file, which is no output.
            return Result("ok")
        output = text_of(response) or text_of(fields.get("file")) or string(fields.get("result"))
        return Result("running" if fields.get("status") == "async_launched" else "ok", output)

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        if not failed:
            if call.tool != "shell":
                return Result("ok", text)
            return Result("running") if re.search(_BACKGROUND, text) else Result("ok", text, 0)
        text = text.removeprefix(_REJECTED).removesuffix("</tool_use_error>")
        code = None
        if call.tool == "shell" and (header := re.match(r"Exit code (-?\d{1,10})(?:\n|$)", text)):
            code, text = int(header[1]), text[header.end() :]
        return Result("interrupted" if text.startswith(_CALLED_OFF) else "failed", text, code)

    def can_ask(self, event: ToolEvent) -> bool:
        return True

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        call, shell = self.call_body(event), event.tool == "shell"
        if event.status in ("failed", "interrupted"):
            error = f"Exit code {exit_code_of(event) or 130}\n{event.output}" if shell else event.output
            interrupted = event.status == "interrupted"
            return [{"hook_event_name": "PostToolUseFailure", **call, "error": error, "is_interrupt": interrupted}]
        response: dict[str, Any] = {"stdout": event.output, "stderr": ""} if shell else {"content": event.output}
        if event.status == "running":
            response |= {"backgroundTaskId": "task"} if shell else {"status": "async_launched"}
        return [{"hook_event_name": "PostToolUse", **call, "tool_response": response}]


def _shell_result(response: Payload) -> Result:
    streams = string(response.get("stdout")), string(response.get("stderr"))
    output = "\n".join(filter(None, (*streams, saved_output(response.get("persistedOutputPath")))))
    if response.get("interrupted"):
        return Result("interrupted", output)
    if response.get("backgroundTaskId"):
        return Result("running", output)
    # The host explains exit code 1 from grep, diff and their like, and calls it a success.
    return Result("ok", output, 1 if response.get("returnCodeInterpretation") else 0)


HOST = ClaudeCode()
