"""`agent-jev doctor`."""

import os
import sys
import time
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import click

from agent_jev_hooks.cli._wiring import current_project, host_option
from agent_jev_hooks.display import plain_lines

if TYPE_CHECKING:
    from agent_jev_hooks.setup.checkup import Checkup
    from agent_jev_hooks.setup.health import HostHealth

COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command("doctor")
@host_option
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Test each wired host and name each fault's fix.

    Plays a short session through every wired command, apart from your real counts. Exits 1 if anything is broken.
    """
    import dataclasses
    import json

    from agent_jev_hooks.setup.checkup import check_up

    with redirect_stdout(sys.stderr):  # A gate may print as it loads.
        checkup = check_up(names, current_project())
    if as_json:
        click.echo(json.dumps({"ok": not checkup.fault_count, **dataclasses.asdict(checkup)}, indent=2, default=str))
    else:
        _show(checkup)
    if checkup.fault_count:
        raise SystemExit(1)


def _show(checkup: "Checkup") -> None:
    for host in checkup.hosts:
        _show_host(host)
    click.echo("Gates and config")
    for fault in checkup.faults:
        _line("fault", fault)
    for note in checkup.notes:
        _line("note", note)
    for logged in checkup.recent_faults:
        times = "once," if logged.count == 1 else f"{logged.count} times this week, last"
        _line("note", f"{logged.source} failed {times} {_ago(logged.last)}: {logged.error}\n{'':9}{logged.fix}")
    if not (checkup.faults or checkup.notes or checkup.recent_faults):
        _line("ok", "Everything loads, and no gate has failed this week.")


def _show_host(host: "HostHealth") -> None:
    if not host.routes:
        click.echo(f"{host.title}: not wired. Run `agent-jev install --host {host.host}`.")
        return
    seen = f"last real event {_ago(host.last_event)}" if host.last_event else "no real event yet"
    click.echo(f"{host.title}: {seen}")
    for route in host.routes:
        level = "fault" if route.faults else "note" if route.notes else "ok"
        speed = "" if route.milliseconds is None else f": test events answered in {route.milliseconds:.0f} ms"
        _line(level, f"{route.scope} hooks in {route.file}{speed}")
        for text in (*route.faults, *route.notes):
            click.echo(f"{'':9}{plain_lines(text)}")


def _line(level: str, text: str) -> None:
    label = f"{level:6}" if os.environ.get("NO_COLOR") else click.style(f"{level:6}", fg=COLOURS[level])
    click.echo(f"  {label} {plain_lines(text)}")


def _ago(moment: float) -> str:
    seconds = max(0, time.time() - moment)
    for unit, size in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"
