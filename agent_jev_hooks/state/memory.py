"""What a gate keeps between events."""

import json
from collections.abc import Callable
from typing import Any

from agent_jev_hooks.facts import digest
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.state.book import TURN, Book

MAX_VALUE_BYTES = 8192


class Shelf:
    """One gate's named values in one scope. The least recently set are dropped once a scope holds 128 KB."""

    def __init__(self, book: Book, prefix: str, read_only: bool) -> None:
        self._book, self._prefix, self._read_only = book, prefix, read_only

    def get(self, name: str, default: Any = None) -> Any:
        with self._book.opened():
            value = self._book.values.get(self._key(name))
        return default if value is None else _copied(value, str)

    def set(self, name: str, value: Any) -> None:
        """Keep a JSON value of up to 8 KB, with its strings redacted. None removes the name."""
        if len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) > MAX_VALUE_BYTES:
            raise ValueError(f"the value for {name!r} is over {MAX_VALUE_BYTES} bytes of JSON")
        if not self._read_only:
            with self._book.opened():
                self._book.remember(self._key(name), _copied(value, redact))

    def add(self, name: str, amount: int = 1) -> int:
        """Add to a counter and return its total. Parallel events never lose a count."""
        with self._book.opened():
            total: int = self._book.values.get(self._key(name), 0)
            if not self._read_only:
                total += amount
                self._book.remember(self._key(name), total)
        return total

    def _key(self, name: str) -> str:
        return self._prefix + digest(name)  # A name may be a command or a path, of any length and with a secret in it.


class Memory:
    """A gate's own values, by how long they last."""

    def __init__(self, gate: str, session: Book, project: Callable[[], Book], read_only: bool = False) -> None:
        self._gate, self._session, self._project, self._read_only = gate, session, project, read_only

    @property
    def turn(self) -> Shelf:
        """Until the user's next prompt."""
        return Shelf(self._session, f"{TURN}{self._gate}/", self._read_only)

    @property
    def session(self) -> Shelf:
        """For this session, shared with its subagents."""
        return Shelf(self._session, f"session/{self._gate}/", self._read_only)

    @property
    def project(self) -> Shelf:
        """For every session in this project."""
        return Shelf(self._project(), f"{self._gate}/", self._read_only)


def _copied(value: Any, text: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return text(value)
    if isinstance(value, dict):
        return {text(str(name)): _copied(item, text) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_copied(item, text) for item in value]
    return value
