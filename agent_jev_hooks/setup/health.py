"""What `doctor` finds: each way in which a host calls us, whether it works, and the fix if it does not."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_jev_hooks import hosts
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts.wiring import Launcher, ModuleWiring, Wiring
from agent_jev_hooks.setup.changes import read
from agent_jev_hooks.setup.probe import probe
from agent_jev_hooks.setup.settings import Settings
from agent_jev_hooks.setup.targets import Target


@dataclass
class Route:
    """One way in which a host calls us."""

    scope: str
    """`user`, `project` or `plugin`."""
    file: Path
    milliseconds: float | None = None
    """For a test event, if all the gates answered."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class HostHealth:
    host: str
    title: str
    routes: list[Route]
    last_event: float | None
    """When a real event last arrived, in seconds since the epoch."""


def examine(wiring: Wiring, project: Path, last_event: float | None) -> HostHealth:
    routes = list(_routes(wiring, project))
    for route in routes:
        if not last_event and (step := wiring.trust_step(project if route.scope == "project" else None)):
            route.notes.append(step)
    return HostHealth(wiring.name, wiring.title, routes, last_event)


def _routes(wiring: Wiring, project: Path) -> Iterator[Route]:
    for target in Target(wiring), Target(wiring, project):
        if target.mentions_us():
            route = Route("project" if target.project else "user", target.path)
            try:
                _examine_settings(target, route)
            except (UserError, OSError) as error:
                route.faults.append(str(error))
            yield route
    if root := wiring.installed_plugin():
        route = Route("plugin", root / wiring.plugin_hooks)
        try:
            _examine_plugin(wiring, root, route)
        except (UserError, OSError) as error:
            route.faults.append(str(error))
        yield route


def _examine_settings(target: Target, route: Route) -> None:
    wiring, text = target.wiring, read(target.path) or ""
    fix = f"Run `agent-jev install {target.options}`."
    command: str | list[str] | None
    if isinstance(wiring, ModuleWiring):
        command, portable = wiring.argv_in(text), wiring.argv_in(wiring.module(None))
        is_portable = command == portable
    else:
        settings = Settings(wiring, target.path, text)
        route.faults += filter(None, [settings.why_unreadable(), settings.why_off()])
        command = _command_in(settings, route, fix)
        is_portable = command == wiring.portable_entry()["command"]
    if not command:
        route.notes.append("It calls agent-jev through a command of your own, which was not tested.")
    elif target.project and not is_portable:  # A cloned project does not get to choose what we run.
        route.faults.append(f"The command is not the one that suits every machine, and was not run. {fix}")
    else:
        _test(wiring, command, route, "Put `agent-jev` on your PATH." if is_portable else fix)
        if not route.faults and target.wire(Launcher.current()).change.is_needed:
            route.notes.append(f"It was wired by another installation or version. {fix}")


def _examine_plugin(wiring: Wiring, root: Path, route: Route) -> None:
    fix = f"Run `{wiring.plugin_removal}` and install it again."
    settings = Settings(wiring, route.file, read(route.file) or "")
    hooks = settings.hooks()
    if not hooks:
        raise UserError(f"The plugin has no hooks. {fix}")
    route.notes += filter(None, [wiring.why_skipped(route.file, hooks)])
    installer = root / ("install.ps1" if sys.platform == "win32" else "install.sh")
    _test(wiring, wiring.plugin_command(root), route, f"If it was just installed, wait a minute; else run {installer}.")


def _command_in(settings: Settings, route: Route, fix: str) -> str | None:
    ours = settings.ours()
    if not ours:
        return None
    wired = {hook.event for hook in ours}
    if missing := [event for event in hosts.get(settings.wiring.name).wired_events if event not in wired]:
        route.faults.append(f"Not wired for {', '.join(missing)}. {fix}")
    commands = {hook.entry["command"] for hook in ours}
    if len(commands) > 1:
        route.faults.append(f"The events are wired to different commands. {fix}")
    route.notes += filter(None, [settings.wiring.why_skipped(settings.path, ours)])
    return str(ours[0].entry["command"])


def _test(wiring: Wiring, command: str | Sequence[str], route: Route, fix: str) -> None:
    result = probe(wiring.name, command if isinstance(command, str) else list(command))
    if result.silent_gates:
        cause = f" ({result.error})" if result.error else ""
        route.faults.append(f"A test event got no answer from {', '.join(result.silent_gates)}{cause}. {fix}")
    else:
        route.milliseconds = result.milliseconds
