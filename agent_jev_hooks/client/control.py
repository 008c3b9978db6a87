"""Find and end workers. A worker holds its lock file for life; its card gives its process id and its project."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks import client
from agent_jev_hooks.client.start import load_site

STOP_SECONDS = 10.0


class Resident(NamedTuple):
    address: str
    pid: int
    project: str


def residents() -> list[Resident]:
    folder = client.workers_folder(os.environ)
    cards = sorted(Path(folder).glob("*.card")) if folder else []
    return [worker for card in cards if (worker := _resident(str(card.with_suffix(""))))]


def stop_all() -> int:
    """End every worker, wait until each has written what it had, and return how many there were."""
    workers = residents()
    for worker in workers:
        _ask_to_stop(worker)
    for worker in workers:
        if _is_alive(worker.address, STOP_SECONDS):
            kill(worker.address)
    return len(workers)


def kill(address: str) -> None:
    if worker := _resident(address):
        with suppress(OSError):
            os.kill(worker.pid, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        _is_alive(address, 0.3)


def _ask_to_stop(worker: Resident) -> None:
    with suppress(OSError, ValueError):
        if sys.platform == "win32":
            client.deliver(worker.address, bytes(4))
        else:
            os.kill(worker.pid, signal.SIGTERM)
            os.kill(worker.pid, signal.SIGCONT)


def _resident(address: str) -> Resident | None:
    try:
        first, machine, project = Path(address + ".card").read_text("utf-8").split("\n", 2)
        worker = Resident(address, int(first.split()[0]), project)
    except (OSError, ValueError, IndexError):
        return None
    return worker if machine == client.machine() and _is_alive(address, 0) else None


def _is_alive(address: str, patience: float) -> bool:
    load_site()
    from agent_jev_hooks.state.files import locked

    try:
        with locked(Path(address + ".lock"), patience):
            return False
    except TimeoutError:
        return True
