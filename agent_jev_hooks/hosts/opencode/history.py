"""OpenCode's sessions: rows in its SQLite database, or the JSON document that `opencode export` prints."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from agent_jev_hooks.facts import digest
from agent_jev_hooks.hosts.base import Payload
from agent_jev_hooks.hosts.history import Heading, History, Moment, Transcript, seconds
from agent_jev_hooks.hosts.opencode.adapter import HOST
from agent_jev_hooks.hosts.transcripts import Meter, record
from agent_jev_hooks.hosts.values import integer, items, mapping, string

_SESSIONS = "SELECT id, parent_id, directory, time_created FROM session"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


class OpenCodeHistory(History):
    host, folder_key = HOST.name, HOST.folder_key

    @classmethod
    def find(cls) -> Iterable[Path]:
        data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"  # On every system.
        return Path(data, "opencode").glob("opencode*.db")

    @classmethod
    def heading(cls, record: Payload, path: Path) -> Heading | None:
        info = mapping(record.get("info"))
        if "directory" not in info and "parts" not in record:
            return None
        started = mapping(info.get("time")).get("created")
        if "parts" in record:  # A message: the session's own fields are missing, or come last.
            return _heading(info.get("sessionID"), None, mapping(info.get("path")).get("cwd"), started)
        return _heading(info.get("id"), info.get("parentID"), info["directory"], started)

    @classmethod
    def in_database(cls, path: Path) -> list[Transcript]:
        try:
            with _connect(path) as database:
                rows = database.execute(_SESSIONS).fetchall()
        except sqlite3.Error:
            return []
        share = path.stat().st_size // max(len(rows), 1)
        return [Transcript(cls.host, *_heading(*row), path, share, partial(_rows, path, row[0], share)) for row in rows]

    def read(self, record: Payload) -> Iterator[Moment]:
        info, parts = mapping(record.get("info")), list(map(mapping, items(record.get("parts"))))
        self.time = seconds(mapping(info.get("time")).get("created"), self.time)
        texts = (string(part.get("text")) for part in parts if part.get("type") == "text" and not part.get("synthetic"))
        text = "\n".join(texts)
        key = f"{self.time} {digest(text)}"  # A fork gives what it copies new ids, and keeps the times.
        if info.get("role") == "user" and text:
            yield from self.prompt(key, text)
        for part in parts:
            if part.get("type") == "tool":
                yield from self._call(f"{key} {part.get('callID')}", part)
        if info.get("role") == "assistant" and info.get("finish") == "stop" and not info.get("summary"):
            self.time = seconds(mapping(info.get("time")).get("completed"), self.time)
            self.say(key, text)
            yield from self.stop()

    def _call(self, key: str, part: Payload) -> Iterator[Moment]:
        state, call_id = mapping(part.get("state")), string(part.get("callID"))
        call = HOST.call(string(part.get("tool")), state.get("input"), self.cwd)
        yield self.asked(key, call_id, call)
        self.time = seconds(mapping(state.get("time")).get("end"), self.time)
        code = integer(mapping(state.get("metadata")).get("exit"))
        if state.get("status") == "error":
            result = HOST.result(call, string(state.get("error")), failed=True)
        elif state.get("status") == "completed":
            # While the hooks were live, their advice was added to the output.
            response = {"output": string(state.get("output")).partition("\n\n[agent-jev] ")[0], "exit": code}
            result = HOST.result_in({"hook_event_name": "PostToolUse", "tool_response": response}, call)
        else:
            return
        yield self.ended(key, [self.event(call_id, call, result)], state["status"] == "error" or bool(code))


def _heading(own: object, parent: object, folder: object, created: object) -> Heading:
    return Heading(string(parent or own), string(own) if parent else "", string(folder), seconds(created))


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))


def _rows(path: Path, session: str, size: int, meter: Meter) -> Iterator[Payload]:
    """A session's messages, shaped as in an export."""
    try:
        with _connect(path) as database:
            for message, info in database.execute(_MESSAGES, (session,)):
                parts = [record(data or "", meter) for (data,) in database.execute(_PARTS, (message,))]
                yield {"info": record(info or "", meter), "parts": parts}
    except sqlite3.Error:
        meter.unreadable += 1
    meter.progress(size)


HISTORY = OpenCodeHistory
