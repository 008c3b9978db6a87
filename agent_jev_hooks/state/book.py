"""One append-only file of ledger entries and gates' memory, mirrored in this process.

Its first line says what it is; each other line is an entry or a remembered value. Several processes may append, so
every change first reads what the others wrote.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from agent_jev_hooks.facts import Entry, Failure, Step
from agent_jev_hooks.state import files
from agent_jev_hooks.state.log import log_fault

VERSION = 1
MAX_BYTES = 512 * 1024  # Past this, the file is cut down to the newest entries and values that fit these:
KEPT_ENTRY_BYTES = 256 * 1024
KEPT_VALUE_BYTES = 128 * 1024
TURN = "turn/"
_DEFAULTS = Entry._field_defaults
_compact_json = json.JSONEncoder(separators=(",", ":")).encode


class Book:
    def __init__(
        self, path: Path | None, title: Mapping[str, str], lock: Callable[[], AbstractContextManager[bool]]
    ) -> None:
        """`path` is None for a book that is only in memory. `lock` yields whether other processes are kept out."""
        self._path, self._lock = path, lock
        self._title = _line({"kind": "title", "version": VERSION, **title})
        self.complete = True
        """False once something of this turn could not be saved."""
        self._forget()

    def _forget(self) -> None:
        self.entries: list[Entry] = []
        self.by_key: dict[str, Entry] = {}
        self.fingerprints: set[str] = set()
        self.values: dict[str, Any] = {}
        self.turn_began = 0.0
        self._inode = self._size = 0
        self._torn = self._newer = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the lock and be up to date. `add` and `remember` belong inside."""
        with self._lock() as exclusive:
            with self._saving():
                self._catch_up()
            if self._size > MAX_BYTES and exclusive and not self._newer:
                with self._saving():
                    self._cut_down()
            yield

    def add(self, *entries: Entry) -> None:
        for entry in entries:
            self._take(entry)
        self._append(b"".join(map(_entry_line, entries)))

    def remember(self, name: str, value: Any) -> None:
        self._keep(name, value)
        self._append(_value_line(name, value))

    def _take(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.by_key[entry.key] = entry
        if entry.failure:
            self.fingerprints.add(entry.failure.fingerprint)
        elif entry.kind == "prompt":
            self.turn_began, self.complete = entry.time, True
            self.values = {name: value for name, value in self.values.items() if not name.startswith(TURN)}

    def _keep(self, name: str, value: Any) -> None:
        self.values.pop(name, None)  # The newest comes last.
        if value is not None:
            self.values[name] = value

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.complete = False
            log_fault("ledger", f"Cannot keep the ledger: {error}")

    def _catch_up(self) -> None:
        if self._path is None:
            return
        try:
            status = os.stat(self._path)
        except FileNotFoundError:
            if self._inode or len(self.entries) > MAX_BYTES >> 8:  # Deleted, or never saved and so never cut down.
                self._forget()
            return
        if status.st_ino != self._inode or status.st_size < self._size:
            self._forget()
            self._inode = status.st_ino
        if status.st_size > self._size:
            with open(self._path, "rb") as file:
                file.seek(self._size)
                self._read(file.read())

    def _read(self, data: bytes) -> None:
        self._size += len(data)
        self._torn = not data.endswith(b"\n")
        for line in data.decode(errors="replace").split("\n"):
            with suppress(ValueError, TypeError, KeyError):  # A line that a crash or a full disk cut short.
                record = json.loads(line)
                if record["kind"] == "title":
                    self._newer = record["version"] > VERSION
                elif self._newer:
                    break
                elif record["kind"] == "value":
                    self._keep(record["name"], record["value"])
                else:
                    self._take(_entry(record))

    def _append(self, data: bytes) -> None:
        data = (b"\n" if self._torn else b"" if self._size else self._title) + data
        with self._saving():
            if self._newer:
                raise OSError(f"{self._path} was written by a newer version")
            if self._path:
                status = files.append(self._path, data)
                if status.st_size != self._size + len(data):  # Another process wrote too, with the lock stuck.
                    self._inode = -1
                    return
                self._inode = status.st_ino
            self._size += len(data)
            self._torn = False

    def _cut_down(self) -> None:
        entries = _newest(map(_entry_line, reversed(self.entries)), KEPT_ENTRY_BYTES)
        dropped = self.entries[: len(self.entries) - len(entries)]
        # However long a turn runs, its start and its stop blocks stay, or the cap on blocks would start over.
        this_turn = [entry for entry in dropped if entry.time >= self.turn_began]
        pinned = [entry for entry in this_turn if entry.kind == "prompt" or entry.sent_back]
        values = _newest((_value_line(*item) for item in reversed(self.values.items())), KEPT_VALUE_BYTES)
        data = b"".join([self._title, *map(_entry_line, pinned), *entries, *values])
        if self._path:
            files.replace(self._path, data)
        self._forget()
        self._read(data)
        self._inode = os.stat(self._path).st_ino if self._path else 0


def _newest(lines: Iterable[bytes], room: int) -> list[bytes]:
    """Of lines given newest first, those that fit, oldest first."""
    kept = []
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        kept.append(line)
    return kept[::-1]


def _line(record: Mapping[str, Any]) -> bytes:
    return _compact_json(record).encode() + b"\n"


def _value_line(name: str, value: Any) -> bytes:
    return _line({"kind": "value", "name": name, "value": value})


def _entry_line(entry: Entry) -> bytes:
    fields = zip(Entry._fields, entry, strict=True)
    return _line({name: value for name, value in fields if name not in _DEFAULTS or value != _DEFAULTS[name]})


def _entry(record: dict[str, Any]) -> Entry:
    if "steps" in record:
        record["steps"] = tuple(Step(*step) for step in record["steps"])
    if "failure" in record:
        record["failure"] = Failure(*record["failure"])
    return Entry(**record)
