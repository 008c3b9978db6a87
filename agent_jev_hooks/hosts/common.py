"""The hook protocol that most hosts took from Claude Code. An adapter overrides what its host does otherwise."""

import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from agent_jev_hooks.events import Event, PromptEvent, SessionStartEvent, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Delivery, Payload, Result
from agent_jev_hooks.hosts.values import absolute, items, mapping, string
from agent_jev_hooks.verdicts import Decision

Origin = dict[str, Any]
"""The fields that every event has."""

PENDING = Result("pending")
NOBODY_TO_ASK = "This call needs the user's approval, and they cannot be asked here. Do not work around it."

_PATH_TOOLS = ("edit", "read", "search")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class Adapter:
    name: str
    wired_events: tuple[str, ...]
    advises_before_tool = True

    tools: ClassVar[Mapping[str, str]]
    """Our name for each of the host's tools. Where several share one, made-up events use the first."""
    path_keys: ClassVar[tuple[str, ...]] = ("file_path", "path")
    """The arguments that name a file or folder."""
    folder_key = ""
    """The argument that has a command run in another folder."""
    duration_key = "duration_ms"

    start_event = "SessionStart"
    prompt_event = "UserPromptSubmit"
    before_event = "PreToolUse"
    stop_event = "Stop"

    # From the host

    def events(self, payload: Payload, delivery: Delivery) -> list[Event]:
        name = string(payload.get("hook_event_name"))
        origin = self.origin(payload, delivery)
        if name == self.before_event:
            return [self.tool_event(payload, origin, self.call_in(payload, origin), PENDING)]
        if name == self.start_event:
            source = payload.get("source")
            return [
                SessionStartEvent(**origin, source=source if source in ("resume", "clear", "compact") else "startup")
            ]
        if name == self.prompt_event:
            return [] if origin["agent_id"] else self.prompted(payload, origin)
        if name == self.stop_event:
            return [] if origin["agent_id"] else self.stopped(payload, origin)
        return self.finished(name, payload, origin) if name in self.wired_events else []

    def origin(self, payload: Payload, delivery: Delivery) -> Origin:
        return {
            "host": self.name,
            "session_id": string(payload.get("session_id")),
            "agent_id": string(payload.get("agent_id")),
            "cwd": absolute(string(payload.get("cwd")), delivery.project),
            "project": delivery.project,
            "time": delivery.time,
            "env": delivery.env,
            "raw": payload,
        }

    def prompted(self, payload: Payload, origin: Origin) -> list[Event]:
        return [PromptEvent(**origin, text=string(payload.get("prompt")))]

    def stopped(self, payload: Payload, origin: Origin) -> list[Event]:
        message = string(payload.get("last_assistant_message"))
        return [StopEvent(**origin, message=message, background=bool(items(payload.get("background_tasks"))))]

    def finished(self, name: str, payload: Payload, origin: Origin) -> list[Event]:
        """The events in a payload that follows a tool."""
        call = self.call_in(payload, origin)
        return [self.tool_event(payload, origin, call, self.result_in(payload, call))]

    def tool_event(self, source: Payload, origin: Origin, call: Call, result: Result) -> ToolEvent:
        if call.tool == "shell" and (folder := string(call.input.get(self.folder_key))):
            origin = origin | {"cwd": absolute(folder, origin["cwd"])}
        taken = source.get(self.duration_key)
        seconds = taken / 1000 if isinstance(taken, int | float) else None
        return ToolEvent(**origin, **call._asdict(), **result._asdict(), call_id=self.call_id(source), seconds=seconds)

    def call_id(self, source: Payload) -> str:
        return string(source.get("tool_use_id"))

    def call_in(self, source: Payload, origin: Origin) -> Call:
        return self.call(string(source.get("tool_name")), source.get("tool_input"), origin["cwd"])

    def result_in(self, payload: Payload, call: Call) -> Result:
        raise NotImplementedError

    def call(self, host_tool: str, arguments: object, cwd: Path) -> Call:
        tool = self.tools.get(host_tool, host_tool)
        given = {"input": arguments} if isinstance(arguments, str) else mapping(arguments)
        if tool == "shell":
            return Call(tool, host_tool, given, command=string(given.get("command")))
        if tool == "skill":
            return Call(tool, host_tool, {"skill": string(given.get("name")), **given})
        if tool not in _PATH_TOOLS:
            return Call(tool, host_tool, given)
        names = [name for key in self.path_keys if (name := string(given.get(key)))]
        if not names and tool == "edit":
            names = [name.strip() for text in given.values() for name in re.findall(_PATCHED_FILE, string(text))]
        return Call(tool, host_tool, given, paths=tuple(dict.fromkeys(absolute(name, cwd) for name in names)))

    def result(self, call: Call, text: str, *, failed: bool = False) -> Result:
        return Result("failed" if failed else "ok", text)

    # To the host

    def reply(self, event: Event, decision: Decision) -> Payload | None:
        body = self.verdict(event, decision)
        if decision.notice:
            body["systemMessage"] = decision.notice
        return body or None

    def verdict(self, event: Event, decision: Decision) -> dict[str, Any]:
        if decision.action is None:
            return {}
        if decision.action == "advise":
            return {} if isinstance(event, StopEvent) else self.advice(event, decision.message)
        if not isinstance(event, ToolEvent):
            return {"decision": "block", "reason": decision.message}
        if event.status != "pending":  # It has run, and some hosts would hide its output behind a block.
            return self.advice(event, decision.message)
        if decision.action == "block":
            return self.permission("deny", decision.message)
        if self.can_ask(event):
            return self.permission("ask", decision.message)
        return self.permission("deny", f"{decision.message}\n{NOBODY_TO_ASK}")

    def can_ask(self, event: ToolEvent) -> bool:
        """True if an `ask` either reaches the user or stops the call."""
        return False

    def advice(self, event: Event, text: str) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event.raw.get("hook_event_name"), "additionalContext": text}}

    def permission(self, answer: str, reason: str) -> dict[str, Any]:
        fields = {"permissionDecision": answer, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.before_event, **fields}}

    def decision(self, reply: Payload) -> Decision:
        specific = mapping(reply.get("hookSpecificOutput"))
        notice = string(reply.get("systemMessage"))
        answer = specific.get("permissionDecision") or reply.get("decision")
        if answer in ("ask", "block", "deny"):
            reason = string(specific.get("permissionDecisionReason") or reply.get("reason"))
            return Decision("ask" if answer == "ask" else "block", reason, notice)
        advice = self.advice_in(reply)
        return Decision("advise" if advice else None, advice, notice)

    def advice_in(self, reply: Payload) -> str:
        return string(mapping(reply.get("hookSpecificOutput")).get("additionalContext"))

    # Playing the host

    def payloads(self, event: Event, scratch: Path) -> list[Payload]:
        envelope = self.envelope(event, scratch)
        return [envelope | body for body in self.bodies(event, scratch)]

    def envelope(self, event: Event, scratch: Path) -> dict[str, Any]:
        """The fields that all of this host's payloads have."""
        agent = {"agent_id": event.agent_id} if event.agent_id else {}
        return {"session_id": event.session_id, "cwd": str(event.cwd), **agent}

    def bodies(self, event: Event, scratch: Path) -> list[dict[str, Any]]:
        match event:
            case SessionStartEvent():
                return [{"hook_event_name": self.start_event, "source": event.source}]
            case PromptEvent():
                return [{"hook_event_name": self.prompt_event, "prompt": event.text}]
            case StopEvent():
                return [{"hook_event_name": self.stop_event, **self.stop_body(event, scratch)}]
            case ToolEvent(status="pending"):
                return [{"hook_event_name": self.before_event, **self.call_body(event)}]
            case ToolEvent():
                return self.result_bodies(event, scratch)
        return []

    def stop_body(self, event: StopEvent, scratch: Path) -> dict[str, Any]:
        tasks = [{"id": "task", "status": "running"}] if event.background else []
        return {"stop_hook_active": False, "last_assistant_message": event.message, "background_tasks": tasks}

    def call_body(self, event: ToolEvent) -> dict[str, Any]:
        name = event.host_tool or next((name for name, tool in self.tools.items() if tool == event.tool), event.tool)
        return {"tool_name": name, "tool_input": self.arguments(event), "tool_use_id": event.call_id}

    def arguments(self, event: ToolEvent) -> dict[str, Any]:
        derived = {"command": event.command} if event.command else {}
        if event.paths and not any(key in event.input for key in self.path_keys):
            derived[self.path_keys[0]] = str(event.paths[0])
        return derived | dict(event.input)

    def result_bodies(self, event: ToolEvent, scratch: Path) -> list[dict[str, Any]]:
        raise NotImplementedError


def exited(output: str, code: int | None) -> Result:
    """The result of a command on a host that gives the exit code and no opinion of it."""
    return Result("failed" if code else "ok", output, code)


def exit_code_of(event: ToolEvent) -> int:
    """The exit code of a made-up command, which may give only its status."""
    return event.exit_code or int(event.status == "failed")


def stamp(event: Event) -> str:
    """A made-up event's time as hosts write it, though finer, so that it tells like events apart."""
    seconds, fraction = divmod(event.time, 1)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{int(fraction * 1e6):06}Z"
