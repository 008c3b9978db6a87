"""`agent-jev install`."""

import compileall
import shutil
import subprocess
import sys
from pathlib import Path

import click

from agent_jev_hooks import hosts
from agent_jev_hooks.cli._wiring import carry_out, current_project, dry_run_option, host_option, scope_option
from agent_jev_hooks.errors import UserError


@click.command("install")
@host_option
@scope_option
@dry_run_option
@click.option("--smoke-test", is_flag=True, help="Afterwards, show each gate answering a test session.")
def command(names: tuple[str, ...], scope: str, dry_run: bool, smoke_test: bool) -> None:
    """Wire the hooks into your coding agents.

    Wires every host that has a config folder or a program on PATH, or those named. All your other settings stay as
    they are, and running it again changes nothing.
    """
    from agent_jev_hooks.hosts.wiring import Launcher
    from agent_jev_hooks.setup import skill, targets

    project = current_project() if scope == "project" else None
    chosen = [target for target in targets.select(names, project) if names or target.is_present()]
    if not chosen:
        click.echo("No coding agent was found. Install one and run `agent-jev install`, or name it with --host.")
    launcher = Launcher.current()
    failed = carry_out(chosen, lambda target: target.wire(launcher), "wired", "already wired", dry_run)
    wired = [target.wiring for target in chosen if target not in failed]
    if not project:
        _place_skill([skill.shared_folder(), *skill.own_folders(wired)], dry_run)
    elif not shutil.which("agent-jev"):
        click.echo("Project hooks call `agent-jev`, and stay silent until it is on your PATH.")
    if not project and _runs_from_a_cache():
        click.echo(
            "Warning: this copy of agent-jev is in a cache, and the hooks fall silent when that is cleaned. "
            "Install it with `uv tool install` or `pipx install`, and run `agent-jev install` again.",
            err=True,
        )
    if not dry_run:
        compileall.compile_dir(launcher.script.parent, quiet=2)  # Not every installer does, and the first event would.
    if smoke_test:
        _smoke_test(skill.shared_folder())
    if failed:
        raise SystemExit(1)


def _runs_from_a_cache() -> bool:
    """True under `uvx` and `pipx run`. An environment's own tag, which only spares backups, does not count."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.executable).parents[2:])


def _place_skill(folders: list[Path], dry_run: bool) -> None:
    from agent_jev_hooks.setup import skill

    for folder in folders:
        if skill.is_foreign(folder):
            click.echo(f"Skill: left your own {folder} as it is")
        elif dry_run:
            click.echo(f"Skill: would be placed in {folder}")
        else:
            skill.place(folder)
            click.echo(f"Skill: placed in {folder}")


def _smoke_test(skill_folder: Path) -> None:
    from agent_jev_hooks.hosts.wiring import Launcher
    from agent_jev_hooks.setup import probe, skill

    host = hosts.NAMES[0]
    result = probe.probe(host, Launcher.current().command(host))
    click.echo('\nSmoke test: a command fails three times, a file is edited, and the agent says "Done".')
    for gate in probe.GATE_TAGS:
        click.echo(f"  {gate:7} {result.answers.get(gate, 'NO ANSWER')}")
    if result.silent_gates:
        raise UserError(f"The smoke test failed. {result.error or 'Run `agent-jev doctor`.'}")
    if skill.is_placed(skill_folder):
        done = subprocess.run([sys.executable, skill_folder / "jev.py", "--version"], capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"The skill does not start: {done.stderr.strip()}")
        click.echo(f"  {'skill':7} {done.stdout.strip()}")
    click.echo(f"All three gates answer, in {result.milliseconds:.0f} ms an event. Restart any agent that is running.")
