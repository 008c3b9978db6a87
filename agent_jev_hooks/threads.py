"""Run functions on reused daemon threads. Unlike an executor's, a thread that hangs never holds up the exit."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from time import perf_counter
from typing import Any

_idle: list[SimpleQueue["Job"]] = []


class Job:
    """One call of a function, with whatever it returned or raised."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function
        self._running = threading.Lock()
        self._running.acquire()
        self.started = perf_counter()
        self.seconds: float | None = None
        """None until the call has ended."""
        self.value: Any = None
        self.error: BaseException | None = None

    def run(self) -> "Job":
        """Call it on this thread."""
        try:
            self.value = self._function()
        except BaseException as error:
            self.error = error
        self.seconds = perf_counter() - self.started
        return self

    def start(self) -> "Job":
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            threading.Thread(target=_work, args=(inbox,), daemon=True).start()
        inbox.put(self)
        return self

    def wait(self, seconds: float) -> bool:
        """Wait until `seconds` after the job's start, and return whether it has ended."""
        if self.seconds is None:
            self._running.acquire(timeout=max(self.started + seconds - perf_counter(), 0))
        return self.seconds is not None


def _work(inbox: SimpleQueue[Job]) -> None:
    while True:
        job = inbox.get().run()
        _idle.append(inbox)
        job._running.release()
        del job  # It may hold a large payload.
