"""The counts behind `agent-jev report`.

An event is noted in a journal before its reply, which is cheap and survives a kill. The notes are folded into the
counts files later, off the host's clock.
"""

import time
from pathlib import Path

from agent_jev_hooks.state.counts.journal import Journal
from agent_jev_hooks.state.counts.notes import note_of, skill_note
from agent_jev_hooks.state.outcome import Outcome


class Counts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._journal = Journal(folder)

    def record(self, outcome: Outcome) -> None:
        """Note one handled event. May raise `OSError`."""
        self._journal.append(note_of(outcome))

    def record_skill(self, name: str, *, failed: bool, seconds: float, project: Path) -> None:
        """Note a skill call that no host made. May raise `OSError`."""
        place = {"time": time.time(), "project": str(project), "host": ""}
        self._journal.append({**place, "skill": skill_note(name, failed, seconds)})

    def fold(self) -> None:
        """Move the journal into the counts files, each note exactly once. May raise `OSError`, losing nothing."""
        if self._journal.waiting():
            from agent_jev_hooks.state.counts.store import fold

            fold(self._folder)
