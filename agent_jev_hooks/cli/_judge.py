"""What the judge's commands share: their options, the choice of judge, and their output."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_jev_hooks.display import plain

if TYPE_CHECKING:
    from agent_jev_hooks.judge import Judge

QUIET_SECONDS = 10
"""Without a terminal, progress is a line this often: an agent pays for each one."""

WHERE = '"embedded", "jev" or a URL, with an optional #MODEL.'
judge_option = click.option(
    "--judge",
    "where",
    metavar="WHERE",
    help=f"{WHERE} By default TYPESAFE_BASE_URL, then the config, then Jev if it has a key, then embedded.",
)
model_option = click.option("--model", metavar="NAME", help="The model to ask for.")
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="For each request to a remote judge, retries included.",
)
format_option = click.option(
    "--format", type=click.Choice(["json", "csv", "text"]), help="Of the input, if its name does not tell."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of the input, if not UTF-8 or UTF-16: cp1252, gbk..."
)
jobs_option = click.option("--jobs", "-j", type=click.IntRange(1, 256), metavar="N", help="Requests at a time.")
fresh_option = click.option("--fresh", is_flag=True, help="Ask again, and do not reuse last week's answers.")
INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)


def open_judge(
    where: str | None = None,
    model: str | None = None,
    seconds: float = 30,
    *,
    requested_model: str | None = None,
    breaker: bool = True,
) -> "Judge":
    """The judge by flags, then environment, then config. A request's own model counts only for a remote judge."""
    from agent_jev_hooks.config import load_config
    from agent_jev_hooks.judge.choosing import EMBEDDED, connect, default_judge
    from agent_jev_hooks.paths import project_root

    config = load_config(project_root(Path.cwd())).judge
    where, _, own_model = (where or default_judge(config.url)).partition("#")
    model = own_model or model
    if where != EMBEDDED:
        model = model or requested_model or os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip()
    # The configured model belongs to the configured judge. Without a URL, that is any remote one.
    if where == config.url or (not config.url and where != EMBEDDED):
        model = model or config.model
    return connect(where, model or None, seconds=seconds, breaker=breaker, warn=lambda text: say(f"Warning: {text}"))


def say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def write_line(text: str) -> None:
    """UTF-8 whatever the console's code page."""
    sys.stdout.buffer.write(text.encode(errors="backslashreplace") + b"\n")
    sys.stdout.buffer.flush()


def write_json(value: object) -> None:
    write_line(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


@contextmanager
def show_progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `update(done, total)`. The bar appears with the first answer, so after any model download."""
    if not sys.stderr.isatty():
        yield _progress_lines(label)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    def update(done: int, total: int) -> None:
        if not bar.task_ids:
            bar.add_task(escape(label), total=total, completed=done)
        elif done < total:
            bar.update(bar.task_ids[0], completed=done)
            bar.start()
        else:
            bar.stop()

    try:
        yield update
    finally:
        bar.stop()


def _progress_lines(label: str) -> Callable[[int, int], None]:
    last = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= QUIET_SECONDS:
            last = time.monotonic()
            say(f"{label}: {done}/{total}")

    return update
