"""Claude Code's transcripts: JSON Lines, a file for each session and each subagent."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload
from agent_jev_hooks.hosts.claude_code.adapter import HOST
from agent_jev_hooks.hosts.claude_code.wiring import WIRING
from agent_jev_hooks.hosts.history import Heading, History, Moment, seconds
from agent_jev_hooks.hosts.notifications import is_notification
from agent_jev_hooks.hosts.values import items, mapping, string, text_of

_INTERRUPTED = "[Request interrupted by user"
_NOT_PROMPTS = ("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_TURN_ENDS = ("stop_hook_summary", "turn_duration")


class ClaudeCodeHistory(History):
    host = HOST.name

    @classmethod
    def find(cls) -> Iterable[Path]:
        projects = WIRING.folder() / "projects"
        return [*projects.glob("*/*.jsonl"), *projects.glob("*/*/subagents/**/agent-*.jsonl")]

    @classmethod
    def heading(cls, record: Payload, path: Path) -> Heading | None:
        if record.get("type") not in ("user", "assistant") or "content" not in mapping(record.get("message")):
            return None
        session, folder = string(record.get("sessionId")), string(record.get("cwd"))
        return Heading(session, _agent(record), folder, seconds(record.get("timestamp")))

    @cached_property
    def _open_calls(self) -> dict[str, tuple[str, Call]]:
        return {}

    def read(self, record: Payload) -> Iterator[Moment]:
        kind = record.get("type")
        if kind not in ("user", "assistant", "system", "attachment"):
            return
        self.agent, self.time = _agent(record), seconds(record.get("timestamp"), self.time)
        if (folder := string(record.get("cwd"))) and folder != str(self.cwd):
            self.cwd = Path(folder)
        key = f"{record.get('uuid') or self.transcript.session} {self.time}"
        if kind == "assistant":
            yield from self._assistant(key, record)
        elif kind == "user":
            yield from self._user(key, record)
        elif record.get("subtype") in _TURN_ENDS:
            yield from self.stop()
        elif is_notification(queued := string(mapping(record.get("attachment")).get("prompt"))):
            yield self._notified(key, queued)

    def _assistant(self, key: str, record: Payload) -> Iterator[Moment]:
        message = mapping(record.get("message"))
        if message.get("model") == "<synthetic>" or message.get("stop_reason") == "tool_use":
            self.carry_on()
        else:
            self.say(key, text_of(message.get("content")))
        for block in map(mapping, items(message.get("content"))):
            if block.get("type") == "tool_use":
                call_id = string(block.get("id"))
                call = HOST.call(string(block.get("name")), block.get("input"), self.cwd)
                self._open_calls[call_id] = f"{call_id} {key}", call
                yield self.asked(f"{call_id} {key}", call_id, call)

    def _user(self, key: str, record: Payload) -> Iterator[Moment]:
        content = mapping(record.get("message")).get("content")
        results = [block for block in map(mapping, items(content)) if block.get("type") == "tool_result"]
        if results:
            details = record.get("toolUseResult") if len(results) == 1 else None
            yield from filter(None, (self._result(block, details) for block in results))
            return
        text = text_of(content)
        if text.startswith(_INTERRUPTED):
            self.carry_on()
        elif is_notification(text):
            yield from self.stop()
            yield self._notified(key, text)
        elif text.startswith("Stop hook feedback"):
            yield from self.stop()
        elif not (record.get("isMeta") or record.get("isCompactSummary") or text.startswith(_NOT_PROMPTS)):
            yield from self.prompt(key, text)

    def _result(self, block: Payload, details: object) -> Moment | None:
        call_id = string(block.get("tool_use_id"))
        if call_id not in self._open_calls:
            return None
        key, call = self._open_calls.pop(call_id)
        failed = block.get("is_error") is True
        if isinstance(details, dict) and not failed:  # It is the hook's own `tool_response`.
            result = HOST.result_in({"hook_event_name": "PostToolUse", "tool_response": details}, call)
        else:
            text = text_of(block.get("content")).partition("\n\n<system-reminder>")[0]
            result = HOST.result(call, text, failed=failed)
        return self.ended(key, [self.event(call_id, call, result)], failed)

    def _notified(self, key: str, text: str) -> Moment:
        events = HOST.prompted({"prompt": text}, self.origin({"id": key}))
        self.running -= {event.call_id for event in events if isinstance(event, ToolEvent)}
        return self.ended(key, events, False)


def _agent(record: Payload) -> str:
    return (string(record.get("agentId")) or "sidechain") if record.get("isSidechain") else ""


HISTORY = ClaudeCodeHistory
