"""The command line. Each command is the `command` of the module named after it, loaded only when it runs."""

from importlib import import_module
from typing import Any

import click

from agent_jev_hooks import __version__
from agent_jev_hooks.errors import UserError, unknown

SECTIONS = {
    "Set up": {
        "install": "Wire the hooks into your coding agents.",
        "uninstall": "Take the hooks out again.",
        "doctor": "Test each wired host and name each fault's fix.",
    },
    "Reports": {
        "report": "Show what fails, how often, and what the gates did.",
        "audit": "Replay past transcripts through the gates.",
    },
    "Custom gates": {
        "gates": "List, write and try gates.",
        "trust": "Show this project's gates and allow them.",
    },
    "The judge": {
        "ask": "Put typed questions to the judge.",
        "batch": "Ask the same questions of many items.",
        "eval": "Measure judges on a labelled file.",
        "key": "Store the key for a hosted judge.",
    },
    "Skills": {
        "skills": "List, lint, find, run and evaluate skills.",
    },
    "Plumbing": {
        "hook": "Answer one event from stdin.",
        "worker": "Show or stop the resident workers.",
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not (ctx.resilient_parsing or args[0].startswith("-") or args[0] in self.list_commands(ctx)):
            ctx.fail(unknown("command", args[0], self.list_commands(ctx)))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """The one place where errors become exit codes."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="agent-jev %(version)s")
def cli() -> None:
    """Hook gates for coding agents: failure triage, repeat warnings and a check for evidence at each stop.

    For completion, add `eval "$(_AGENT_JEV_COMPLETE=bash_source agent-jev)"` to your shell's profile. For zsh or fish,
    use zsh_source or fish_source.
    """
