"""Show other people's text in a terminal, as text."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Cell = str | int | float | None
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One line with its control characters spelled out, so that it cannot steer a terminal or reorder itself."""
    return text if text.isprintable() else _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def plain_lines(text: str) -> str:
    return "\n".join(plain(line.expandtabs(4)) for line in text.replace("\r\n", "\n").split("\n"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def console() -> "Console":
    """Stdout, where no text is taken for markup. Piped, no line is wrapped."""
    from rich.console import Console

    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 10_000)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """A table on stdout. A column that holds no text is set to the right."""
    from rich.table import Table

    rows = list(rows)
    table = Table(box=None, pad_edge=False)
    for number, header in enumerate(headers):
        numeric = rows and not any(isinstance(row[number], str) for row in rows)
        table.add_column(header, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else "-" if cell is None else f"{cell:,}" for cell in row))
    console().print(table)
