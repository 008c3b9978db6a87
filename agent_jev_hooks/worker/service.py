"""From a payload's bytes to a reply's bytes, with every fault on the way logged and met with silence."""

import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks import client, hosts
from agent_jev_hooks.config import load_config
from agent_jev_hooks.hosts.base import Delivery, Payload
from agent_jev_hooks.paths import project_root, state_dir
from agent_jev_hooks.runner import Runner
from agent_jev_hooks.state.counts import Counts
from agent_jev_hooks.state.log import log_fault, logged
from agent_jev_hooks.state.sessions import Sessions
from agent_jev_hooks.watch import Watch

REPLY_SECONDS = 0.5  # Kept back from the gates, to record and send what they said.
MAX_PROJECTS = 8
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Request(NamedTuple):
    host: str
    env: Mapping[str, str]
    cwd: str
    deadline: float
    """On the clock of `time.monotonic`."""
    payload: bytes | None
    """None if it was too large."""


class Service:
    def __init__(self) -> None:
        self.watch = Watch()
        self.watch.add([client.__file__, *sys.path])  # An install or an upgrade changes one of these.
        self.has_chores = True
        self._sessions = Sessions(state_dir())
        self._counts = Counts(state_dir())
        self._runners: dict[Path, Runner] = {}
        self._loading = threading.Lock()

    def answer(self, request: Request, standby: Callable[[bytes], None]) -> bytes:
        """The reply. `standby` is given what to reply should this process die first."""
        with logged("runner"):
            try:
                payload = _decode(request.payload)
            except (ValueError, RecursionError) as error:
                log_fault("payload", f"Dropped a payload from {request.host}: {error}")
                return b""
            host = hosts.sender(request.host, payload)
            runner = self._runner(project_root(hosts.project_folder(payload, request.env) or Path(request.cwd)))
            delivery = Delivery(runner.config.project, request.env, time.time())
            reply, outcomes = runner.answer(
                host, payload, delivery, request.deadline - REPLY_SECONDS, lambda reply: standby(_encode(reply))
            )
            for outcome in outcomes:
                for run in outcome.runs:
                    if run.fault:
                        log_fault(run.gate, run.fault)
                with logged("counts"):
                    self._counts.record(outcome)
            self.has_chores |= bool(outcomes) or self._sessions.crowded
            return _encode(reply)
        return b""

    def _runner(self, project: Path) -> Runner:
        with self._loading:
            if project not in self._runners:
                if len(self._runners) >= MAX_PROJECTS:
                    self._runners.clear()
                self._runners[project] = Runner(load_config(project, self.watch), self._sessions)
            return self._runners[project]

    def has_stuck_gate(self) -> bool:
        return any(runner.stuck for runner in list(self._runners.values()))

    def do_chores(self) -> None:
        """The writing that no reply waits for."""
        self.has_chores = False
        with logged("counts"):
            self._counts.fold()
        if self._sessions.crowded:
            from agent_jev_hooks.state.retention import prune

            self._sessions.crowded = False
            with logged("retention"):
                prune(state_dir(), client.workers_folder(os.environ))


def _decode(data: bytes | None) -> Payload:
    if data is None:
        raise ValueError(f"it is over {client.MAX_PAYLOAD >> 20} MB")
    text = data.decode(errors="replace").lstrip("\ufeff")
    payload = json.loads(text)
    if _ESCAPED_SURROGATE.search(text):  # Half of a pair is valid JSON, but cannot be written as UTF-8.
        payload = json.loads(json.dumps(payload, ensure_ascii=False).encode(errors="replace"))
    if not isinstance(payload, dict):
        raise ValueError("it is not a JSON object")
    return payload


def _encode(reply: Payload | None) -> bytes:
    """ASCII, so that no code page between us and the host can change it."""
    return json.dumps(reply).encode() if reply else b""
