"""Qwen Code's payloads and replies."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any

from agent_jev_hooks.events import Event, PromptEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.common import Adapter, Origin, exit_code_of, stamp
from agent_jev_hooks.hosts.notifications import background_results, is_notification
from agent_jev_hooks.hosts.values import items, latest_records, mapping, string, text_of

_TOOLS = {
    "run_shell_command": "shell",
    "edit": "edit",
    "write_file": "edit",
    "notebook_edit": "edit",
    "read_file": "read",
    "grep_search": "search",
    "glob": "search",
    "list_directory": "search",
    "web_fetch": "fetch",
    "web_search": "fetch",
    "agent": "delegate",
    "skill": "skill",
}

_FOOTER = r"(?s)(?P<error>.*)\nExit Code: (?:(?P<code>-?\d{1,10})|\(none\))\nSignal: "
_BACKGROUND = "Background shell started.\nid: "
_REMINDERS = r"(?s)\A(?:\s*<system-reminder>.*?</system-reminder>\s*)+"


class Qwen(Adapter):
    name = "qwen"
    wired_events = (
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "Stop",
    )
    advises_before_tool = False
    tools = _TOOLS
    folder_key = "directory"
    path_keys = ("file_path", "notebook_path", "path")

    def prompted(self, payload: Payload, origin: Origin) -> list[Event]:
        prompt = re.sub(_REMINDERS, "", string(payload.get("prompt")))
        if is_notification(prompt):
            return _background_results(prompt, origin)
        return [PromptEvent(**origin, text=prompt)] if prompt.strip() else []  # An empty one follows every batch.

    def stopped(self, payload: Payload, origin: Origin) -> list[Event]:
        """In the terminal, the notice that background work has ended fires no hook, and only the transcript has it."""
        records = latest_records(payload.get("transcript_path"))
        turn = list(takewhile(lambda record: record.get("provenance") != "real_user", records))
        notices = [mapping(record.get("message")) for record in turn if record.get("subtype") == "notification"]
        told = text_of([notice.get("parts") for notice in reversed(notices)])
        return [*_background_results(told, origin), *super().stopped(payload, origin)]

    def finished(self, name: str, payload: Payload, origin: Origin) -> list[Event]:
        if name != "PostToolBatch":
            return super().finished(name, payload, origin)
        events: list[Event] = []
        for source in map(mapping, items(payload.get("tool_calls"))):
            response = mapping(source.get("tool_response"))
            if response.get("execution_status") == "not_started":  # The others had an event of their own.
                refused = source.get("status") == "cancelled" or response.get("error_type") == "execution_denied"
                result = Result("interrupted" if refused else "failed", string(response.get("error")))
                events.append(self.tool_event(source, origin, self.call_in(source, origin), result))
        return events

    def call_id(self, source: Payload) -> str:
        text = string(mapping(source.get("tool_response")).get("llmContent"))
        if text.startswith(_BACKGROUND):  # Its end is reported under the task's id alone.
            return text.removeprefix(_BACKGROUND).partition("\n")[0]
        return string(source.get("tool_call_id")) or super().call_id(source)

    def result_in(self, payload: Payload, call: Call) -> Result:
        if payload["hook_event_name"] == "PostToolUse":
            return self.result(call, text_of(mapping(payload.get("tool_response")).get("llmContent")))
        result = self.result(call, string(payload.get("error")), failed=True)
        return result._replace(status="interrupted") if payload.get("is_interrupt") else result

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        if call.tool == "shell":
            if text.startswith(_BACKGROUND):
                return Result("running")
            if text.startswith("Command was cancelled"):
                return Result("interrupted", text)
            output, _, rest = text.partition("\nDirectory: ")[2].partition("\nOutput: ")[2].rpartition("\nError: ")
            if footer := re.match(_FOOTER, rest):
                parts = (part for part in (output, footer["error"]) if part not in ("(empty)", "(none)"))
                code = int(footer["code"]) if footer["code"] else None
                return Result("failed" if failed else "ok", "\n".join(parts), code)
        return super().result(call, text, failed=failed)

    def can_ask(self, event: ToolEvent) -> bool:
        return True

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        return super().envelope(event, scratch) | {"timestamp": stamp(event), "permission_mode": "default"}

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        call, text = self.call_body(event), event.output
        if event.tool == "shell" and event.status == "running":
            text = f"{_BACKGROUND}{event.call_id}\n"
        elif event.tool == "shell":
            text = (
                f"Command: {event.command}\nDirectory: (root)\nOutput: {event.output or '(empty)'}\nError: (none)\n"
                f"Exit Code: {exit_code_of(event)}\nSignal: (none)\nProcess Group PGID: (none)"
            )
        if event.status in ("ok", "running"):
            return [{"hook_event_name": "PostToolUse", **call, "tool_response": {"llmContent": text}}]
        interrupted = event.status == "interrupted"
        return [{"hook_event_name": "PostToolUseFailure", **call, "error": text, "is_interrupt": interrupted}]


def _background_results(notices: str, origin: Origin) -> list[Event]:
    return background_results(notices, origin, shell="run_shell_command", delegate="agent")


HOST = Qwen()
