"""Delete the oldest ledgers. The counts are kept elsewhere and outlive them."""

import os
import time
from contextlib import suppress
from pathlib import Path

from agent_jev_hooks.state.sessions import MEMORIES, SESSIONS

DAY = 24 * 3600


def prune(state: Path, workers: str) -> None:
    _keep_newest(state / SESSIONS, days=30, files=2000, size=100 << 20)
    _keep_newest(state / MEMORIES, days=365, files=500, size=50 << 20)
    if workers:
        _keep_newest(Path(workers), days=30, files=1000, size=1 << 20)


def _keep_newest(folder: Path, *, days: int, files: int, size: int) -> None:
    found = []
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                found.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    oldest, total = time.time() - days * DAY, 0
    for rank, (written, length, path) in enumerate(sorted(found, reverse=True)):
        total += length
        if written < oldest or rank >= files or total > size:
            with suppress(OSError):
                os.unlink(path)
