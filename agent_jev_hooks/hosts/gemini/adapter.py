"""Gemini CLI's payloads and replies."""

import re
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import Event, PromptEvent, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of, stamp
from agent_jev_hooks.hosts.values import latest_records, mapping, string, text_of
from agent_jev_hooks.verdicts import Decision

_TOOLS = {
    "run_shell_command": "shell",
    "replace": "edit",
    "write_file": "edit",
    "read_file": "read",
    "read_many_files": "read",
    "grep_search": "search",
    "search_file_content": "search",
    "glob": "search",
    "list_directory": "search",
    "web_fetch": "fetch",
    "google_web_search": "fetch",
    "invoke_agent": "delegate",
    "activate_skill": "skill",
}

_FOOTER = (
    r"(?:\nExit Code: (?P<code>-?\d{1,10}))?(?:\nSignal: (?P<signal>\w+))?"
    r"(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?\Z"
)
_CALLED_OFF = ("Command was cancelled by user", "[Operation Cancelled]")
_NOT_FAILURES = ("stop_execution", "sandbox_expansion_required")
_ACTED_ON = (*_NOT_FAILURES, "no_space_left")
"""The types of error on which Gemini ends the run or turns to the user."""


class Gemini(Adapter):
    """It never asks: a headless run would wait for the answer for ever, and payloads do not tell one."""

    name = "gemini"
    wired_events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent")
    advises_before_tool = False
    tools = _TOOLS
    folder_key = "dir_path"
    path_keys = ("file_path", "absolute_path", "dir_path", "path")
    prompt_event = "BeforeAgent"
    before_event = "BeforeTool"
    stop_event = "AfterAgent"

    def prompted(self, payload: Payload, origin: Origin) -> list[Event]:
        prompt = string(payload.get("prompt"))
        if prompt.startswith("<hook_context>"):  # What hooks said at the session's start.
            prompt = prompt.partition("</hook_context>\n\n")[2] or prompt
        return [PromptEvent(**origin, text=prompt)]

    def stopped(self, payload: Payload, origin: Origin) -> list[Event]:
        # The payload joins all that the agent said this turn, claims that it has since taken back included.
        said = string(payload.get("prompt_response")).removeprefix("[no response text]")
        records = latest_records(payload.get("transcript_path"))
        newest = next((text_of(record.get("content")) for record in records if record.get("type") == "gemini"), "")
        is_current = newest and said.rstrip().endswith(newest.strip())
        return [StopEvent(**origin, message=newest if is_current else said)]

    def result_in(self, payload: Payload, call: Call) -> Result:
        response = mapping(payload.get("tool_response"))
        error = string(mapping(response.get("error")).get("message"))
        text = text_of(response.get("llmContent"))
        if mapping(response.get("error")).get("type") in _NOT_FAILURES:
            return Result("interrupted", error)
        if error and call.tool != "shell":
            return self.result(call, error, failed=True)
        result = self.result(call, text or error, failed=bool(error))
        # Exit code 0 is left out, so a command's own last line can pass for the footer. The user's copy has none.
        line, shown = f"\nExit Code: {result.exit_code}", string(response.get("returnDisplay")).rstrip()
        if f"\n{shown}".endswith(line) and not f"\n{result.output}".endswith(line) and not error:
            return Result("ok", shown, 0)
        return result

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        if text.startswith(_CALLED_OFF):
            return Result("interrupted", text)
        if call.tool != "shell":
            return super().result(call, text, failed=failed)
        if text.startswith(("Command moved to background", "Command is running in background")):
            return Result("running")
        if not text.startswith("Output: "):
            return super().result(call, text, failed=failed or text.startswith("Command was automatically cancelled"))
        footer = re.compile(_FOOTER).search(text, max(0, len(text) - 1000))
        assert footer  # It matches the empty end.
        output = text[len("Output: ") : footer.start()]
        code = int(footer["code"]) if footer["code"] else None if failed or footer["signal"] else 0
        return Result("ok" if code == 0 else "failed", "" if output == "(empty)" else output, code)

    def advice(self, event: Event, text: str) -> dict[str, Any]:
        reply = super().advice(event, text)
        error = mapping(mapping(event.raw.get("tool_response")).get("error"))
        if not error or error.get("type") in _ACTED_ON:
            return reply
        # Of a tool's error the model gets the message alone. Only a denial can add to it, and that drops its type.
        return reply | {"decision": "deny", "reason": f"{string(error.get('message'))}\n\n{text}"}

    def decision(self, reply: Payload) -> Decision:
        return super().decision({**reply, "decision": None} if self.advice_in(reply) else reply)

    def permission(self, answer: str, reason: str) -> dict[str, Any]:
        return {"decision": answer, "reason": reason}

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        return {"session_id": event.session_id, "cwd": str(event.cwd), "transcript_path": "", "timestamp": stamp(event)}

    def stop_body(self, event: StopEvent, scratch: Path) -> dict[str, Any]:
        return {"stop_hook_active": False, "prompt_response": event.message}

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        response: dict[str, Any] = {"llmContent": event.output}
        if event.status == "interrupted":
            response["llmContent"] = f"{_CALLED_OFF[0]} before it could complete."
        elif event.tool == "shell" and event.status == "running":
            response["llmContent"] = "Command moved to background (PID: 1)."
        elif event.tool == "shell":
            footer = f"\nExit Code: {code}" if (code := exit_code_of(event)) else ""
            text = f"Output: {event.output or '(empty)'}{footer}\nProcess Group PGID: 1"
            response = {"llmContent": text, "returnDisplay": event.output}
        elif event.status == "failed":
            response["error"] = {"message": event.output or "Error"}
        return [{"hook_event_name": "AfterTool", **self.call_body(event), "tool_response": response}]


HOST = Gemini()
