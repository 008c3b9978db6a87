"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows and columns."""

import csv
import logging
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import IO, NamedTuple

from agent_jev_hooks.judge.parts import plain_name

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 50
MAX_CELL_CHARACTERS = 2**24

log = logging.getLogger(__name__)


class _Layout(NamedTuple):
    """One reading of a table's first rows. The best reading is the greatest."""

    known_columns: int
    regularity: float
    """The share of rows as wide as the header, or 0 for a single column."""
    separator: str
    header_row: int


def read_table(file: IO[str], expected: Collection[str]) -> Iterator[dict[str, str] | str]:
    """Each row by its column names or, for a row that does not fit them, what is wrong with it."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    known = {plain_name(name) for name in expected}
    layout = max((_layout(file, separator, known) for separator in SEPARATORS), key=lambda layout: layout[:2])
    rows = islice(_rows(file, layout.separator), layout.header_row, None)
    line, header = next(rows, (0, []))
    if header and not layout.known_columns:
        log.warning("Warning: reading line %d as the header, and nothing above it: %.100r", line, header)
    if twice := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise ValueError(f"two columns are named {twice[0]!r}; rename one")
    for line, cells in rows:
        if len(cells) > len(header):
            yield f"line {line} has more cells than the header; put text that holds {layout.separator!r} in quotes"
        elif cells != header:  # Files that were joined repeat their header.
            yield {name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name}


def _rows(file: IO[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, trimmed, each with the line on which it starts."""
    file.seek(0)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (line == 1 and cells[0].startswith("sep=")):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"the row at line {line} has a stray or unclosed quote ({error})") from None


def _layout(file: IO[str], separator: str, known: set[str]) -> _Layout:
    sample: list[list[str]] = []
    with suppress(ValueError):  # The wrong separator makes quotes look stray.
        sample.extend(cells for _, cells in islice(_rows(file, separator), SAMPLE_ROWS))
    if not sample:
        return _Layout(0, 0, separator, 0)
    hits = [len(known.intersection(map(plain_name, cells))) for cells in sample]
    usual_width = max(Counter(map(len, sample)).items(), key=lambda pair: pair[::-1])[0]
    wide = next(index for index, cells in enumerate(sample) if len(cells) >= usual_width)
    # Below the first full row, one expected name may be a mere value, but two are a header.
    candidates = [index for index, count in enumerate(hits) if index <= wide or count > 1]
    header_row = max(candidates, key=lambda index: (hits[index], -abs(index - wide)))
    width = len(sample[header_row])
    regularity = sum(len(cells) == width for cells in sample) / len(sample) if width > 1 else 0
    return _Layout(hits[header_row], regularity, separator, header_row)
