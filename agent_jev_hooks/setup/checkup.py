"""The whole of `doctor`'s findings: the hosts, the config and the gates' recent faults."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_jev_hooks import hosts
from agent_jev_hooks.config import load_config
from agent_jev_hooks.display import counted
from agent_jev_hooks.hosts import wiring as wirings
from agent_jev_hooks.paths import state_dir
from agent_jev_hooks.registry import Registry
from agent_jev_hooks.setup.health import HostHealth, examine
from agent_jev_hooks.state.log import log_paths, recent_faults
from agent_jev_hooks.state.sessions import last_seen

RECENT_SECONDS = 7 * 24 * 3600


@dataclass
class LoggedFault:
    """The faults of one gate, or of one part of ours."""

    source: str
    count: int
    last: float
    error: str
    fix: str


@dataclass
class Checkup:
    hosts: list[HostHealth] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What is broken whatever the host."""
    notes: list[str] = field(default_factory=list)
    recent_faults: list[LoggedFault] = field(default_factory=list)

    @property
    def fault_count(self) -> int:
        return len(self.faults) + sum(len(route.faults) for host in self.hosts for route in host.routes)


def check_up(names: Sequence[str], project: Path) -> Checkup:
    """Of the hosts named, or of all that are installed or wired."""
    checkup, seen = Checkup(), last_seen()
    for wiring in map(wirings.get, dict.fromkeys(names or hosts.NAMES)):
        health = examine(wiring, project, seen.get(wiring.name))
        if names or health.routes or wiring.is_present():
            checkup.hosts.append(health)
        if names and not health.routes:
            checkup.faults.append(f"{wiring.title} is not wired. Run `agent-jev install --host {wiring.name}`.")
    if not names and not any(host.routes for host in checkup.hosts):
        checkup.faults.append("No host is wired. Run `agent-jev install`.")
    config = load_config(project)
    registry = Registry(config)
    checkup.faults += [*_surroundings(), *registry.problems]
    if config.untrusted:
        files = counted(len(config.untrusted), "file")
        checkup.notes.append(f"This project has {files} of gates that you have not allowed. Run `agent-jev trust`.")
    checkup.recent_faults = list(_logged_faults({gate.name for gate in registry.gates}))
    return checkup


def _surroundings() -> Iterator[str]:
    """What would stop real events, and not the test events, which have surroundings of their own."""
    if os.environ.get("AGENT_JEV_OFF", "") not in ("", "0"):
        yield "AGENT_JEV_OFF is set, which silences every gate. Unset it."
    nearest = next(folder for folder in (state_dir(), *state_dir().parents) if os.path.exists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        yield f"Nothing can be remembered in {state_dir()}. Make {nearest} a folder that you can write to."


def _logged_faults(gate_names: set[str]) -> Iterator[LoggedFault]:
    faults = [fault for fault in recent_faults() if fault.time > time.time() - RECENT_SECONDS]
    counts = Counter(fault.source for fault in faults)
    for source, last in {fault.source: fault for fault in faults}.items():
        fix = f"The details are in {log_paths()[1]}."
        if source in gate_names:
            fix += f' Mend the gate, or set mode = "off" under [gates.{source}] in config.toml.'
        else:
            fix += " If it goes on, report it with those lines."
        yield LoggedFault(source, counts[source], last.time, last.text.strip().rpartition("\n")[2][:300], fix)
