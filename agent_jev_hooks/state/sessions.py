"""The books of sessions and projects: where each is, and the lock that they share."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.events import Event
from agent_jev_hooks.facts import Entry, digest
from agent_jev_hooks.paths import state_dir
from agent_jev_hooks.state import files
from agent_jev_hooks.state.book import Book
from agent_jev_hooks.state.log import log_fault

SESSIONS, MEMORIES = "sessions", "projects"
MAX_OPEN = 8
PRUNE_EVERY = 100  # sessions


class StoredSession(NamedTuple):
    id: str
    host: str
    project: str
    time: float
    """Of the last write."""


class Sessions:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, everything stays in memory."""
        self.folder = folder
        self.crowded = True
        """Whether it is time to look for ledgers to prune."""
        self._open: dict[str, dict[str, Book]] = {SESSIONS: {}, MEMORIES: {}}
        self._opened = 0
        self._threads = threading.RLock()
        self._lock_stuck = False

    def book(self, event: Event) -> Book:
        session = _stored_id(event.session_id)
        return self._book(SESSIONS, session, {"id": session, "host": event.host, "project": str(event.project)})

    def project_book(self, project: Path) -> Book:
        return self._book(MEMORIES, str(project), {"project": str(project)})

    def stored(self) -> list[StoredSession]:
        """The sessions on disk, newest first."""
        found = []
        for path in (self.folder / SESSIONS).glob("*.jsonl") if self.folder else ():
            with suppress(OSError, ValueError, KeyError, TypeError), path.open("rb") as file:
                title = json.loads(file.readline())
                found.append(StoredSession(title["id"], title["host"], title["project"], path.stat().st_mtime))
        return sorted(found, key=lambda session: session.time, reverse=True)

    def entries(self, session_id: str) -> Sequence[Entry]:
        book = Book(self._path(SESSIONS, _stored_id(session_id)), {}, self._reading)
        with book.opened():
            return book.entries

    def _path(self, shelf: str, name: str) -> Path | None:
        return self.folder and self.folder / shelf / f"{digest(name)}.jsonl"

    def _book(self, shelf: str, name: str, title: Mapping[str, str]) -> Book:
        with self._threads:
            books = self._open[shelf]
            if (book := books.pop(name, None)) is None:
                book = Book(self._path(shelf, name), title, self._locked)
                self._opened += 1
                self.crowded |= self._opened % PRUNE_EVERY == 0
            books[name] = book
            if len(books) > MAX_OPEN:
                del books[next(iter(books))]
            return book

    @contextmanager
    def _reading(self) -> Iterator[bool]:
        yield False

    @contextmanager
    def _locked(self) -> Iterator[bool]:
        """Yield whether other processes are kept out.

        If the lock cannot be had, work goes on without it. Appends do not overwrite each other, so the worst that can
        happen is that an event delivered to two processes at once counts twice.
        """
        with self._threads, ExitStack() as held:
            exclusive = self.folder is None
            if self.folder:
                try:
                    patience = 0 if self._lock_stuck else files.LOCK_SECONDS
                    held.enter_context(files.locked(self.folder / "ledgers.lock", patience))
                    exclusive = True
                except OSError as error:
                    if not self._lock_stuck:
                        log_fault("ledger", f"Going on without the lock: {error}")
                self._lock_stuck = not exclusive
            yield exclusive


def last_seen() -> dict[str, float]:
    """When each host last sent an event."""
    return {session.host: session.time for session in reversed(Sessions(state_dir()).stored())}


def _stored_id(session_id: str) -> str:
    return session_id if len(session_id) <= 200 else digest(session_id)
