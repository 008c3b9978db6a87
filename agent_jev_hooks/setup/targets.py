"""One host at one scope: whether it is wired, and the change that wires or unwires it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks import hosts
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts import wiring as wirings
from agent_jev_hooks.hosts.wiring import Launcher, ModuleWiring, Wiring
from agent_jev_hooks.setup.changes import Change, read
from agent_jev_hooks.setup.settings import EMPTY, Settings


class Plan(NamedTuple):
    change: Change
    notes: Sequence[str] = ()
    """What the user must know or do afterwards."""


@dataclass(frozen=True)
class Target:
    wiring: Wiring
    project: Path | None = None
    """None for the user's own settings."""

    @property
    def path(self) -> Path:
        return self.wiring.settings_file(self.project)

    @property
    def options(self) -> str:
        """How `install` and `uninstall` are told of this target."""
        return f"--host {self.wiring.name}" + (" --scope project" if self.project else "")

    @property
    def is_the_users_file(self) -> bool:
        """True at project scope too, if the project is the home folder."""
        return self.path.resolve() == self.wiring.settings_file(None).resolve()

    def is_present(self) -> bool:
        return self.wiring.is_present() or self.path.exists()

    def mentions_us(self) -> bool:
        """Whether anything of ours may be in the file, even if it cannot be parsed."""
        if not self.path.is_file() or (self.project and self.is_the_users_file):
            return False
        return isinstance(self.wiring, ModuleWiring) or _names_us(self.path.read_text("utf-8", "replace"))

    def wire(self, launcher: Launcher) -> Plan:
        if self.project and self.is_the_users_file:
            raise UserError(f"{self.path} holds your own settings, not a project's. Run this inside a project.")
        before, wiring = read(self.path), self.wiring
        if isinstance(wiring, ModuleWiring):
            if before and not wiring.argv_in(before):
                raise UserError(f"{self.path} is not ours. Move it away.")
            return Plan(Change(self.path, before, wiring.module(None if self.project else launcher.argv(wiring.name))))
        settings = Settings(wiring, self.path, before or "")
        if cause := settings.why_unreadable():
            raise UserError(cause)
        places = settings.foreign_places()
        entry = wiring.portable_entry() if self.project else wiring.entry(launcher)
        settings.wire(hosts.get(wiring.name).wired_events, entry)
        notes = [
            settings.why_off(),
            wiring.why_skipped(self.path, settings.ours()),
            wiring.trust_step(self.project),
            self._moved_note(places != settings.foreign_places()),
        ]
        return Plan(Change(self.path, before, settings.text), [note for note in notes if note])

    def unwire(self) -> Plan:
        if not self.mentions_us():
            return Plan(Change(self.path, None, None))
        before = read(self.path) or ""
        if isinstance(self.wiring, ModuleWiring):
            return Plan(Change(self.path, before, None if self.wiring.argv_in(before) else before))
        settings = Settings(self.wiring, self.path, before)
        places = settings.foreign_places()
        settings.unwire()
        after = None if settings.text == EMPTY and not self.path.is_symlink() else settings.text
        notes = [self._moved_note(places != settings.foreign_places())]
        if any(_names_us(str(hook.entry)) for hook in settings.hooks()):
            notes.append(f"A command of your own in {self.path} still calls agent-jev.")
        return Plan(Change(self.path, before, after), [note for note in notes if note])

    def _moved_note(self, moved: bool) -> str:
        if not (moved and self.wiring.approves_by_position):
            return ""
        title = self.wiring.title
        return f"Your other hooks moved up in {self.path}. {title} approves hooks by position: trust them again."


def select(names: Sequence[str], project: Path | None) -> list[Target]:
    """The hosts named, or all that we know."""
    return [Target(wirings.get(name), project) for name in dict.fromkeys(names or hosts.NAMES)]


def _names_us(text: str) -> bool:
    return "agent_jev_hooks/hook.py" in text or "agent-jev hook" in text
