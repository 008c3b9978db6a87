"""Ask many requests at once, in flat memory, and never the same one twice."""

import signal
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from queue import Empty, SimpleQueue

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.core import Judge
from agent_jev_hooks.judge.errors import JudgeError, Misconfigured, Unavailable
from agent_jev_hooks.judge.items import Item
from agent_jev_hooks.judge.journal import Journal, Result, journal_file
from agent_jev_hooks.judge.questions import Request

OUTAGE = 16
"""So many requests in a row without reaching the judge end a batch."""
GRACE_SECONDS = 2.0
"""How long an interrupted batch waits for the answers that it has already paid for."""


def run_batch(
    judge: Judge,
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    fresh: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Result]:
    """A result for each item, in their order, once all have been tried. A failed item costs only itself.

    Each answer is saved as it arrives and reused for a week, unless `fresh`. When the judge is down or set up wrongly,
    the batch ends early: it yields the results so far, then raises the `JudgeError`.
    """
    try:
        with closing(Journal(judge.backend.name)) as journal:
            journal.load(items)
            if fresh:
                journal.forget()
            stopped_by = _Run(judge, journal, jobs or judge.backend.concurrency, progress).finish()
            results = journal.results()
            yield from (result for result in results if result.response) if stopped_by else results
    except sqlite3.Error as error:
        raise UserError(f"cannot keep answers in {journal_file()} ({error}); free some space, or delete it") from None
    if stopped_by:
        raise stopped_by


class _Run:
    """Threads ask, and the caller's thread alone writes. They are daemons, so a hung one cannot hold up Ctrl-C."""

    def __init__(self, judge: Judge, journal: Journal, jobs: int, progress: Callable[[int, int], None]) -> None:
        self._judge = judge
        self._journal = journal
        self._jobs = jobs
        self._progress = progress
        self._total, self._done = journal.count()
        self._waiting: SimpleQueue[tuple[bytes, Request] | None] = SimpleQueue()
        self._finished: SimpleQueue[tuple[bytes, Response | Exception, float]] = SimpleQueue()
        self._in_flight = 0
        self._misses = 0
        self._stopped_by: JudgeError | None = None

    def finish(self) -> JudgeError | None:
        """Ask all that is unanswered. Returns the error that cut the run short, if any."""
        self._progress(self._done, self._total)
        threads = min(self._jobs, self._total - self._done)
        for _ in range(threads):
            threading.Thread(target=self._work, name="judge-batch", daemon=True).start()
        try:
            with _interrupt_put_off() as interrupted:
                for task in self._journal.unanswered():
                    self._in_flight += 1
                    self._waiting.put(task)
                    self._collect(self._jobs - 1, interrupted)
                    if self._stopped_by or interrupted():
                        break
                self._collect(0, interrupted)
        except KeyboardInterrupt:
            deadline = time.monotonic() + GRACE_SECONDS
            self._collect(0, lambda: time.monotonic() > deadline)
            raise
        finally:
            for _ in range(threads):
                self._waiting.put(None)
        return self._stopped_by

    def _work(self) -> None:
        for digest, request in iter(self._waiting.get, None):
            started = time.monotonic()
            try:
                outcome: Response | Exception = self._judge.ask(request.state, request.questions)
            except Exception as error:
                outcome = error
            self._finished.put((digest, outcome, time.monotonic() - started))

    def _collect(self, leaving: int, give_up: Callable[[], bool]) -> None:
        while self._in_flight > leaving and not give_up():
            self._collect_one()

    def _collect_one(self) -> None:
        try:
            digest, outcome, seconds = self._finished.get(timeout=0.2)  # On Windows, Ctrl-C cannot end a longer wait.
        except Empty:
            return
        self._in_flight -= 1
        if isinstance(outcome, Response):
            self._journal.save(digest, outcome, "", seconds)
        elif isinstance(outcome, JudgeError):
            self._journal.save(digest, None, str(outcome), seconds)
        else:
            raise outcome
        self._misses = self._misses + 1 if isinstance(outcome, Unavailable) else 0
        if isinstance(outcome, Misconfigured) or (isinstance(outcome, Unavailable) and self._misses >= OUTAGE):
            self._stopped_by = self._stopped_by or outcome
        self._done += 1
        self._progress(self._done, self._total)


@contextmanager
def _interrupt_put_off() -> Iterator[Callable[[], bool]]:
    """Yield whether Ctrl-C was pressed, and raise it only at the end: raised at once, it could drop a paid answer."""
    pressed: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    if is_ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield lambda: bool(pressed)
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
