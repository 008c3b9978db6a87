"""The state that gates get in a replay: in memory, and watched, so that we know what a session depended on."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from agent_jev_hooks.state.book import Book
from agent_jev_hooks.state.sessions import Sessions


class Watched(dict[str, Any]):
    """Holds what a session wrote to its project's memory, None for a removal, over what was known before it."""

    def __init__(self, known: Mapping[str, Any]) -> None:
        self._known = known
        self.recalled: dict[str, Any] = {}
        """What the session asked of earlier ones, and the answers."""

    def get(self, name: str, default: Any = None, /) -> Any:
        value = self[name] if name in self else self.recalled.setdefault(name, self._known.get(name))
        return default if value is None else value


class _ProjectBook(Book):
    def remember(self, name: str, value: Any) -> None:
        self.values[name] = value


class Scratch(Sessions):
    def __init__(self) -> None:
        super().__init__(None)
        self._project = _ProjectBook(None, {}, lambda: nullcontext(True))

    def begin(self, known: Mapping[str, Any]) -> Watched:
        """Forget the last session, and start one in a project whose memory is `known`."""
        super().__init__(None)
        self._project.values = watched = Watched(known)
        return watched

    def project_book(self, project: Path) -> Book:
        return self._project
