"""ZCode's payloads and replies: Claude Code's, with no batch event."""

from pathlib import Path

from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.hosts.base import Payload
from agent_jev_hooks.hosts.claude_code.adapter import ClaudeCode


class ZCode(ClaudeCode):
    name = "zcode"
    wired_events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")

    def can_ask(self, event: ToolEvent) -> bool:
        return False  # A tool with an approval step of its own can let an `ask` through unseen.

    def payloads(self, event: Event, scratch: Path) -> list[Payload]:
        return [{**body, "hookEventName": body["hook_event_name"]} for body in super().payloads(event, scratch)]


HOST = ZCode()
