"""Reading the files that users write."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from agent_jev_hooks.skills.definition import SkillError

T = TypeVar("T")

MAX_BYTES = 8 * 2**20


def read_text(path: Path) -> str:
    """A BOM is kept, for lint to see."""
    with blaming(path):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        return path.read_text(encoding="utf-8")


def read_as(path: Path, kind: type[T]) -> T:
    """A TOML file, or under any other suffix a JSON file."""
    text = read_text(path).removeprefix("\ufeff")
    with blaming(path):
        # By way of JSON, since skills take JSON, which has no dates.
        value = msgspec.toml.decode(text) if path.suffix.lower() == ".toml" else json.loads(text)
        return msgspec.json.decode(msgspec.json.encode(value), type=kind)


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Turn a failure to read or parse into a `SkillError` that names its source."""
    try:
        yield
    except UnicodeDecodeError:
        raise SkillError(f"{source}: it is not UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise SkillError(f"{source}: it is nested too deeply") from None
    except OSError as error:
        raise SkillError(f"{source}: {error.strerror}") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise SkillError(f"{source}: {error}") from None
