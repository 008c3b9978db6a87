import click

from agent_jev_hooks import client, hosts


@click.command()
@click.option("--host", required=True, type=click.Choice(hosts.NAMES), help="The host that sends the event.")
def command(host: str) -> None:
    """Answer one event from stdin, for hand-written host config.

    This always exits 0. Faults, a wrong host name among them, go to the log that `agent-jev doctor` shows.
    """
    client.main(host)
