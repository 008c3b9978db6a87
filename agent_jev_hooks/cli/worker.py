import json

import click


@click.group()
def command() -> None:
    """Show or stop the resident workers.

    Each project has one. It starts with the first event and exits when idle; stopping it loses nothing.
    """


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(as_json: bool) -> None:
    """List each running worker's process id and project."""
    from agent_jev_hooks.client.control import residents

    workers = residents()
    if as_json:
        click.echo(json.dumps([{"pid": worker.pid, "project": worker.project} for worker in workers]))
        return
    for worker in workers:
        click.echo(f"{worker.pid}\t{worker.project}")
    if not workers:
        click.echo("No worker is running. The next event starts one.", err=True)


@command.command()
def stop() -> None:
    """End every worker, and return once all is on disk."""
    from agent_jev_hooks.client.control import stop_all
    from agent_jev_hooks.paths import state_dir
    from agent_jev_hooks.state.counts import Counts
    from agent_jev_hooks.state.log import logged

    count = stop_all()
    with logged("counts"):
        Counts(state_dir()).fold()  # For a worker that had been killed, or was not resident.
    click.echo(f"Stopped {count} worker{'' if count == 1 else 's'}.", err=True)
