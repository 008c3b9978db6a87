"""`agent-jev report`."""

import click


@click.command("report")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, shaped like failure_counts.json.")
def command(as_json: bool) -> None:
    """Show what fails, how often, and what the gates did."""
    import msgspec

    from agent_jev_hooks import paths
    from agent_jev_hooks.state.counts.store import read

    tallies = read(paths.state_dir())
    if as_json:
        click.echo(msgspec.json.encode(tallies.failures))
        return
    for row in tallies.failures.failures:
        click.echo(f"{row.count:6} {row.kind} {row.signature!r}")
