"""`agent-jev key`"""

import sys

import click


@click.command()
@click.option("--judge", "where", metavar="URL", help="Whose key it is. By default TYPESAFE_BASE_URL, else hosted Jev.")
@click.option("--remove", is_flag=True, help="Forget the key.")
@click.option("--list", "show", is_flag=True, help="Name the servers that have a stored key.")
@click.argument("misplaced", nargs=-1, metavar="")
def command(where: str | None, remove: bool, show: bool, misplaced: tuple[str, ...]) -> None:
    """Store the key for a hosted judge.

    The key is asked for on a terminal and otherwise read from stdin. Only you can read the file, and the key is sent
    to no other server than the one it was stored for.
    """
    import os

    from agent_jev_hooks.judge import keys
    from agent_jev_hooks.judge.choosing import HOSTED

    if misplaced:  # Click's own message would repeat the key.
        raise click.UsageError("A key is not taken as an argument, where others could see it. Pipe or paste it in.")
    if show:
        click.echo("".join(f"{place}\n" for place in keys.stored_keys()), nl=False)
        return
    where = where or os.environ.get("TYPESAFE_BASE_URL", "").strip() or HOSTED
    place = keys.origin(keys.HOSTED_URL if where == HOSTED else where.partition("#")[0])
    if remove:
        keys.remove_key(place)
        click.echo(f"No key is stored for {place} now.", err=True)
        return
    if sys.stdin.isatty():
        key = click.prompt(f"Key for {place}", hide_input=True, err=True)
    else:
        key = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    keys.store_key(key, place)
    click.echo(f"Stored the key for {place} in {keys.key_file()}.", err=True)
