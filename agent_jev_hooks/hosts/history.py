"""Past sessions: finding the hosts' transcripts, and reading them as the events that the hooks would have had."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from agent_jev_hooks import hosts
from agent_jev_hooks.events import Event, PromptEvent, SessionStartEvent, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Call, Payload, Result
from agent_jev_hooks.hosts.common import PENDING, Origin
from agent_jev_hooks.hosts.transcripts import Meter, records
from agent_jev_hooks.hosts.values import absolute, string

HOSTS = ("claude-code", "codex", "gemini", "opencode")
SUFFIXES = (".json", ".jsonl", ".zst", ".db")
OPENING_RECORDS = 200
"""How far into a file to look for a sign of its host."""
UNIQUE_ID_LENGTH = 16
"""Some models number their calls from 0 in every session, so a shorter id says nothing by itself."""
LAST_TIME = 2**33


class Transcript(NamedTuple):
    host: str
    session: str
    """The main agent's, also for a subagent's transcript."""
    agent: str
    folder: str
    """Where the session began. Empty if the transcript does not say."""
    started: float
    path: Path
    size: int
    records: Callable[[Meter], Iterator[Payload]]


class Moment(NamedTuple):
    time: float
    key: str
    """The same in every copy of a transcript, and in a session that resumes it."""
    events: Sequence[Event] = ()
    calls: int = 0
    failed: int = 0


class Heading(NamedTuple):
    """What a transcript says of itself. The fields are those of `Transcript`."""

    session: str
    agent: str
    folder: str
    started: float


class History:
    """Reads one transcript. A subclass knows one host's records, and words them with the methods here."""

    host: ClassVar[str]
    folder_key: ClassVar[str] = ""
    """The shell tool's argument that names the folder to run in."""

    @classmethod
    def find(cls) -> Iterable[Path]:
        """This user's transcripts."""
        raise NotImplementedError

    @classmethod
    def heading(cls, record: Payload, path: Path) -> Heading | None:
        """None unless this early record shows that the file is this host's."""
        raise NotImplementedError

    @classmethod
    def in_database(cls, path: Path) -> list[Transcript]:
        return []

    def read(self, record: Payload) -> Iterable[Moment]:
        raise NotImplementedError

    def __init__(self, transcript: Transcript, project: Path, env: Mapping[str, str], before_tool: bool) -> None:
        """Without `before_tool`, a call has an event only when it ends."""
        self.transcript, self.project, self.env, self.before_tool = transcript, project, env, before_tool
        self.agent, self.time = transcript.agent, transcript.started
        self.cwd = Path(transcript.folder or project)
        self.running: set[str] = set()
        self.last_words: tuple[str, str, float] | None = None
        """The key, text and time of a message that no call has followed. Few transcripts mark the end of a turn."""

    def moments(self, meter: Meter) -> Iterator[Moment]:
        if not self.agent:
            start = SessionStartEvent(**self.origin({}))
            yield Moment(self.time, f"start {self.transcript.session}", [start])
        for record in self.transcript.records(meter):
            yield from self.read(record)
        yield from self.stop()

    def origin(self, raw: Payload) -> Origin:
        return {
            "host": self.host,
            "session_id": self.transcript.session,
            "agent_id": self.agent,
            "cwd": self.cwd,
            "project": self.project,
            "time": self.time,
            "env": self.env,
            "raw": raw,
        }

    def prompt(self, key: str, text: str) -> Iterator[Moment]:
        yield from self.stop()
        if not self.agent:
            self.running.clear()
            event = PromptEvent(**self.origin({"id": key}), text=text)
            yield Moment(self.time, f"prompt {key}", [event])

    def say(self, key: str, text: str) -> None:
        if text.strip() and not self.agent:
            self.last_words = key, text, self.time

    def carry_on(self) -> None:
        """The last message did not end the turn: a call followed, or the user broke in."""
        if not self.agent:
            self.last_words = None

    def stop(self) -> Iterator[Moment]:
        if self.last_words and not self.agent:
            (key, text, time), self.last_words = self.last_words, None
            origin: Origin = self.origin({"id": key}) | {"time": time}
            yield Moment(time, f"stop {key}", [StopEvent(**origin, message=text, background=bool(self.running))])

    def asked(self, key: str, call_id: str, call: Call | None) -> Moment:
        """With no `call`, it is counted, and is nothing that a hook would hear of."""
        self.carry_on()
        events = [self.event(call_id, call, PENDING)] if call and self.before_tool else []
        return Moment(self.time, f"call {key}", events, calls=1)

    def ended(self, key: str, events: Sequence[Event], failed: bool) -> Moment:
        return Moment(self.time, f"result {key}", events, failed=failed)

    def event(self, call_id: str, call: Call, result: Result) -> ToolEvent:
        if result.status == "running":
            self.running.add(call_id)
        raw = {"tool_name": call.host_tool, "tool_input": call.input, "tool_use_id": call_id}
        origin = self.origin(raw)
        if call.tool == "shell" and (folder := string(call.input.get(self.folder_key))):
            origin["cwd"] = absolute(folder, self.cwd)
        return ToolEvent(**origin, **call._asdict(), **result._asdict(), call_id=call_id)


def seconds(stamp: Any, default: float = 0.0) -> float:
    """A time given in ISO 8601, or as milliseconds."""
    with suppress(ValueError, TypeError, OverflowError, OSError):
        time: float = datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else stamp / 1000
        if 0 <= time < LAST_TIME:
            return time
    return default


@cache
def reader(host: str) -> type[History]:
    history: type[History] = import_module(f"{hosts.package(host)}.history").HISTORY
    return history


def found_files() -> list[Path]:
    return [path for host in HOSTS for path in sorted(reader(host).find())]


def files_under(folder: Path) -> list[Path]:
    names = ((parent, name) for parent, _, files in os.walk(folder) for name in files)
    return sorted(Path(parent, name) for parent, name in names if name.lower().endswith(SUFFIXES))


def transcripts_in(path: Path) -> list[Transcript]:
    """None for a file that is no transcript, and many for a database."""
    if not path.is_file():
        return []
    if path.suffix == ".db":
        return [transcript for host in HOSTS for transcript in reader(host).in_database(path)]
    status = path.stat()
    for record in islice(records(path, Meter()), OPENING_RECORDS):
        for host in HOSTS:
            if heading := reader(host).heading(record, path):
                session, agent, folder, started = heading
                read = partial(records, path)
                started = started or status.st_mtime
                return [Transcript(host, session or str(path), agent, folder, started, path, status.st_size, read)]
    return []
