"""`agent-jev audit`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent_jev_hooks.cli._report import check_format, shared_options
from agent_jev_hooks.display import plain
from agent_jev_hooks.errors import UserError

if TYPE_CHECKING:
    from agent_jev_hooks.hosts.history import Transcript

PROGRESS_STEP = 2**20


@click.command("audit")
@shared_options
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
def command(since: str, project: str, host: str | None, paths: tuple[Path, ...], **form: Any) -> None:
    """Replay past transcripts through the gates.

    PATHS are transcripts, or folders to search. With none, it finds your own.
    It calls no judge and leaves the live counts alone.
    """
    check_format(form)

    from agent_jev_hooks.hosts.history import HOSTS
    from agent_jev_hooks.reports.audit import audit, sessions_in
    from agent_jev_hooks.reports.filters import Filter
    from agent_jev_hooks.reports.output import Format, emit

    only = Filter.parse(since, project, host)
    transcripts, skipped = _transcripts(paths)
    sessions = sessions_in(transcripts, only)
    with _bar(length=sum(it.size for it in sessions), label="Replaying", update_min_steps=PROGRESS_STEP) as bar:
        report, problems = audit(sessions, only.since, bar.update)
    report.skipped_files = skipped
    for problem in problems:
        click.echo(plain(problem), err=True)
    if not transcripts:
        if_empty = f"Found no transcripts of {', '.join(HOSTS)}. If they are elsewhere, name their folder."
    else:
        if_empty = "Try without the filters." if any(only) else "Run `agent-jev install` to count them as they happen."
    emit(report, Format(**form), only.describe(), if_empty)


def _bar(**options: Any) -> Any:
    return click.progressbar(file=sys.stderr, hidden=not sys.stderr.isatty(), **options)


def _transcripts(paths: tuple[Path, ...]) -> tuple[list["Transcript"], int]:
    """Those in `paths`, or else the user's own, and the number of files that held none."""
    from agent_jev_hooks.hosts import history

    files = [file for path in paths for file in (history.files_under(path) if path.is_dir() else [path])]
    with _bar(iterable=files if paths else history.found_files(), label="Looking  ") as listed:
        found = {file: history.transcripts_in(file) for file in listed}
    problem = f"no transcript of {', '.join(history.HOSTS)}"
    if paths and not any(found.values()):
        raise UserError(f"There is {problem} in {', '.join(map(str, paths))}.")
    for path in paths:
        if found.get(path) == []:
            click.echo(f"Skipped {path}: it is {problem}.", err=True)
    return [transcript for held in found.values() for transcript in held], sum(not held for held in found.values())
