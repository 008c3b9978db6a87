"""Reading a host's JSON, in which any field may be missing or of another type in the next release."""

import json
import os
from collections.abc import Mapping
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
    except ValueError:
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
