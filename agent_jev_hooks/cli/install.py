"""`agent-jev install`."""

import click


@click.command("install")
@click.option("--host", "names", multiple=True)
def command(names: tuple[str, ...]) -> None:
    """Wire the hooks into your coding agents."""
    import sys
    from pathlib import Path

    from agent_jev_hooks import hosts
    from agent_jev_hooks.hosts import wiring
    from agent_jev_hooks.setup import jsonc, settings

    launcher = wiring.Launcher(Path(sys.executable), Path(__file__).parents[1] / "hook.py")
    for name in names:
        host = wiring.get(name)
        path = host.settings_file(None)
        document = jsonc.Document(path.read_text("utf-8") if path.exists() else "{}\n")
        settings.wire(document, host, hosts.get(name).wired_events, host.entry(launcher))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(document.text, "utf-8")
        click.echo(f"{host.title}: wired in {path}")
