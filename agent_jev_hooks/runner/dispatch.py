"""Call the gates for one event through pluggy, so that a gate's fault or slowness costs that gate alone.

pluggy orders the gates and nests the wrappers. What it calls is a stand-in for each, which runs the real function on
another thread. A gate that is slow is left running while the next ones start, and is collected before any wrapper sees
the verdicts.
"""

import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextvars import ContextVar
from fnmatch import fnmatchcase
from functools import partial
from types import SimpleNamespace
from typing import Any

import pluggy

from agent_jev_hooks import hookspecs
from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.gates import Gate
from agent_jev_hooks.state.log import describe
from agent_jev_hooks.state.outcome import GateRun
from agent_jev_hooks.threads import Job
from agent_jev_hooks.verdicts import Ask, Verdict

HEAD_START_SECONDS = 0.1

Said = tuple[Gate, Verdict]
_current: ContextVar["Round"] = ContextVar("round")


class Dispatcher:
    def __init__(self, gates: Iterable[Gate]) -> None:
        self._gates = [gate for gate in gates if gate.options.mode != "off"]
        self._callers: dict[tuple[str, tuple[int, ...]], pluggy.HookCaller] = {}
        self._chosen: dict[tuple[str, ...], tuple[int, ...]] = {}

    def gates_for(self, event: Event) -> list[Gate]:
        return [self._gates[number] for number in self._choose(event)]

    def call(self, event: Event, round: "Round") -> list[Said]:
        """The verdicts to act on, in the gates' order. Shadow gates' are in `round.shadowed`."""
        key = event.hook, self._choose(event)
        if key not in self._callers:
            self._callers[key] = _caller(event.hook, self.gates_for(event))
        token = _current.set(round)
        try:
            return [(round.authors[id(verdict)][0], verdict) for verdict in self._callers[key](event=event)]
        finally:
            _current.reset(token)

    def _choose(self, event: Event) -> tuple[int, ...]:
        tools = (event.tool.lower(), event.host_tool.lower()) if isinstance(event, ToolEvent) else ()
        key = (event.hook, *tools)
        if key not in self._chosen:
            if len(self._chosen) > 1000:
                self._chosen.clear()
            self._chosen[key] = tuple(
                number
                for number, gate in enumerate(self._gates)
                if gate.hook == event.hook
                and any(fnmatchcase(tool, glob) for glob in gate.options.tools or "*" for tool in tools or [""])
            )
        return self._chosen[key]


def _caller(hook: str, gates: list[Gate]) -> pluggy.HookCaller:
    manager = pluggy.PluginManager(hookspecs.GROUP)
    manager.add_hookspecs(hookspecs)

    def register(function: Callable[[], Any], wrapper: bool) -> None:
        manager.register(SimpleNamespace(**{hook: hookspecs.hookimpl(wrapper=wrapper)(function)}))

    def collect() -> Generator[None, Any, list[Verdict]]:
        yield
        return _current.get().collect()

    def stand_in(gate: Gate) -> Callable[[], Any]:
        def wrap() -> Generator[None, list[Verdict], list[Verdict]]:
            return (yield from _current.get().wrap(gate))

        return wrap if gate.wrapper else lambda: _current.get().start(gate)

    register(collect, True)
    for gate in reversed(gates):  # pluggy calls the last registered first.
        register(stand_in(gate), bool(gate.wrapper))
    caller: pluggy.HookCaller = getattr(manager.hook, hook)
    return caller


class Round:
    """One event's way through the gates."""

    def __init__(
        self,
        arguments: Callable[[Gate], Mapping[str, Any]],
        deadline: float | None,
        guard_spoke: Callable[[Gate, Verdict | None], None],
    ) -> None:
        """With no `deadline`, on the clock of `time.monotonic`, the gates run on this thread without a budget."""
        self._arguments, self._deadline, self._guard_spoke = arguments, deadline, guard_spoke
        self._started: list[tuple[Gate, Job, float]] = []
        self.runs: list[GateRun] = []
        self.shadowed: list[Said] = []
        self.authors: dict[int, Said] = {}
        self.overran = False

    def start(self, gate: Gate) -> None:
        job, budget = self._begin(gate, partial(gate.function, **self._arguments(gate)))
        job.wait(min(budget, HEAD_START_SECONDS))
        self._started.append((gate, job, budget))
        if gate.options.guard and job.seconds is not None and not self._fault(job, budget):
            self._guard_spoke(gate, job.value if isinstance(job.value, Verdict) else guard_verdict(gate, job.value))

    def collect(self) -> list[Verdict]:
        verdicts = []
        for gate, job, budget in self._started:
            fault = self._fault(job, budget) or _misfit([job.value])
            verdicts += self._conclude(gate, [job.value], _seconds(job, budget), fault)
        return verdicts

    def wrap(self, gate: Gate) -> Generator[None, list[Verdict], list[Verdict]]:
        """Drive a pluggy wrapper of either style. If it fails, the verdicts inside it stand."""
        arguments = self._arguments(gate)

        def enter() -> Generator[None, Any, Any]:
            generator: Generator[None, Any, Any] = gate.function(**arguments)
            next(generator)
            return generator

        job, budget = self._begin(gate, enter)
        fault = self._fault(job, budget)
        seconds = _seconds(job, budget)
        inner = yield
        if not fault:
            job, budget = self._begin(gate, partial(_leave, gate, job.value, list(inner)))
            fault = self._fault(job, budget) or _misfit(job.value)
            seconds += _seconds(job, budget)
        added = [] if fault else [verdict for verdict in job.value if id(verdict) not in self.authors]
        own = self._conclude(gate, added, seconds, fault)
        if fault or gate.options.mode == "shadow":
            return inner + own
        return [verdict for verdict in job.value if id(verdict) in self.authors] + own

    def _begin(self, gate: Gate, function: Callable[[], Any]) -> tuple[Job, float]:
        if gate.instant or self._deadline is None:
            return Job(function).run(), gate.options.budget
        return Job(function).start(), min(gate.options.budget, self._deadline - time.monotonic())

    def _fault(self, job: Job, budget: float) -> str:
        if not job.wait(budget):
            self.overran = True
            return f"It did not answer within its budget of {max(budget, 0):.2g} s."
        return describe(job.error) if job.error else ""

    def _conclude(self, gate: Gate, values: list[Any], seconds: float, fault: str) -> list[Verdict]:
        """Record a gate's run, and return its verdicts unless it is in shadow mode."""
        if fault:
            values = [guard_verdict(gate, fault)] if gate.options.guard else []
        # A copy each, since two gates may return one object and a verdict is traced to its gate by identity.
        verdicts = [type(value)(value.text, value.tag or gate.name) for value in values if value is not None]
        self.runs.append(GateRun(gate.name, verdicts[0] if verdicts else None, seconds, fault))
        if gate.options.mode == "shadow":
            self.shadowed += [(gate, verdict) for verdict in verdicts]
            return []
        self.authors |= {id(verdict): (gate, verdict) for verdict in verdicts}
        return verdicts


def guard_verdict(gate: Gate, fault: object) -> Verdict | None:
    if fault is None:
        return None
    return Ask(
        "This guard failed, so nothing was checked. The user can see why with `agent-jev gates list`.", gate.name
    )


def _leave(gate: Gate, generator: Generator[None, Any, Any], verdicts: list[Verdict]) -> Any:
    result: pluggy.Result[list[Verdict]] = pluggy.Result(verdicts, None)
    try:
        generator.send(verdicts if gate.wrapper == "wrapper" else result)
    except StopIteration as end:
        return end.value if gate.wrapper == "wrapper" else result.get_result()
    raise RuntimeError("a wrapper must yield exactly once")


def _misfit(values: object) -> str:
    if not isinstance(values, list):
        return f"It returned {type(values).__name__}, where a wrapper returns the list of verdicts."
    for value in values:
        if value is not None and not (isinstance(value, Verdict) and hasattr(value, "action")):
            return f"It returned {type(value).__name__}, where a gate returns None, Advise, Ask or Block."
    return ""


def _seconds(job: Job, budget: float) -> float:
    return budget if job.seconds is None else job.seconds
