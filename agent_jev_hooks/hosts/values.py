"""Reading a host's JSON, in which any field may be missing or of another type in the next release."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def integer(value: object) -> int | None:
    return value if type(value) is int else None


def mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def json_object(text: str | bytes) -> Mapping[str, Any]:
    """The object that `text` spells, or an empty one."""
    try:
        return mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def text_of(content: object) -> str:
    """The text in a tool's answer: a string, a content block, or a list of either."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return string(content.get("text")) or text_of(content.get("content"))
    return string(content)


def absolute(path: str, cwd: Path) -> Path:
    """With `..` folded away, and no look at the disk."""
    return Path(os.path.normpath(os.path.join(cwd, path)))


def tail(path: object, size: int) -> bytes:
    """The last `size` bytes of a file that a payload names; empty if there is no such file."""
    name = string(path)
    if not os.path.isfile(name):
        return b""
    try:
        with open(name, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)
    except OSError:
        return b""


def saved_output(path: object) -> str:
    """The end of an output that the host kept in a file. That is where a run's summary is."""
    return tail(path, 16_000).decode(errors="replace")


def latest_records(path: object, size: int = 256_000) -> Iterator[Mapping[str, Any]]:
    """The whole records in the last `size` bytes of a JSON Lines transcript, newest first, parsed as needed."""
    data = tail(path, size)
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        if start < end and (record := json_object(data[start:end])):
            yield record
        end = start - 1


def write_records(path: Path, *records: Mapping[str, Any]) -> str:
    """Make up a transcript, and return its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="ascii")
    return str(path)
