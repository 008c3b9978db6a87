"""The fault log: a line of JSON for each fault, redacted and bounded. Writing it never raises."""

import json
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.paths import state_dir
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.state import files

MAX_BYTES = 256 * 1024  # For each of two files.
MAX_TEXT = 4000


class Fault(NamedTuple):
    time: float
    source: str
    """A gate's name, or a part of ours: `payload`, `runner`, `ledger`, `counts`, `retention` or `worker`."""
    text: str
    """A message, or a traceback whose last line is the error."""

    @property
    def summary(self) -> str:
        error = self.text.strip().rpartition("\n")[2][:300]
        return f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(self.time))} {error}"


def log_paths() -> tuple[Path, Path]:
    """The older file and the current one."""
    return state_dir() / "faults.old.log", state_dir() / "faults.log"


def log_fault(source: str, text: str) -> None:
    older, current = log_paths()
    fault = Fault(round(time.time(), 3), source, redact(text)[-MAX_TEXT:])
    with suppress(OSError):
        files.append(current, json.dumps(fault._asdict()).encode() + b"\n")
        if current.stat().st_size > MAX_BYTES:
            current.replace(older)


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception(error, limit=-12)).rstrip()


@contextmanager
def logged(source: str) -> Iterator[None]:
    """Log an exception and carry on after the block."""
    try:
        yield
    except Exception as error:
        log_fault(source, describe(error))


def recent_faults() -> list[Fault]:
    """All that the log holds, oldest first."""
    faults = []
    for path in log_paths():
        with suppress(OSError):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    faults.append(Fault(**json.loads(line)))
    return faults
