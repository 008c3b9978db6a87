"""A circuit breaker in a file, so that one outage does not cost every process its whole budget."""

import hashlib
import json
import time
from contextlib import suppress
from typing import NamedTuple

from agent_jev_hooks.judge.errors import TimedOut, Unavailable
from agent_jev_hooks.paths import state_dir
from agent_jev_hooks.state import files

FAILURES = 3
PAUSE_SECONDS = 30.0
LOCK_SECONDS = 0.1


class _State(NamedTuple):
    failures: int = 0
    since: float = 0.0
    """When the last failure came, or the last probe set out."""
    waited: float | None = None
    """The budget that ran out, if that was the last failure. A more patient caller may still try."""
    version: int = 1


class Breaker:
    """After three failed asks in a row it refuses for 30 s, then lets one caller probe.

    It only saves time, so a state folder that cannot be written leaves it closed.
    """

    def __init__(self, url: str, seconds: float) -> None:
        self._url = url
        self._seconds = seconds
        self._path = state_dir() / "breakers" / f"{hashlib.sha256(url.encode()).hexdigest()[:16]}.json"
        self._lock = self._path.with_suffix(".lock")

    def admit(self) -> None:
        """Raise `Unavailable` if this caller should not try now."""
        if not self._is_open(self._read()):
            return
        with suppress(OSError), files.locked(self._lock, LOCK_SECONDS):
            state = self._read()
            rested = time.time() - state.since
            if self._is_open(state) and 0 <= rested < PAUSE_SECONDS:
                wait = max(1, round(PAUSE_SECONDS - rested))
                raise Unavailable(f"{self._url} failed {state.failures} times in a row; not trying again for {wait} s")
            self._write(state._replace(since=time.time()))

    def failed(self, error: Unavailable) -> None:
        waited = self._seconds if isinstance(error, TimedOut) else None
        with suppress(OSError), files.locked(self._lock, LOCK_SECONDS):
            self._write(_State(self._read().failures + 1, time.time(), waited))

    def answered(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _is_open(self, state: _State) -> bool:
        return state.failures >= FAILURES and (state.waited is None or self._seconds <= state.waited)

    def _read(self) -> _State:
        try:
            stored = json.loads(self._path.read_bytes())
            return _State(int(stored["failures"]), float(stored["since"]), stored["waited"] and float(stored["waited"]))
        except (OSError, ValueError, LookupError, TypeError):
            return _State()

    def _write(self, state: _State) -> None:
        files.replace(self._path, json.dumps(state._asdict()).encode())
