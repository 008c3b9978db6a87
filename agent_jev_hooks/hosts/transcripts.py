"""The records in a transcript file, one at a time, whether it is JSON Lines or one JSON document."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import ijson  # type: ignore[import-untyped]
import msgspec

from agent_jev_hooks.hosts.base import Payload

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE = 16 * 2**20
HEAD = 256 * 1024

_HALF_CHARACTER = re.compile(r"\\ud[c-f]\w\w(?<!\\ud[89ab]..\\ud...)")
"""The second half of a surrogate pair, where a host cut off the first. ijson would stop at it."""
_decode = msgspec.json.Decoder(dict[str, Any]).decode


@dataclass
class Meter:
    progress: Callable[[int], None] = lambda size: None
    unreadable: int = 0
    """Lines. The rest of a document or an archive that breaks off counts as one."""


def records(path: Path, meter: Meter) -> Iterator[Payload]:
    """Of a document, first what stands before its `messages`, then each message."""
    try:
        with _MeteredFile(path, meter) as raw:
            data: Any = io.BufferedReader(raw, HEAD)
            if path.suffix == ".zst":
                data = io.BufferedReader(zstd.ZstdFile(data), HEAD)
            encoding = json.detect_encoding(data.peek()[:4])
            head = data.peek().decode(encoding, errors="replace")
            file = io.TextIOWrapper(data, encoding, errors="replace", newline="\n")
            start = head.find("{")
            header = _header(head[start:]) if start >= 0 and '"messages"' in head else None
            if header is None:
                yield from _lines(file, meter)
            else:
                yield header
                file.read(start)  # `opencode export` prints a line first.
                yield from _messages(file)
    except (OSError, EOFError, ValueError, zstd.ZstdError, ijson.JSONError):
        meter.unreadable += 1


def record(line: str | bytes, meter: Meter) -> Payload:
    """The object on one line, or an empty one."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return _decode(line)
    with suppress(ValueError, RecursionError):  # Hosts cut text inside a surrogate pair, which only `json` reads.
        if isinstance(value := json.loads(line), dict):
            return value
    meter.unreadable += bool(line.strip())
    return {}


class _MeteredFile(io.FileIO):
    def __init__(self, path: Path, meter: Meter) -> None:
        super().__init__(path)
        self._meter = meter

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._meter.progress(size)
        return size


def _lines(file: IO[str], meter: Meter) -> Iterator[Payload]:
    while line := file.readline(MAX_LINE):
        if len(line) < MAX_LINE:
            if found := record(line, meter):
                yield found
            continue
        meter.unreadable += 1
        while line and not line.endswith("\n"):
            line = file.readline(MAX_LINE)


def _header(head: str) -> Payload | None:
    """What stands before `messages` in the first object, or None if that has no such list."""
    builder = ijson.ObjectBuilder()
    with suppress(ijson.JSONError, ValueError):
        for prefix, event, value in ijson.parse(head.encode(), use_float=True, buf_size=1024):
            if (prefix, event) == ("messages", "start_array"):
                return dict(builder.value)
            if (prefix, event) == ("", "end_map"):
                break
            builder.event(event, value)
    return None


def _messages(file: IO[str]) -> Iterator[Payload]:
    def read(size: int) -> bytes:
        whole_lines = size and file.read(size) + file.readline(HEAD)
        return _HALF_CHARACTER.sub(r"\\ufffd", whole_lines or "").encode()

    for message in ijson.items(SimpleNamespace(read=read), "messages.item", use_float=True):
        if isinstance(message, dict):
            yield message
