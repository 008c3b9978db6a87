"""Changes to the user's files: worked out first, so that they can be shown, and then made without loss."""

import difflib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.errors import UserError


def read(path: Path) -> str | None:
    """A file's text, with its byte-order mark and its line ends. None if there is no file."""
    try:
        data = path.read_bytes()
        return data.decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: the text is not UTF-8. Save it as UTF-8.") from None


class Change(NamedTuple):
    path: Path
    before: str | None
    after: str | None
    """None for no file."""

    @property
    def is_needed(self) -> bool:
        return self.before != self.after

    def diff(self) -> str:
        """With no context lines, since settings hold keys."""
        before, after = (self.before or "").splitlines(), (self.after or "").splitlines()
        return "\n".join(difflib.unified_diff(before, after, str(self.path), str(self.path), n=0, lineterm=""))

    def apply(self) -> None:
        if not self.is_needed:
            return
        if self.after is None:
            self.path.unlink()
        else:
            _write(self.path.resolve(), self.after.encode())


def _write(path: Path, data: bytes) -> None:
    """Replace a file's content at one stroke, keeping its permissions, owner and hard links."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return
    status = path.stat()
    if not status.st_mode & stat.S_IWUSR:
        raise UserError(f"{path} is read-only. Make it writable, or copy in the lines that --dry-run shows.")
    if status.st_nlink > 1 or not os.access(path.parent, os.W_OK):
        path.write_bytes(data)
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.touch(0o600)
        with draft.open("wb") as file:
            shutil.copystat(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError, AttributeError):  # Only root can give a file away, and Windows has no such call.
            shutil.chown(draft, status.st_uid, status.st_gid)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
