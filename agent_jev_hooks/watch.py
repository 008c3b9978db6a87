"""Notice that files have changed since they were read."""

import os
from collections.abc import Iterable
from pathlib import Path


def stamp(path: str) -> tuple[int, ...]:
    """Changes when a file is written, replaced or removed, and when a folder gains or loses an entry."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Watch:
    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, ...]] = {}

    def add(self, paths: Iterable[Path | str]) -> None:
        """Call this before reading, so that a change during the read is seen too."""
        self._stamps = {str(path): stamp(str(path)) for path in paths} | self._stamps

    def changed(self) -> bool:
        return any(stamp(path) != before for path, before in self._stamps.items())
