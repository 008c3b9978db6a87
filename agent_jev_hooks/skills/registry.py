"""The skills that can be used, by name and by fit to a request."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_jev_hooks.errors import unknown
from agent_jev_hooks.skills.definition import Skill, SkillError

if TYPE_CHECKING:
    from agent_jev_hooks.skills.search import Index

Meter = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
"""Given a label, shows progress through the `update(done, total)` that it yields."""


def no_meter(_: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, total: None)


class Match(NamedTuple):
    name: str
    score: float


class Registry:
    """With `models`, `find` uses the embedded models if the `local` extra is there, and fetches them on first use."""

    def __init__(
        self,
        skills: Iterable[Skill] = (),
        *,
        models: bool = True,
        warn: Callable[[str], None] = lambda _: None,
        meter: Meter = no_meter,
    ) -> None:
        self._skills: dict[str, Skill] = {}
        self._models = models
        self._warn = warn
        self._meter = meter
        self.register(*skills)

    def register(self, *skills: Skill) -> None:
        """Add all of them or none. They may depend on one another in any order."""

        def refuse(skill: Skill, problem: str) -> None:
            raise SkillError(f"cannot register {skill.name}: {problem}")

        self._change(sift([*self, *skills], refuse, copies=False))

    def unregister(self, name: str) -> None:
        gone = self[name]
        if users := [skill.name for skill in self if name in skill.dependencies]:
            raise SkillError(f"cannot unregister {name}: {', '.join(users)} would lack it")
        self._change([skill for skill in self if skill is not gone])

    def find(self, request: str, k: int = 5, among: Collection[str] | None = None) -> list[Match]:
        """The `k` skills that fit best, best first. Without a model, only those that share a word with the request."""
        return self.index.find(request, k, among)

    def get(self, name: str) -> Skill | None:
        return self._skills.get(name)

    @cached_property
    def index(self) -> "Index":
        from agent_jev_hooks.skills.search import Index

        return Index(list(self), models=self._models, warn=self._warn, meter=self._meter)

    def _change(self, skills: Iterable[Skill]) -> None:
        self._skills = {skill.name: skill for skill in skills}
        self.__dict__.pop("index", None)

    def __getitem__(self, name: str) -> Skill:
        if name not in self._skills:
            raise SkillError(unknown("skill", name, self._skills)[:300])
        return self._skills[name]

    def __contains__(self, name: object) -> bool:
        return name in self._skills

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills.values())

    def __len__(self) -> int:
        return len(self._skills)


def sift(skills: Iterable[Skill], refuse: Callable[[Skill, str], None], *, copies: bool = True) -> list[Skill]:
    """Those with a name of their own and all their dependencies. `refuse` hears of each other one.

    With `copies`, a skill that was copied into several hosts' folders counts once and is no fault.
    """
    named: dict[str, Skill] = {}
    for skill in skills:
        if (first := named.get(skill.name)) is None:
            named[skill.name] = skill
        elif not (copies and _is_copy(skill, first)):
            refuse(skill, f"the name {skill.name} is taken" + (f" by {first.folder}" if first.folder else ""))

    unmet = {name: set(skill.dependencies) for name, skill in named.items()}
    users = defaultdict(list)
    for name, needs in unmet.items():
        for need in needs:
            users[need].append(name)
    sound = [name for name, needs in unmet.items() if not needs]
    for name in sound:  # It grows as dependencies are met.
        for user in users[name]:
            unmet[user].remove(name)
            if not unmet[user]:
                sound.append(user)
    for name in filter(unmet.get, named):
        refuse(named[name], _why_unmet(name, unmet))
    return [skill for name, skill in named.items() if not unmet[name]]


def _is_copy(one: Skill, other: Skill) -> bool:
    alike = replace(one, folder=other.folder, function=other.function) == other
    return alike and one.folder is not None and other.folder is not None and one.folder != other.folder


def _why_unmet(name: str, unmet: dict[str, set[str]]) -> str:
    chain: dict[str, None] = {}
    while name in unmet and name not in chain:
        chain[name] = None
        name = min(unmet[name])
    return f"{'circular' if name in chain else 'missing'} dependency: {' -> '.join([*chain, name])}"
