"""The resident process that keeps the runner loaded. It is a cache: killing it loses nothing that was answered.

The main thread does the chores that follow replies. One thread waits at the door, and serves the event that comes.
"""

import gc
import marshal
import os
import signal
import socket
from contextlib import ExitStack, suppress
from functools import partial
from io import BufferedIOBase
from queue import Empty, SimpleQueue
from time import monotonic, sleep
from typing import Literal

from agent_jev_hooks.client import FINAL, STANDBY
from agent_jev_hooks.state.log import logged
from agent_jev_hooks.threads import Job
from agent_jev_hooks.worker.door import Door
from agent_jev_hooks.worker.service import Request, Service

IDLE_SECONDS = 15 * 60
CHORE_DELAY_SECONDS = 1.0
DRAIN_SECONDS = 7.0


def run(address: str) -> None:
    """Answer the request on stdin. Stay at `address`, if there is one and no other worker has it."""
    requests, replies = _take_stdio()
    worker = Worker()
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        signal.signal(number, lambda *_: worker.inbox.put("retire"))
    with logged("worker"), ExitStack() as residence:
        request = _read_request(requests)
        door = None
        if address and request:
            with suppress(OSError):
                door = residence.enter_context(Door(address, request.env.get("CLAUDE_PROJECT_DIR") or request.cwd))
                Job(partial(worker.admit, door)).start()
        with suppress(OSError), requests, replies:
            worker.answer(request, replies)
        del request
        gc.freeze()
        gc.enable()
        if door:
            worker.stay()
            door.shut()
        worker.drain()
        worker.service.do_chores()


class Worker:
    def __init__(self) -> None:
        self.service = Service()
        self.inbox: SimpleQueue[Literal["chores", "retire"]] = SimpleQueue()
        self._guests: set[socket.socket] = set()
        self._last_event = monotonic()
        self._chores_planned = False
        self._retiring = False

    def admit(self, door: Door) -> None:
        """Serve the next client, unless the worker is out of date. A client that is turned away starts the successor.

        Another thread takes over the door, so that the event need not wait for one to wake.
        """
        with logged("worker"):
            if not (guest := door.accept()):
                return
            self._guests.add(guest)
            if not (self._retiring or self.service.watch.changed()):
                Job(partial(self.admit, door)).start()
                self._host(door, guest)
                return
            door.shut()
            self._see_off(guest)
        self.inbox.put("retire")

    def _host(self, door: Door, guest: socket.socket) -> None:
        try:
            with suppress(OSError), guest.makefile("rwb") as stream:
                if door.greet(guest):
                    self.answer(_read_request(stream), stream)
        finally:
            self._see_off(guest)

    def _see_off(self, guest: socket.socket) -> None:
        guest.close()
        self._guests.discard(guest)

    def answer(self, request: Request | None, replies: BufferedIOBase) -> None:
        def send(mark: bytes, reply: bytes) -> None:
            replies.write(mark + reply + b"\n")
            replies.flush()

        try:
            if request:
                send(FINAL, self.service.answer(request, partial(send, STANDBY)))
        finally:
            self._last_event = monotonic()
            if request is None or self.service.has_stuck_gate():
                self.inbox.put("retire")
            elif self.service.has_chores and not self._chores_planned:
                self._chores_planned = True
                self.inbox.put("chores")

    def stay(self) -> None:
        """Sleep between chores, until told to retire or left idle."""
        idle = float(os.environ.get("AGENT_JEV_IDLE_SECONDS") or IDLE_SECONDS)
        chores_due = float("inf")
        while (now := monotonic()) < self._last_event + idle:
            if now >= chores_due:
                chores_due, self._chores_planned = float("inf"), False
                self.service.do_chores()
                continue
            with suppress(Empty):
                if self.inbox.get(timeout=min(chores_due, self._last_event + idle) - now) == "retire":
                    return
                chores_due = monotonic() + CHORE_DELAY_SECONDS

    def drain(self) -> None:
        """Let the events in hand finish."""
        self._retiring = True
        deadline = monotonic() + DRAIN_SECONDS
        while self._guests and monotonic() < deadline:
            sleep(0.005)


def _take_stdio() -> tuple[BufferedIOBase, BufferedIOBase]:
    """Move the client's pipes away from stdin and stdout, where a gate could read or write them."""
    pipes = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    return os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")


def _read_request(stream: BufferedIOBase) -> Request | None:
    """The next request, or None for an empty header, which asks the worker to stop."""
    length = int.from_bytes(_read(stream, 4))
    if not length:
        return None
    host, env, cwd, seconds, size = marshal.loads(_read(stream, length))
    return Request(host, env, cwd, monotonic() + seconds, _read(stream, size) if size >= 0 else None)


def _read(stream: BufferedIOBase, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise ConnectionError("the client went away")
    return data
