"""Play a short session to a hook command, as its host would, and see whether each built-in gate answers.

The session has folders of its own, so it meets none of the user's config and leaves nothing in their counts.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent_jev_hooks import hosts
from agent_jev_hooks.client import control
from agent_jev_hooks.events import Event, PromptEvent, StopEvent, ToolEvent
from agent_jev_hooks.hosts.base import Host, Payload
from agent_jev_hooks.hosts.wiring import TIMEOUT_SECONDS
from agent_jev_hooks.verdicts import PREFIX

GATE_TAGS = {"triage": ("missing_dependency",), "repeat": ("repeat",), "stop": ("unverified", "fabricated")}


@dataclass
class Probe:
    answers: dict[str, str] = field(default_factory=dict)
    """What each gate that answered said."""
    seconds: list[float] = field(default_factory=list)
    error: str = ""
    """The last line of stderr, or what else went wrong."""

    @property
    def silent_gates(self) -> list[str]:
        return [gate for gate in GATE_TAGS if gate not in self.answers]

    @property
    def milliseconds(self) -> float:
        """For a usual event: the first also starts the worker."""
        return round(statistics.median(self.seconds) * 1000, 1)

    def hear(self, message: str) -> None:
        for part in message.split(PREFIX)[1:]:
            for gate, tags in GATE_TAGS.items():
                if part.partition(":")[0] in tags:
                    self.answers.setdefault(gate, PREFIX + part.strip())


def probe(host_name: str, command: str | list[str]) -> Probe:
    """`command` is a shell's command line, or a program and its arguments."""
    host, result = hosts.get(host_name), Probe()
    with TemporaryDirectory(prefix="agent-jev-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        project = scratch / "project"
        (project / ".git").mkdir(parents=True)
        env = {name: value for name, value in os.environ.items() if not name.endswith(("_PROJECT_DIR", "_JEV_OFF"))}
        env |= {"AGENT_JEV_STATE_DIR": str(scratch / "state"), "AGENT_JEV_CONFIG_DIR": str(scratch / "config")}
        try:
            for event in _session(host, project):
                for payload in host.payloads(event, scratch):
                    if reply := _fire(command, payload, project, env, result):
                        result.hear(host.decision(reply).message)
        except subprocess.TimeoutExpired:
            result.error = f"no answer in {TIMEOUT_SECONDS} s"
        except (OSError, ValueError) as error:
            result.error = str(error)
        finally:
            _end_worker(project)
    return result


def _session(host: Host, project: Path) -> Iterator[Event]:
    def common() -> dict[str, Any]:
        place = {"cwd": project, "project": project, "env": {}, "raw": {}}
        return {"host": host.name, "session_id": "self-test", "time": time.time(), **place}

    yield PromptEvent(**common(), text="Fix the import in app.py.")
    for attempt in range(3):
        yield ToolEvent(
            **common(),
            tool="shell",
            host_tool="",
            status="failed",
            call_id=f"run-{attempt}",
            command="python app.py",
            output="ModuleNotFoundError: No module named 'yaml'",
            exit_code=1,
        )
    yield ToolEvent(**common(), tool="edit", host_tool="", status="ok", call_id="edit", paths=(project / "app.py",))
    yield StopEvent(**common(), message="Done, all tests pass.")


def _fire(command: str | list[str], payload: Payload, project: Path, env: dict[str, str], result: Probe) -> Any:
    argv = _through_shell(command) if isinstance(command, str) else command
    start = time.perf_counter()
    done = subprocess.run(
        argv, input=json.dumps(payload).encode(), cwd=project, env=env, capture_output=True, timeout=TIMEOUT_SECONDS
    )
    result.seconds.append(time.perf_counter() - start)
    if complaint := done.stderr.decode(errors="replace").strip():
        result.error = complaint.splitlines()[-1]
    if done.returncode:
        raise OSError(f"exit status {done.returncode}. {result.error}".strip())
    return json.loads(done.stdout) if done.stdout.strip() else None


def _through_shell(command: str) -> str | list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c", command]
    if command.startswith(("set ", "& ")):  # The only commands of ours that cmd cannot run.
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", command]
    return f'cmd /d /s /c "{command}"'


def _end_worker(project: Path) -> None:
    for worker in control.residents():
        if Path(worker.project.strip()) == project:
            control.kill(worker.address)
            address = Path(worker.address)
            for leftover in address.parent.glob(f"{address.name}.*"):
                with suppress(OSError):
                    leftover.unlink()
