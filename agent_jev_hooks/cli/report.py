"""`agent-jev report`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent_jev_hooks.cli._report import at_most_one, check_format, shared_options
from agent_jev_hooks.display import plain

if TYPE_CHECKING:
    from agent_jev_hooks.reports.filters import Filter

START = (
    "Run `agent-jev audit` to see the failures in your past transcripts, "
    "and `agent-jev doctor` to test that the hooks are wired."
)


@click.command("report")
@shared_options
@click.option("--session", metavar="ID|last", help="Show one session's timeline, and why it was blocked.")
@click.option("--merge", is_flag=True, help="Report on the FILES, each a machine's failure_counts.json.")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(
    since: str, project: str, host: str | None, session: str | None, merge: bool, files: tuple[Path, ...], **form: Any
) -> None:
    """Show what fails, how often, and what the gates did.

    Counts start when the hooks are installed. For the time before that, use `agent-jev audit`.
    """
    check_format(form)
    if merge != bool(files):
        raise click.UsageError("To combine counts files, give both: --merge FILE...")
    others = {"--merge": merge, "--csv": form["as_csv"], "--html": form["html"], "--suggest": form["suggest"]}
    for name, value in others.items():
        at_most_one({"--session": session, name: value})

    from agent_jev_hooks.paths import state_dir
    from agent_jev_hooks.reports.filters import Filter
    from agent_jev_hooks.reports.merge import merge as merged
    from agent_jev_hooks.reports.model import Report
    from agent_jev_hooks.reports.output import Format, emit
    from agent_jev_hooks.state.counts import store

    only = Filter.parse(since, project, host)
    if session:
        _timeline(session, only, form["as_json"])
        return
    gc.disable()  # Many small rows and no cycles: collecting would only cost time.
    click.get_current_context().call_on_close(gc.enable)
    if merge:
        report, warnings = merged(files)
    else:
        counts, activity, warnings = store.read(state_dir())
        report = Report(machine=counts.machine, scheme=counts.scheme, folded=counts.folded, failures=counts.failures)
        report.summarise(only.narrow_activity(activity))
    for warning in warnings:
        click.echo(plain(warning), err=True)
    if_empty = START if not report.failures else only.advice(it.project for row in report.failures for it in row.counts)
    only.narrow_failures(report)
    report.sort()
    emit(report, Format(**form), only.describe(), if_empty)


def _timeline(wanted: str, only: "Filter", as_json: bool) -> None:
    from agent_jev_hooks.paths import state_dir
    from agent_jev_hooks.reports import exports, output, timeline
    from agent_jev_hooks.state.sessions import Sessions

    sessions = Sessions(state_dir())
    session = timeline.find(sessions, wanted, only)
    entries = sessions.entries(session.id)
    if as_json:
        output.write(exports.as_json(timeline.as_data(session, entries)))
    else:
        timeline.show(session, entries)
