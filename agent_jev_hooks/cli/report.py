"""`agent-jev report`."""

import click


@click.command("report")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, shaped like failure_counts.json.")
def command(as_json: bool) -> None:
    """Show what fails, how often, and what the gates did."""
    import msgspec

    from agent_jev_hooks import paths
    from agent_jev_hooks.state.books import read

    books = read(paths.state_dir())
    if as_json:
        click.echo(msgspec.json.encode(books.failures))
        return
    for row in books.failures.failures:
        click.echo(f"{row.count:6} {row.kind} {row.signature!r}")
