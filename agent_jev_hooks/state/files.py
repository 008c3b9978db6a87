"""Private files, written whole or not at all, and the lock around them."""

import os
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

LOCK_SECONDS = 1.0


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def open_private(path: Path, flags: int) -> int:
    """Open a file that only this user can read, making it and its folder if they are missing."""
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        private_folder(path.parent)
        return os.open(path, flags, 0o600)


def append(path: Path, data: bytes) -> None:
    with open(open_private(path, os.O_WRONLY | os.O_APPEND), "ab") as file:
        file.write(data)


def replace(path: Path, data: bytes) -> None:
    """Replace a file atomically: a reader, or a crash, finds the old content or the new."""
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(open_private(draft, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def locked(path: Path, seconds: float = LOCK_SECONDS) -> AbstractContextManager[object]:
    """Hold the lock file `path` against threads and processes. Raises `TimeoutError`, an `OSError`, after `seconds`."""
    if not path.parent.is_dir():
        private_folder(path.parent)
    return _lock(path).acquire(timeout=seconds, poll_interval=0.002)


@cache
def _lock(path: Path) -> BaseFileLock:
    return FileLock(path, mode=0o600)
