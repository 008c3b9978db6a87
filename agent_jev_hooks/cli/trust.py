import sys
from pathlib import Path

import click

from agent_jev_hooks.errors import UserError

SHOWN_BYTES = 100_000


@click.command()
@click.option("--yes", is_flag=True, help="Allow them without asking.")
@click.option("--revoke", is_flag=True, help="Allow nothing of this project's any more.")
def command(yes: bool, revoke: bool) -> None:
    """Show this project's gates, config and runnable skills, and allow them.

    They run with your rights, so read them. Each is pinned to its content: one that changes is skipped until you run
    this again.
    """
    from agent_jev_hooks import trust
    from agent_jev_hooks.config import config_files
    from agent_jev_hooks.display import plain_lines
    from agent_jev_hooks.paths import PROJECT_FOLDER, project_root
    from agent_jev_hooks.skills.discovery import runnable_folders

    project = project_root(Path.cwd())
    if revoke:
        trust.save_pins(project, {})
        click.echo(f"Nothing in {project} is trusted now.", err=True)
        return
    paths = [*config_files(project / PROJECT_FOLDER), *runnable_folders(project)]
    pins = {trust.pin_name(project, path): trust.pin(path) for path in paths}  # First: a later change is not allowed.
    new = [path for path in paths if not trust.is_trusted(project, path)]
    if not new:
        state = "is trusted as it is" if paths else f"has nothing to trust: no gates or config in {PROJECT_FOLDER}/"
        click.echo(f"{project} {state}.", err=True)
        return
    for file in (file for path in new for file in (trust.files_in(path) if path.is_dir() else [path])):
        click.secho(plain_lines(f"--- {trust.pin_name(project, file)}"), bold=True)
        shown = file.is_file() and file.stat().st_size <= SHOWN_BYTES
        click.echo(
            plain_lines(file.read_text("utf-8-sig", "replace")) if shown else "(Too large to show. Read it yourself.)"
        )
    if not yes:
        if not sys.stdin.isatty():
            raise UserError("Nothing was allowed: there is no terminal to ask in. If you have read these, add --yes.")
        click.confirm("Let these run with your rights?", abort=True, err=True)
    trust.save_pins(project, pins)
    click.echo(f"Trusted {len(new)} in {project}. They work from the next event.", err=True)
