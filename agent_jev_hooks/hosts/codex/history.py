"""Codex's transcripts, which it calls rollouts: JSON Lines, compressed once they are old.

Newer releases record each finished command as an item, which is also what the live adapter reads. Older ones have only
the text that the model saw.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from agent_jev_hooks.events import Event
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.codex.adapter import HOST
from agent_jev_hooks.hosts.codex.wiring import WIRING
from agent_jev_hooks.hosts.common import exited
from agent_jev_hooks.hosts.history import UNIQUE_ID_LENGTH, Heading, History, Moment, Transcript, seconds
from agent_jev_hooks.hosts.values import absolute, integer, items, json_object, mapping, string, text_of

_SCRIPTS = ("exec", "wait")
"""In code mode, a call is a script that calls the real tools."""
_POLL = "write_stdin"
_SCRIPTED_COMMAND = re.compile(r'\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*+")')
_SCRIPTED_FAILURE = re.compile(r'"exit_code":\s*-?[1-9]')
_KEPT_OUTPUT = 100_000


class CodexHistory(History):
    host = HOST.name

    @classmethod
    def find(cls) -> Iterable[Path]:
        folders = (WIRING.folder() / name for name in ("sessions", "archived_sessions"))
        return [path for folder in folders for path in folder.glob("**/rollout-*.jsonl*")]

    @classmethod
    def heading(cls, record: Payload, path: Path) -> Heading | None:
        if record.get("type") not in ("session_meta", "turn_context", "response_item") or "payload" not in record:
            return None
        meta = mapping(record["payload"])
        own = string(meta.get("id")) if record["type"] == "session_meta" else ""
        spawned = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
        session = string(meta.get("session_id") or spawned.get("parent_thread_id")) or own
        return Heading(
            session, "" if session == own else own, string(meta.get("cwd")), seconds(record.get("timestamp"))
        )

    def __init__(self, transcript: Transcript, project: Path, env: Mapping[str, str], before_tool: bool) -> None:
        super().__init__(transcript, project, env, before_tool)
        self._turn, self._said = transcript.session, 0
        self._open_calls: dict[str, Call] = {}
        self._processes: dict[str, tuple[str, Call, str]] = {}  # Each one's call id, call and output so far.
        self._reported: set[str] = set()
        self._has_items = False

    def read(self, record: Payload) -> Iterable[Moment]:
        body = mapping(record.get("payload"))
        self.time = seconds(record.get("timestamp"), self.time)
        match record.get("type"), body.get("type"):
            case "turn_context", _:
                self.cwd = absolute(string(body.get("cwd")), self.cwd)
            case "event_msg", "task_started" | "turn_started" if body.get("turn_id"):
                self._turn, self._said = string(body["turn_id"]), 0
            case "event_msg", "user_message":
                return self.prompt(self._message_key(), string(body.get("message")))
            case "event_msg", "task_complete" | "turn_complete":
                return self.stop()
            case "event_msg", "turn_aborted":
                self.carry_on()
            case "event_msg", "item_completed":
                return self._item(mapping(body.get("item")))
            case "event_msg", "patch_apply_end":
                return self._patched(string(body.get("call_id")), body, body.get("success") is not False)
            case "response_item", "message" if body.get("role") == "assistant" and body.get("phase") != "commentary":
                self.say(self._message_key(), text_of(body.get("content")))
            case "response_item", "function_call" | "custom_tool_call":
                return [self._asked(body)]
            case "response_item", "function_call_output" | "custom_tool_call_output":
                return self._answered(string(body.get("call_id")), body.get("output"))
        return ()

    def _message_key(self) -> str:
        """A fork gives the records that it copies new times, so no key may hold one."""
        self._said += 1
        return f"{self._turn} {self._said}"

    def _call_key(self, call_id: str) -> str:
        return call_id if len(call_id) >= UNIQUE_ID_LENGTH else f"{self._turn} {self._said} {call_id}"

    def _asked(self, body: Payload) -> Moment:
        call_id, name = string(body.get("call_id")), string(body.get("name"))
        arguments = body["input"] if "input" in body else json_object(string(body.get("arguments")))
        call = self._open_calls[call_id] = HOST.call(name, arguments, self.cwd)
        return self.asked(self._call_key(call_id), call_id, None if name in (*_SCRIPTS, _POLL) else call)

    def _item(self, item: Payload) -> Iterator[Moment]:
        self._has_items = True
        call_id = string(item.get("id"))
        match item.get("type"):
            case "UserMessage":
                yield from self.prompt(self._message_key(), text_of(item.get("content")))
            case "HookPrompt":
                yield from self.stop()
            case "FileChange":
                yield from self._patched(call_id, item, item.get("status") == "completed")
            case "CommandExecution" if item.get("status") != "declined":
                call = HOST.call("Bash", {"command": item.get("command")}, self.cwd)
                result = exited(string(item.get("aggregated_output")), integer(item.get("exit_code")))
                yield self._inner(call_id, self._open_calls.get(call_id, call), result)

    def _patched(self, call_id: str, body: Payload, applied: bool) -> Iterator[Moment]:
        if call_id not in self._open_calls:  # Else its own answer is still to come.
            paths = tuple(absolute(name, self.cwd) for name in mapping(body.get("changes")))
            diffs = "\n".join(string(mapping(it).get("unified_diff")) for it in mapping(body.get("changes")).values())
            result = Result("ok" if applied else "failed", string(body.get("stdout" if applied else "stderr")))
            yield self._inner(call_id, Call("edit", "apply_patch", {"command": diffs}, paths=paths), result)

    def _inner(self, call_id: str, call: Call, result: Result) -> Moment:
        """A command or a patch that the transcript reports by itself. A script's has had no `before_tool` yet."""
        scripted = call_id not in self._open_calls and all(call_id != it[0] for it in self._processes.values())
        before = self.asked("", call_id, call).events if scripted else ()
        return self.ended(f"item {self._call_key(call_id)}", [*before, *self._once(call_id, call, result)], False)

    def _once(self, call_id: str, call: Call, result: Result) -> list[Event]:
        if (key := self._call_key(call_id)) in self._reported:
            return []
        self._reported.add(key)
        return [self.event(call_id, call, result)]

    def _answered(self, call_id: str, output: object) -> Iterator[Moment]:
        if (call := self._open_calls.pop(call_id, None)) is None:
            return
        key = self._call_key(call_id)
        if call.host_tool in _SCRIPTS:
            yield self.ended(key, *self._script_ended(call_id, call, output))
            return
        text, earlier = text_of(output), ""
        process = str(call.input.get("session_id"))
        if call.host_tool == _POLL:
            call_id, call, earlier = self._processes.pop(process, (call_id, Call("shell", _POLL, {}), ""))
        result = _result(call, text)
        result = result._replace(output=earlier + result.output)
        if result.status == "running":  # Hooks hear of it only if the model polls it to the end.
            started = re.search(r"session ID (\w+)", text[:300])
            self._processes[started[1] if started else process] = call_id, call, result.output[-_KEPT_OUTPUT:]
            yield self.ended(key, [], False)
        else:
            yield self.ended(key, self._once(call_id, call, result), result.status == "failed")

    def _script_ended(self, call_id: str, script: Call, output: object) -> tuple[list[Event], bool]:
        parts = [text_of(part) for part in items(output)] or [string(output)]
        source = string(script.input.get("input"))
        patch = HOST.call("apply_patch", source.replace("\\n", "\n"), self.cwd)
        if (result := HOST.result(patch, parts[-1].removeprefix("Script error:\n"))).status == "failed":
            return [self.event(call_id, patch, result)], True
        events: list[Event] = []
        if not self._has_items:
            commands = [json_object(f'{{"cmd":{quoted}}}') for quoted in _SCRIPTED_COMMAND.findall(source)]
            ends = [end for end in map(json_object, parts) if "exit_code" in end]
            for number, end in enumerate(ends):
                call = HOST.call("exec_command", commands[number] if len(commands) == len(ends) else {}, self.cwd)
                result = exited(string(end.get("output")), integer(end["exit_code"]))
                events.append(self.event(f"{call_id}-{number}", call, result))
        return events, any(map(_SCRIPTED_FAILURE.search, parts))


def _result(call: Call, text: str) -> Result:
    if text.startswith('{"output":') and "metadata" in (wrapped := json_object(text)):
        return exited(string(wrapped["output"]), integer(mapping(wrapped["metadata"]).get("exit_code")))
    return HOST.result(call, text)


HISTORY = CodexHistory
