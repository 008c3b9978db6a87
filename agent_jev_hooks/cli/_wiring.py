"""What `install`, `uninstall` and `doctor` share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_jev_hooks.display import plain_lines
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts import NAMES

if TYPE_CHECKING:
    from agent_jev_hooks.setup.targets import Plan, Target

host_option = click.option(
    "--host", "names", multiple=True, type=click.Choice(NAMES, case_sensitive=False), help="Only this host. Repeatable."
)
scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project"], case_sensitive=False),
    default="user",
    show_default=True,
    help="Your own settings, or this project's, to be committed.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")


def current_project() -> Path:
    from agent_jev_hooks.paths import project_root

    return project_root(Path.cwd())


def carry_out(
    targets: Iterable["Target"], plan: Callable[["Target"], "Plan"], done: str, needless: str, dry_run: bool
) -> list["Target"]:
    """Change each target and say so. One that fails does not stop the rest: those are returned."""
    failed = []
    for target in targets:
        try:
            change, notes = plan(target)
            if not dry_run:
                change.apply()
        except (UserError, OSError) as error:
            click.echo(f"Error: {target.wiring.title}: {error} Nothing in that file was changed.", err=True)
            failed.append(target)
            continue
        state = needless if not change.is_needed else f"would be {done}" if dry_run else done
        click.echo(f"{target.wiring.title}: {state} in {target.path}")
        if dry_run and change.is_needed:
            click.echo(plain_lines(change.diff()))
        for note in notes:
            click.echo(f"  {note}")
    return failed
