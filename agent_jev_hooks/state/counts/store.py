"""Reading the counts files, and folding the journal into them.

A fold closes the journal into a batch, adds the batch to each file, and deletes it. Each file is replaced atomically
and names the batch it last took. So wherever a fold is killed, the next one finishes it and adds nothing twice.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from agent_jev_hooks.state import files
from agent_jev_hooks.state.counts.activity import Activity, DebugSamples, StopChecks
from agent_jev_hooks.state.counts.base import VERSION, Tally
from agent_jev_hooks.state.counts.failure_counts import FailureCounts
from agent_jev_hooks.state.counts.journal import Journal
from agent_jev_hooks.state.counts.records import Note, decode_note

NOTES_AT_ONCE = 2_000
DAMAGE = (msgspec.DecodeError, ValueError)

B = TypeVar("B", bound=Tally)

NEEDED_BY: dict[type[Tally], Callable[[Note], object]] = {
    FailureCounts: lambda note: note.failure or note.fixed,
    StopChecks: lambda note: note.hook == "on_stop" or note.settled,
    Activity: lambda note: True,
    DebugSamples: lambda note: note.sample is not None,
}


class NewerVersionError(OSError):
    """A file that a later release wrote. It is left as it is, and the journal waits for that release."""


class Stamp(msgspec.Struct):
    version: int


class Stored(NamedTuple):
    failures: FailureCounts
    activity: Activity
    warnings: list[str]


def fold(folder: Path) -> None:
    journal = Journal(folder)
    with journal.folding():
        _fold_journal(folder, journal)


def read(folder: Path) -> Stored:
    """The counts up to now. Notes that cannot be folded, as on a full disk, are added in memory."""
    journal = Journal(folder)
    warnings = []
    with ExitStack() as lock:
        try:
            if folder.exists():
                lock.enter_context(journal.folding())
                _fold_journal(folder, journal)
        except OSError as error:
            warnings.append(f"The counts files could not be brought up to date: {error}")
        waiting = [*journal.batches(), journal.open] if warnings else []
        failures, activity = _current(folder, FailureCounts, waiting), _current(folder, Activity, waiting)
    warnings += [f"A damaged file was kept as {path}. Delete it when you like." for path in kept_aside(folder)]
    return Stored(failures, activity, warnings)


def kept_aside(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.damaged-*.json"))


def parse(path: Path, kind: type[B]) -> B:
    """Raises one of `DAMAGE` if the file is damaged."""
    data = _text(path.read_bytes())
    try:
        tally = msgspec.json.decode(data, type=kind)
        version = tally.version
    except msgspec.ValidationError:
        if (version := msgspec.json.decode(data, type=Stamp).version) <= VERSION:
            raise
    except RecursionError:
        raise ValueError("it is nested too deep") from None
    if version > VERSION:
        raise NewerVersionError(f"{path} has format {version}, from a newer agent-jev. Upgrade to read it.")
    return tally


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data))  # PowerShell's `>` writes UTF-16.


def _fold_journal(folder: Path, journal: Journal) -> None:
    for unfinished in journal.batches():
        for kind in NEEDED_BY:
            for draft in folder.glob(f".{kind.file_name}.*.tmp"):
                draft.unlink()
        _fold_batch(folder, unfinished)
    if journal.open.exists():
        _fold_batch(folder, journal.close())


def _fold_batch(folder: Path, batch: Path) -> None:
    tallies: dict[type[Tally], Tally] = {}
    changed: set[type[Tally]] = set()
    for notes in _chunks(batch):
        for kind, needs in NEEDED_BY.items():
            if needed := list(filter(needs, notes)):
                tally = tallies[kind] = tallies.get(kind) or _load(folder, kind)
                if tally.batch != batch.stem and sum(map(tally.add, needed)):
                    tally.tidy()
                    changed.add(kind)
    for kind, tally in tallies.items():
        if kind in changed:
            tally.batch = batch.stem
            files.replace(folder / kind.file_name, _encode(tally))
    batch.unlink()


def _current(folder: Path, kind: type[B], waiting: list[Path]) -> B:
    tally = _load(folder, kind)
    for path in waiting:
        if path.stem != tally.batch and path.exists():
            for notes in _chunks(path):
                for note in notes:
                    tally.add(note)
    return tally


def _load(folder: Path, kind: type[B]) -> B:
    path = folder / kind.file_name
    try:
        return parse(path, kind)
    except FileNotFoundError:
        pass
    except DAMAGE:
        path.rename(path.with_suffix(f".damaged-{time.strftime('%Y%m%d')}-{os.urandom(4).hex()}.json"))
    return kind.empty()


def _chunks(path: Path) -> Iterator[list[Note]]:
    """A file's notes, a few at a time so that a long backlog takes little memory. Torn ones were never answered."""
    with path.open("rb") as file:
        while lines := list(islice(file, NOTES_AT_ONCE)):
            notes = []
            for line in lines:
                with suppress(*DAMAGE):
                    notes.append(decode_note(line))
            yield notes


def _encode(tally: Tally) -> bytes:
    return msgspec.json.encode(tally) + b"\n"
