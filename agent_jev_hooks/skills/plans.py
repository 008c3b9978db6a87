"""What a planner is told, what it answers, and what a run leaves behind."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import msgspec

from agent_jev_hooks.skills.definition import Json, Result, Skill, SkillError

Status = Literal["ok", "error", "invalid", "forbidden", "review", "limit", "incomplete"]


class Step(msgspec.Struct, forbid_unknown_fields=True):
    skill: str
    parameters: Json = {}
    """Any value may be `{"$from": "ID.KEY.0"}`: part of the data that an earlier step returned."""
    id: str = ""
    """The skill's name by default."""
    agent: str = ""
    """The agent that the step is delegated to."""


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    steps: list[Step] = []
    done: bool = True
    """False to be asked again once the steps have run."""
    reply: str = ""
    """By default, the last step's message."""


class Call(msgspec.Struct):
    id: str
    skill: str
    agent: str
    parameters: Json
    status: Status
    """The result's; or `invalid` or `forbidden` if the skill was not started."""
    message: str = ""
    result: Result | None = None
    """None if the skill was not started, or gave nothing readable."""
    seconds: float = 0.0

    @property
    def started(self) -> bool:
        return self.status in ("ok", "error")


class Progress(msgspec.Struct):
    request: str
    candidates: list[Skill]
    delegated: dict[str, str]
    """For each candidate that only another agent may call, that agent."""
    calls: list[Call]


class Run(msgspec.Struct):
    request: str
    status: Status = "incomplete"
    reply: str = ""
    """The answer; or why the run ended without one."""
    candidates: list[str] = []
    plans: list[Plan] = []
    calls: list[Call] = []


Planner = Callable[[Progress], Plan | Mapping[str, Any]]


class NeedsReview(SkillError):
    """A planner is not sure enough to act."""


def resolve(value: Any, data: Mapping[str, Any]) -> Any:
    """`value` with each `$from` replaced. What comes from `data` is never searched for more."""
    if isinstance(value, list):
        return [resolve(item, data) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"$from"}:
        return {key: resolve(item, data) for key, item in value.items()}
    found: Any = data
    for key in str(value["$from"]).split("."):
        parts = {str(at): item for at, item in enumerate(found)} if isinstance(found, list) else found
        if not isinstance(parts, Mapping) or key not in parts:
            known = ", ".join(list(parts)[:20]) if isinstance(parts, Mapping) else ""
            raise SkillError(f"$from {value['$from']}: there is no {key!r} among the results ({known or 'none'})")
        found = parts[key]
    return found
