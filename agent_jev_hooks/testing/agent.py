"""A made-up agent. Each step is worded as its host would send it, and goes through the real adapter and runner."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from agent_jev_hooks import hosts
from agent_jev_hooks.config import Config, add_file
from agent_jev_hooks.config.tables import read_tables
from agent_jev_hooks.errors import unknown
from agent_jev_hooks.events import Event, PromptEvent, SessionStartEvent, StopEvent, ToolEvent
from agent_jev_hooks.facts import Status
from agent_jev_hooks.hosts.base import Delivery, Payload
from agent_jev_hooks.registry import Registry
from agent_jev_hooks.registry.entry_points import installed_gates
from agent_jev_hooks.runner import Runner, merge
from agent_jev_hooks.state.outcome import GateRun, Outcome
from agent_jev_hooks.state.sessions import Sessions
from agent_jev_hooks.verdicts import PREFIX, Decision

STEP_SECONDS = 5.0


class GateError(AssertionError):
    """A gate raised, overran or could not be loaded. A host would see silence; a test should not."""


@dataclass(frozen=True, repr=False)
class Reply:
    """What the host makes of our answers to one step. It is false if there were none."""

    decision: Decision
    outcomes: tuple[Outcome, ...]

    @property
    def advice(self) -> str:
        return self.decision.message if self.decision.action == "advise" else ""

    @property
    def asks(self) -> bool:
        return self.decision.action == "ask"

    @property
    def blocks(self) -> bool:
        return self.decision.action == "block"

    @property
    def reason(self) -> str:
        """Why it asks or blocks."""
        return self.decision.message if self.asks or self.blocks else ""

    @property
    def notice(self) -> str:
        """What the user alone is shown."""
        return self.decision.notice

    @property
    def tags(self) -> list[str]:
        return re.findall(rf"^{re.escape(PREFIX)}([\w-]+):", self.decision.message, re.MULTILINE)

    @property
    def runs(self) -> list[GateRun]:
        """Each gate that ran, shadow gates too, with its verdict, time and fault."""
        return [run for outcome in self.outcomes for run in outcome.runs]

    def __bool__(self) -> bool:
        return any(self.decision)

    def __repr__(self) -> str:
        return f"<{self.decision.action or 'silence'} {self.decision.message or self.notice!r}>"


class Agent:
    def __init__(self, project: Path, scratch: Path, host: str = hosts.NAMES[0], config: Config | None = None) -> None:
        self.project, self.host = project, host
        self.env: dict[str, str] = {}
        """What gates see as `event.env`."""
        self.raise_faults = True
        self.problems: list[str] = []
        """Mistakes in the config and the gates, which are raised too unless `raise_faults` is false."""
        self.time = time.time()
        """The clock that events carry. Each step adds five seconds."""
        self._scratch = scratch
        self._config = config or Config(project)
        self._packages: list[str] | None = None
        self._plugins: list[tuple[str, object]] = []
        self._runner: Runner | None = None
        self._sessions = Sessions(None)
        self._ids = count(1)
        self._session_id, self._agent_id = "session-0", ""

    def use(self, *gates: str | Path | object) -> None:
        """Play against these alone: installed gates by name, `.py` or `.toml` files, modules and marked functions."""
        self._config.gate_files.clear()
        self._config.rules.clear()
        self._packages, self._plugins, self._runner = [], [], None
        installed = [name for name, *_ in installed_gates()]
        for gate in gates:
            if isinstance(gate, str) and gate in installed:
                self._packages.append(gate)
            elif isinstance(gate, str) and not Path(gate).suffix:
                raise GateError(unknown("installed gate", gate, installed))
            elif isinstance(gate, str | Path):
                add_file(self._config, Path(gate))
            else:
                name = getattr(gate, "__name__", type(gate).__name__).rpartition(".")[2]
                self._plugins.append((name, SimpleNamespace(**{name: gate}) if type(gate) is FunctionType else gate))

    def configure(self, toml: str) -> None:
        """Add to the config, as if this stood in `config.toml`."""
        read_tables(self._config, Path("config.toml"), toml.encode())
        self._runner = None

    def new_session(self) -> None:
        """Go on in another session of the same project."""
        self._session_id = f"session-{next(self._ids)}"

    @contextmanager
    def subagent(self) -> Iterator[None]:
        """The steps inside are a subagent's."""
        self._agent_id = f"agent-{next(self._ids)}"
        try:
            yield
        finally:
            self._agent_id = ""

    def start(self, source: str = "startup") -> Reply:
        return self._send(SessionStartEvent(**self._origin(), source=source))

    def prompt(self, text: str) -> Reply:
        return self._send(PromptEvent(**self._origin(), text=text))

    def stop(self, message: str) -> Reply:
        return self._send(StopEvent(**self._origin(), message=message))

    def run(self, command: str, output: str = "", exit_code: int = 0, *, background: bool = False) -> Reply:
        """A shell call. Nothing is really run."""
        status: Status = "running" if background else "failed" if exit_code else "ok"
        return self.call("shell", command=command, output=output, status=status, exit_code=exit_code)

    def edit(self, path: str | Path, *, error: str = "") -> Reply:
        """An edit, which fails if it has an `error`. No file is written."""
        return self.call("edit", paths=[path], output=error, status="failed" if error else "ok")

    def read(self, path: str | Path, *, error: str = "") -> Reply:
        return self.call("read", paths=[path], output=error, status="failed" if error else "ok")

    def call(
        self,
        tool: str,
        input: Mapping[str, Any] | None = None,
        *,
        command: str = "",
        paths: Sequence[str | Path] = (),
        output: str = "",
        status: Status = "ok",
        exit_code: int | None = None,
    ) -> Reply:
        """A call of any tool: the event before it and, unless that is refused or asked about, its result."""
        pending = ToolEvent(
            **self._origin(),
            tool=tool,
            host_tool="",
            status="pending",
            call_id=f"call-{next(self._ids)}",
            input=input or {},
            command=command,
            paths=tuple(self.project / path for path in paths),
        )
        before = self._send(pending)
        if before.asks or before.blocks or status == "pending":
            return before
        return _together(before, self._send(replace(pending, status=status, output=output, exit_code=exit_code)))

    def send(self, payload: Payload) -> Reply:
        """A payload as the host itself would write it."""
        if self._runner is None:
            registry = Registry(self._config, self._plugins, self._packages)
            self.problems = registry.problems
            if self.problems and self.raise_faults:
                raise GateError("\n".join(self.problems))
            self._runner = Runner(self._config, self._sessions, registry=registry)
        host = hosts.sender(self.host, payload)
        answer, outcomes = self._runner.answer(host, payload, Delivery(self.project, self.env, self.time))
        reply = Reply(host.decision(answer) if answer else Decision(), tuple(outcomes))
        if self.raise_faults and (faults := [f"{run.gate}: {run.fault}" for run in reply.runs if run.fault]):
            raise GateError("\n".join(faults))
        return reply

    def _send(self, event: Event) -> Reply:
        payloads = hosts.get(self.host).payloads(event, self._scratch)
        return _together(*(self.send(json.loads(json.dumps(payload))) for payload in payloads))

    def _origin(self) -> dict[str, Any]:
        self.time += STEP_SECONDS
        who = {"host": self.host, "session_id": self._session_id, "agent_id": self._agent_id}
        return {**who, "cwd": self.project, "project": self.project, "time": self.time, "env": self.env, "raw": {}}


def _together(*replies: Reply) -> Reply:
    outcomes = tuple(outcome for reply in replies for outcome in reply.outcomes)
    return Reply(merge.combine(reply.decision for reply in replies), outcomes)
