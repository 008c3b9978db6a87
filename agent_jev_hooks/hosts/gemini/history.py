"""Gemini CLI's transcripts: one JSON document, or JSON Lines in which a message is written again as it grows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, islice
from pathlib import Path

from agent_jev_hooks.hosts.base import Payload
from agent_jev_hooks.hosts.gemini.adapter import HOST
from agent_jev_hooks.hosts.gemini.wiring import WIRING
from agent_jev_hooks.hosts.history import Heading, History, Moment, seconds
from agent_jev_hooks.hosts.transcripts import Meter, records
from agent_jev_hooks.hosts.values import items, mapping, string, text_of

_SEARCHED_RECORDS = 40
_ABSOLUTE_PATH = re.compile(r"/[\w.@+/-]++")
_EXIT_CODE = re.compile(r"^Exit Code: (-?[1-9]\d{0,9})$", re.MULTILINE)


class GeminiHistory(History):
    host, folder_key = HOST.name, HOST.folder_key

    @classmethod
    def find(cls) -> Iterable[Path]:
        return (WIRING.folder() / "tmp").glob("*/chats/**/*.json*")

    @classmethod
    def heading(cls, record: Payload, path: Path) -> Heading | None:
        if "projectHash" not in record and record.get("type") != "gemini":
            return None
        session, agent = string(record.get("sessionId")), ""
        if record.get("kind") == "subagent":  # Its file is in a folder named after the main session.
            session, agent = path.parent.name if path.parent.parent.name == "chats" else session, session
        folder = _project(path, string(record.get("projectHash")))
        return Heading(session, agent, folder, seconds(record.get("startTime") or record.get("timestamp")))

    @cached_property
    def _seen(self) -> set[str]:
        return set()

    def read(self, record: Payload) -> Iterator[Moment]:
        if (kind := record.get("type")) is None:
            return
        self.time = seconds(record.get("timestamp"), self.time)
        key, text = f"{record.get('id')} {self.time}", text_of(record.get("content"))
        if kind == "gemini":
            self.say(key, text)
            for number, call in enumerate(map(mapping, items(record.get("toolCalls")))):
                self.carry_on()
                if self._is_new(call_key := f"{key} {call.get('id') or number}"):
                    yield from self._call(call_key, call)
        elif kind == "error" or (kind == "info" and "cancelled" in text):
            self.carry_on()
        elif kind == "user" and text and not text.startswith("<session_context>") and self._is_new(key):
            yield from self.prompt(key, text)

    def _is_new(self, key: str) -> bool:
        new = key not in self._seen
        self._seen.add(key)
        return new

    def _call(self, key: str, source: Payload) -> Iterator[Moment]:
        call_id = string(source.get("id"))
        call = HOST.call(string(source.get("name")), source.get("args"), self.cwd)
        yield self.asked(key, call_id, call)
        self.time = seconds(source.get("timestamp"), self.time)
        answers = (mapping(mapping(part).get("functionResponse")) for part in items(source.get("result")))
        response = mapping(next(filter(None, answers), {}).get("response"))
        text, status = string(response.get("error") or response.get("output")), source.get("status")
        text = text.partition("\n\n<hook_context>")[0]  # What hooks said of it, ours included.
        result = HOST.result(call, text, failed=status != "success")
        if status not in ("success", "error"):
            result = result._replace(status="interrupted")
        elif call.tool == "shell" and result.status == "ok" and (code := _EXIT_CODE.search(text, len(text) - 300)):
            # Earlier releases put the command first, and more lines after the code.
            output = text.partition("\nOutput: ")[2].rpartition("\nError: ")[0] or text
            result = result._replace(status="failed", output=output, exit_code=int(code[1]))
        failed = status != "success" or bool(result.exit_code)
        yield self.ended(key, [self.event(call_id, call, result)], failed)


def _project(transcript: Path, project_hash: str) -> str:
    """A transcript holds only a hash of its folder. The host notes the folder nearby; else some call will name it."""
    for parent in transcript.absolute().parents[1:3]:
        with suppress(OSError, ValueError):
            return (parent / ".project_root").read_text(encoding="utf-8").strip()
    for record in islice(records(transcript, Meter()), _SEARCHED_RECORDS):
        for call in map(mapping, items(record.get("toolCalls"))):
            for name in _ABSOLUTE_PATH.findall(repr(call.get("args"))[:500] + repr(call.get("result"))[:500]):
                for folder in accumulate(name.split("/"), lambda parent, part: f"{parent}/{part}"):
                    if sha256(folder.encode()).hexdigest() == project_hash:
                        return folder
    return ""


HISTORY = GeminiHistory
