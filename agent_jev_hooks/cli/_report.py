"""The command-line options that `report` and `audit` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from agent_jev_hooks.hosts import NAMES

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--since", metavar="WHEN", default="", help="From this UTC day on: 2026-03-31, 7d, 2w or today."),
    click.option("--project", metavar="NAME|PATH", default="", help="Only this project; . is the current one."),
    click.option(
        "--host", type=click.Choice(NAMES, case_sensitive=False), metavar="HOST", help="Only this host, such as codex."
    ),
    click.option(
        "--top",
        type=click.IntRange(min=1),
        default=15,
        help="List this many; JSON and CSV hold all.",
        metavar="N",
        show_default=True,
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, shaped like failure_counts.json."),
    click.option("--csv", "as_csv", is_flag=True, help="Print the failures as CSV."),
    click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write one self-contained page."),
    click.option("--suggest", is_flag=True, help="Print draft lines for AGENTS.md or CLAUDE.md."),
)


def shared_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def at_most_one(given: dict[str, object]) -> None:
    if len(named := [name for name, value in given.items() if value]) > 1:
        raise click.UsageError(f"{' and '.join(named)} cannot be used together.")


def check_format(form: dict[str, Any]) -> None:
    names = {"--json": "as_json", "--csv": "as_csv", "--html": "html", "--suggest": "suggest"}
    at_most_one({option: form[name] for option, name in names.items()})
