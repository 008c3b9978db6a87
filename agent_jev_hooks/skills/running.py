"""Fulfilling a request: narrow the skills, plan, check and call each step, and plan again."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.decisions import Action, Decider, Proposal
from agent_jev_hooks.skills.agents import Agent
from agent_jev_hooks.skills.command import Command
from agent_jev_hooks.skills.definition import Json, Skill, SkillError
from agent_jev_hooks.skills.plans import Call, NeedsReview, Plan, Planner, Progress, Run, Status, Step, resolve
from agent_jev_hooks.skills.reading import blaming
from agent_jev_hooks.skills.registry import Registry

CANDIDATES = 5
MAX_STEPS = 10
MAX_CALLS_OF_ONE = 3

Veto = Callable[[Skill, Json], str | None]
"""Given a permitted call, a reason to refuse it all the same."""


def run(
    request: str,
    registry: Registry,
    planner: Planner | Plan,
    agent: Agent | None = None,
    veto: Veto | None = None,
    *,
    on_call: Callable[[Call], None] = lambda _: None,
) -> Run:
    """However it ends, the `Run` holds every call made. A `Plan` is carried out once; a planner hears of failures."""
    caller = Caller(registry, agent or Agent(), veto, on_call)
    record = Run(request)
    try:
        record.status, record.reply = _pursue(record, caller, planner)
    except NeedsReview as doubt:
        record.status, record.reply = "review", str(doubt)
    except UserError as error:
        record.status, record.reply = "error", str(error)
    return record


def _pursue(record: Run, caller: "Caller", planner: Planner | Plan) -> tuple[Status, str]:
    if isinstance(planner, Plan):
        return _follow(planner, record, caller) or _unfinished(record)
    progress = caller.narrow(record.request)
    record.candidates = [skill.name for skill in progress.candidates]
    if not progress.candidates:
        return "incomplete", f"Of the skills that `{caller.agent.name}` may run, none fits the request."
    while True:
        plan = ask(planner, msgspec.structs.replace(progress, calls=list(record.calls)))
        if ending := _follow(plan, record, caller):
            return ending
        if not plan.steps:
            return _unfinished(record)


def ask(planner: Planner, progress: Progress) -> Plan:
    try:
        answer = planner(progress)
    except UserError:
        raise
    except Exception as error:
        raise SkillError(f"the planner failed: {error!r}") from error
    with blaming("the planner's answer is not a plan"):
        return msgspec.convert(answer, Plan)


def _follow(plan: Plan, record: Run, caller: "Caller") -> tuple[Status, str] | None:
    """Carry out the steps until one fails. Returns how the run ends, unless there is more to plan."""
    record.plans.append(plan)
    calls = record.calls
    for step in plan.steps:
        if len(calls) >= MAX_STEPS:
            return "limit", f"Stopped at the limit of {MAX_STEPS} steps. {_last_failure(record)}".strip()
        if sum(call.skill == step.skill for call in calls) >= MAX_CALLS_OF_ONE:
            limit = f"Stopped at the limit of {MAX_CALLS_OF_ONE} calls of {step.skill}."
            return "limit", f"{limit} {_last_failure(record)}".strip()
        calls.append(caller.call(step, {c.id: c.result.data for c in calls if c.result and c.status == "ok"}))
        caller.on_call(calls[-1])
        if calls[-1].status == "forbidden":
            return "forbidden", calls[-1].message
        if calls[-1].status != "ok":
            return None
    # A planner's word does not turn a failed last call into a success.
    if not plan.done or _last_failure(record):
        return None
    return "ok", plan.reply or (calls[-1].message if calls else "")


def _unfinished(record: Run) -> tuple[Status, str]:
    if failure := _last_failure(record):
        return record.calls[-1].status, failure
    return "incomplete", record.plans[-1].reply or "The plan ended before the task was done."


def _last_failure(record: Run) -> str:
    last = record.calls[-1] if record.calls else None
    return f"Step {len(record.calls)} ({last.skill}) failed: {last.message}" if last and last.status != "ok" else ""


@dataclass(frozen=True)
class Caller:
    """One agent's access to a registry."""

    registry: Registry
    agent: Agent
    veto: Veto | None = None
    on_call: Callable[[Call], None] = lambda _: None

    def narrow(self, request: str) -> Progress:
        """The runnable skills within the agent's reach that fit best, and those that they depend on."""
        callers = {s.name: caller for s in self.registry if s.function and (caller := self.agent.caller_of(s))}
        names = list(callers)
        if len(names) > CANDIDATES:
            names = [match.name for match in self.registry.find(request, CANDIDATES, among=callers)]
        for name in names:  # It grows.
            names += [need for need in self.registry[name].dependencies if need in callers and need not in names]
        delegated = {name: callers[name] for name in names if callers[name] != self.agent.name}
        return Progress(request, [self.registry[name] for name in names], delegated, [])

    def call(self, step: Step, data: Json) -> Call:
        call = Call(step.id or step.skill, step.skill, step.agent or self.agent.name, step.parameters, "invalid")
        try:
            skill = self.registry[step.skill]
            if skill.function is None:
                raise SkillError(f"{skill.name} has no command: it is instructions for a host to load")
            with blaming("bad parameters"):
                call.parameters = resolve(step.parameters, data)
            if fault := skill.fault(call.parameters):
                raise SkillError(f"bad parameters: {fault}")
            call.status = "forbidden"
            self._authorize(skill, step, call.parameters)
        except SkillError as error:
            call.message = str(error)
            return call
        started = time.perf_counter()
        try:
            result = skill.function(copy.deepcopy(call.parameters))
            call.status, call.message, call.result = result.status, result.message, result
        except Exception as error:
            call.status, call.message = "error", str(error) if isinstance(error, UserError) else repr(error)
        call.seconds = round(time.perf_counter() - started, 4)
        return call

    def _authorize(self, skill: Skill, step: Step, parameters: Json) -> None:
        def authorize(proposal: Proposal, _: object) -> bool | str:
            if refusal := self.agent.refusal(skill, step.agent):
                other = self.agent.caller_of(skill)
                return refusal + (f"; delegate the step to {other}" if other and not step.agent else "")
            source = (self.registry.get(skill.template) or skill).function
            untrusted = source.refusal() if isinstance(source, Command) else None
            return untrusted or (self.veto and self.veto(skill, parameters)) or True

        decider = Decider({skill.name: Action(skill.description, parameters=skill.schema)}, authorize)
        decision = decider.check(Proposal(skill.name, parameters))
        if not decision.allowed:
            raise SkillError(decision.reason)
