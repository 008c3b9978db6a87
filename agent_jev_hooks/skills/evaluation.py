"""Measuring a library: each skill, whole tasks, and what got worse since a baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from agent_jev_hooks.judge.parts import plain_name
from agent_jev_hooks.judge.records import read_records
from agent_jev_hooks.skills.definition import Json, SkillError
from agent_jev_hooks.skills.plans import NeedsReview, Plan, Planner, Status, Step
from agent_jev_hooks.skills.reading import blaming, read_as
from agent_jev_hooks.skills.registry import Meter, Registry
from agent_jev_hooks.skills.running import Caller, ask, run
from agent_jev_hooks.state import files

VERSION = 1


class Case(msgspec.Struct, forbid_unknown_fields=True):
    """With `skill`, a request for that one skill. Without, a whole task."""

    request: str = ""
    query: str = ""
    """Another name for `request`."""
    skill: str = ""
    parameters: Json | None = None
    skills: list[str] | None = None
    """The skills that the task should call with success, in order."""
    reply: str = ""
    """Text that the task's reply should hold."""
    status: Status = "ok"
    plan: Plan | None = None
    """Used in place of the planner."""

    def __post_init__(self) -> None:
        self.request = self.request or self.query
        if not self.request.strip():
            raise ValueError("a case needs a request")


class Check(msgspec.Struct, frozen=True):
    kind: str
    """`chosen`, `parameters` or `parseable` for one skill; `task` for a task."""
    request: str
    skill: str
    passed: bool
    got: str = ""
    """What came instead. For `chosen`, the other skill's name."""


class Evaluation(msgspec.Struct):
    version: int
    ranking: str
    """`models` or `words`. Results under one say nothing about the other."""
    checks: list[Check]
    overlaps: list[tuple[str, str]]

    def totals(self) -> dict[str, dict[str, int]]:
        passed = Counter(check.kind for check in self.checks if check.passed)
        return {kind: {"passed": passed[kind], "of": n} for kind, n in Counter(c.kind for c in self.checks).items()}

    def confusions(self) -> Counter[tuple[str, str]]:
        """How often each skill was wanted and each other was chosen."""
        return Counter((c.skill, c.got) for c in self.checks if c.kind == "chosen" and not c.passed and c.got)


def read_cases(path: Path) -> list[Case]:
    """JSON Lines, a JSON array or a table, in which an empty cell says nothing."""
    cases = []
    for number, value, fault in read_records(str(path), columns=Case.__struct_fields__):
        with blaming(f"{path}, case {number}"):
            if fault:
                raise ValueError(fault)
            fields = msgspec.convert(value, Json)
            cases.append(msgspec.convert({plain_name(key): item for key, item in fields.items() if item != ""}, Case))
    if not cases:
        raise SkillError(f"{path}: it has no cases")
    return cases


def example_cases(registry: Registry) -> list[Case]:
    with blaming("a skill's example"):
        return [Case(e.request, skill=s.name, parameters=e.parameters) for s in registry for e in s.examples]


def evaluate(cases: Sequence[Case], caller: Caller, planner: Planner | None, execute: bool, meter: Meter) -> Evaluation:
    """No skill runs without `execute`, so then neither results nor tasks are checked."""
    index = caller.registry.index
    overlaps = index.overlaps()
    checks: list[Check] = []
    with meter("Checking") as update:
        for done, case in enumerate(cases, 1):
            if case.skill:
                checks += _check_skill(case, caller, planner, execute)
            elif execute:
                checks.append(_check_task(case, caller, planner))
            update(done, len(cases))
    return Evaluation(VERSION, "models" if index.spaces() else "words", checks, overlaps)


def _check_skill(case: Case, caller: Caller, planner: Planner | None, execute: bool) -> Iterator[Check]:
    def check(kind: str, passed: bool, got: str) -> Check:
        return Check(kind, case.request, case.skill, passed, "" if passed else got)

    skill = caller.registry.get(case.skill)
    if planner and skill and skill.function:
        step = _planned_step(case, caller, planner)
        yield check("chosen", step.skill == case.skill, step.skill)
        if case.parameters is not None:
            right = step.skill == case.skill and _agree(step.parameters, case.parameters, skill.properties)
            yield check("parameters", right, msgspec.json.encode(step.parameters).decode())
    else:
        chosen = "".join(match.name for match in caller.registry.find(case.request, 1))
        yield check("chosen", chosen == case.skill, chosen)
        if skill and case.parameters is not None:
            fault = skill.fault(case.parameters)
            yield check("parameters", not fault, fault or "")
    if execute and skill and skill.function and (case.parameters is not None or not skill.fault({})):
        call = caller.call(Step(case.skill, case.parameters or {}, agent=caller.agent.caller_of(skill) or ""), {})
        yield check("parseable", call.result is not None, call.message)


def _planned_step(case: Case, caller: Caller, planner: Planner) -> Step:
    """The plan's last step, since any before it only prepare for that one."""
    progress = caller.narrow(case.request)
    try:
        steps = ask(planner, progress).steps if progress.candidates else []
    except NeedsReview:
        steps = []
    return steps[-1] if steps else Step("")


def _agree(one: Json, other: Json, properties: Json) -> bool:
    defaults = {name: schema["default"] for name, schema in properties.items() if "default" in schema}
    return defaults | one == defaults | other


def _check_task(case: Case, caller: Caller, planner: Planner | None) -> Check:
    if not (planning := case.plan or planner):
        raise SkillError(f"the task {case.request!r} needs a plan of its own, or a planner")
    outcome = run(case.request, caller.registry, planning, caller.agent, caller.veto)
    called = [call.skill for call in outcome.calls if call.status == "ok"]
    passed = outcome.status == case.status and case.reply in outcome.reply and case.skills in (None, called)
    got = f"{outcome.status} after {', '.join(called) or 'no call'}: {outcome.reply}"
    return Check("task", case.request, "", passed, "" if passed else got)


def save_baseline(path: Path, result: Evaluation) -> None:
    """It is meant to be committed, so it leaves out what skills and planners said."""
    checks = [check if check.kind == "chosen" else msgspec.structs.replace(check, got="") for check in result.checks]
    files.replace(
        path, msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(result, checks=checks))) + b"\n"
    )


def read_baseline(path: Path) -> Evaluation:
    if (version := read_as(path, Json).get("version")) != VERSION:
        raise SkillError(f"{path}: it is no baseline of version {VERSION} (its version is {version})")
    return read_as(path, Evaluation)


def regressions(baseline: Evaluation, now: Evaluation) -> Sequence[str]:
    """Each check that passed and no longer does, and each new pair of overlapping skills."""
    if baseline.ranking != now.ranking:
        fix = "pass --no-models" if baseline.ranking == "words" else "install the `local` extra and drop --no-models"
        raise SkillError(f"the baseline was ranked by {baseline.ranking} and this run by {now.ranking}; {fix}")
    worst = {(c.kind, c.request, c.skill): c for c in sorted(now.checks, key=lambda check: not check.passed)}
    failed_before = {(c.kind, c.request, c.skill) for c in baseline.checks if not c.passed}
    found = []
    for old in baseline.checks:
        key = (old.kind, old.request, old.skill)
        if key in failed_before:
            continue
        if key not in worst:
            found.append(f"{old.kind} is no longer checked for {old.request!r}")
        elif not worst[key].passed:
            found.append(describe(worst[key]))
    fresh = sorted(set(now.overlaps) - set(baseline.overlaps))
    return [*found, *(f"{one} and {other} now overlap" for one, other in fresh)]


def describe(check: Check) -> str:
    if check.kind == "chosen":
        return f"{check.request!r} went to {check.got or 'no skill'}, not {check.skill}"
    return f"{check.kind}, for {check.request!r}: {check.got}"


def as_json(result: Evaluation, worse: Sequence[str]) -> Json:
    confusions = [{"skill": s, "chosen": other, "count": n} for (s, other), n in result.confusions().most_common()]
    return msgspec.structs.asdict(result) | {"totals": result.totals(), "confusions": confusions, "regressions": worse}


def as_lines(result: Evaluation, worse: Sequence[str]) -> Iterator[str]:
    yield from (f"{kind:10}  {total['passed']}/{total['of']}" for kind, total in result.totals().items())
    yield from (f"failed: {describe(c)}" for c in result.checks if not c.passed and not (c.kind == "chosen" and c.got))
    yield from (f"confused: {skill} -> {other} ({n})" for (skill, other), n in result.confusions().most_common())
    yield from (f"regression: {line}" for line in worse)
