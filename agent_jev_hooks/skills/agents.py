"""Who may call which skills."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from agent_jev_hooks.errors import unknown
from agent_jev_hooks.skills.definition import Skill, SkillError
from agent_jev_hooks.skills.reading import read_as


@dataclass(frozen=True)
class Agent:
    name: str = "agent"
    skills: Sequence[str] = ("*",)
    """Names or glob patterns."""
    permissions: Sequence[str] = ()
    delegates: Sequence["Agent"] = ()
    """Those it may hand a step to. They cannot pass it on, and lend it none of their permissions."""

    def refusal(self, skill: Skill, delegate: str = "") -> str | None:
        """Why it may not call `skill`, itself or through `delegate`."""
        if delegate and delegate != self.name:
            other = next((agent for agent in self.delegates if agent.name == delegate), None)
            return other.refusal(skill) if other else f"{self.name} may not delegate to {delegate}"
        if not any(fnmatchcase(skill.name, pattern) for pattern in self.skills):
            return f"{self.name} may not call {skill.name}"
        if missing := [permission for permission in skill.permissions if permission not in self.permissions]:
            return f"{skill.name} needs the permission {', '.join(missing)}, which {self.name} lacks"
        return None

    def caller_of(self, skill: Skill) -> str | None:
        """Who can call `skill` for it: itself, else a delegate, else nobody."""
        return next((agent.name for agent in (self, *self.delegates) if not agent.refusal(skill)), None)


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    skills: list[str] = []
    permissions: list[str] = []
    delegates: list[str] = []


def read_agent(path: Path, name: str | None = None) -> Agent:
    """One agent, by default the first, from a file with a table for each."""
    entries = read_as(path, dict[str, _Entry])

    def entry(name: str) -> _Entry:
        if name not in entries:
            raise SkillError(f"{path}: {unknown('agent', name, entries)}")
        return entries[name]

    if not entries:
        raise SkillError(f"{path}: it has no agents; each is a table, such as [analyst]")
    name = name or next(iter(entries))
    own = entry(name)
    delegates = [Agent(other, entry(other).skills, entry(other).permissions) for other in own.delegates]
    return Agent(name, own.skills, own.permissions, delegates)
