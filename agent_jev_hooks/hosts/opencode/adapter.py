"""OpenCode has no command hooks. `shim.js` passes its events on, and acts on replies in Claude Code's format."""

import re
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, exit_code_of, exited
from agent_jev_hooks.hosts.values import integer, mapping, string

_TOOLS = {
    "bash": "shell",
    "edit": "edit",
    "write": "edit",
    "multiedit": "edit",
    "apply_patch": "edit",
    "read": "read",
    "grep": "search",
    "glob": "search",
    "list": "search",
    "webfetch": "fetch",
    "websearch": "fetch",
    "task": "delegate",
    "skill": "skill",
}

_CALLED_OFF = r"(?:Error: )?(?:The user (?:rejected|dismissed|has specified a rule)|Tool execution aborted)"


class OpenCode(Adapter):
    name = "opencode"
    wired_events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")
    tools = _TOOLS
    folder_key = "workdir"
    path_keys = ("filePath", "path")

    def result_in(self, payload: Payload, call: Call) -> Result:
        if payload["hook_event_name"] == "PostToolUseFailure":
            return self.result(call, string(payload.get("error")), failed=True)
        response = mapping(payload.get("tool_response"))
        result = self.result(call, string(response.get("output")))
        code = integer(response.get("exit"))
        return exited(result.output, code) if call.tool == "shell" and result.status == "ok" else result

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        if failed:
            return Result("interrupted" if re.match(_CALLED_OFF, text) else "failed", text)
        if call.tool != "shell":
            return Result("ok", text)
        if note := re.search(r"<(?:shell|bash)_metadata>\n(.*)", text[-1000:]):
            if "User aborted" in note[1]:
                return Result("interrupted", text)
            if "exceeding timeout" in note[1]:
                return Result("failed", text)
        return Result("ok", "" if text == "(no output)" else text)

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        if event.status == "running":
            return []
        call = self.call_body(event)
        if event.status == "interrupted" or (event.status == "failed" and event.tool != "shell"):
            error = event.output if event.status == "failed" else "Tool execution aborted"
            return [{"hook_event_name": "PostToolUseFailure", **call, "error": error}]
        response = {"output": event.output, "exit": exit_code_of(event) if event.tool == "shell" else None}
        return [{"hook_event_name": "PostToolUse", **call, "tool_response": response}]


HOST = OpenCode()
