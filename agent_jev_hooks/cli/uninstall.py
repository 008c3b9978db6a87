"""`agent-jev uninstall`."""

from typing import TYPE_CHECKING

import click

from agent_jev_hooks.cli._wiring import carry_out, current_project, dry_run_option, host_option, scope_option

if TYPE_CHECKING:
    from agent_jev_hooks.setup.targets import Target


@click.command("uninstall")
@host_option
@scope_option
@dry_run_option
def command(names: tuple[str, ...], scope: str, dry_run: bool) -> None:
    """Take the hooks out again.

    Unwires every host, or those named, removes the skill and stops the workers. Your config and counts are kept.
    """
    from agent_jev_hooks.client import control
    from agent_jev_hooks.setup import targets

    project = current_project() if scope == "project" else None
    chosen = targets.select(names, project)
    wired = [target for target in chosen if names or target.mentions_us()]
    if not wired:
        click.echo(f"No host is wired at {scope} scope.")
    failed = carry_out(wired, targets.Target.unwire, "unwired", "not wired", dry_run)
    if not project:
        _remove_skill(chosen, dry_run)
    if not dry_run:
        control.stop_all()
    _tell_what_remains(targets.select(names, None if project else current_project()))
    if failed:
        raise SystemExit(1)


def _remove_skill(chosen: list["Target"], dry_run: bool) -> None:
    from agent_jev_hooks.setup import skill, targets

    folders = skill.own_folders(target.wiring for target in chosen)
    if not any(target.mentions_us() for target in targets.select((), None) if target not in chosen):
        folders.append(skill.shared_folder())
    for folder in filter(skill.is_placed, folders):
        if not dry_run:
            skill.remove(folder)
        click.echo(f"Skill: {'would be removed' if dry_run else 'removed'} from {folder}")


def _tell_what_remains(other_scope: list["Target"]) -> None:
    for target in other_scope:
        wiring = target.wiring
        if target.mentions_us():
            click.echo(f"{wiring.title} is still wired in {target.path}: run `agent-jev uninstall {target.options}`.")
        if wiring.installed_plugin():
            click.echo(f"{wiring.title} still has the plugin: run `{wiring.plugin_removal}`.")
