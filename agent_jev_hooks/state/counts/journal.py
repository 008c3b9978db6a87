"""Notes on events that are answered but not yet counted."""

import errno
import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from agent_jev_hooks.state import files

MAX_BYTES = 32 * 2**20
APPEND_WAIT = 0.25
FOLD_WAIT = 2.0

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(note: Mapping[str, object]) -> bytes:
    return _encode(note).encode(errors="replace")


class Journal:
    """One open file that takes notes, and at most one closed batch that is being folded."""

    def __init__(self, state_folder: Path) -> None:
        self._folder = state_folder / "journal-v1"
        self._append_lock = self._folder / "append.lock"
        self.open = self._folder / "open.jsonl"

    def append(self, note: Mapping[str, object]) -> None:
        line = b"\n" + encode(note)  # The break comes first: a torn note spoils no other.
        try:
            with files.locked(self._append_lock, APPEND_WAIT):
                self._write(line)
        except TimeoutError:
            self._write(line)  # The lock only keeps `close` away, and a holder that is stuck keeps it away too.

    def _write(self, line: bytes) -> None:
        descriptor = files.open_private(self.open, os.O_WRONLY | os.O_APPEND)
        try:
            if os.fstat(descriptor).st_size > MAX_BYTES:
                raise OSError(errno.EFBIG, "The journal is full; `agent-jev report` tells why", str(self.open))
            os.write(descriptor, line)
        finally:
            os.close(descriptor)

    def waiting(self) -> bool:
        return self.open.exists() or bool(self.batches())

    def batches(self) -> list[Path]:
        return sorted(self._folder.glob("batch-*.jsonl"))

    def folding(self) -> AbstractContextManager[object]:
        """The lock on the batch and the counts files. `append` never waits for it."""
        return files.locked(self._folder / "fold.lock", FOLD_WAIT)

    def close(self) -> Path:
        """Turn the open file into a batch, under a name that is never used again."""
        with files.locked(self._append_lock):
            return self.open.rename(self._folder / f"batch-{os.urandom(8).hex()}.jsonl")
