"""Read JSON, JSON Lines, CSV and plain text as people save them, a record at a time."""

import json
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, NamedTuple

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.tables import read_table

CHUNK = 2**16
SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv", ".txt": "text"}
NOT_TEXT = (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".docx", ".pdf", ".gz", ".zip")


class Record(NamedTuple):
    number: int
    """Its place among the records, from 1. For plain text, the line number."""
    value: Any = None
    fault: str = ""
    """Why this record could not be read. The others still can."""


def read_records(
    path: str, format: str | None = None, encoding: str | None = None, columns: Collection[str] = ()
) -> Iterator[Record]:
    """The records in the file at `path`, or on stdin for "-". Expected `columns` help to find a table's header."""
    if Path(path).suffix.lower() in NOT_TEXT:
        raise UserError(f"{path} is not a text file; save it as CSV, JSON, JSON Lines or plain text")
    with _open_text(path, encoding) as file:
        match format or SUFFIXES.get(Path(path).suffix.lower()) or _guess_format(file):
            case "json":
                yield from _read_json(file)
            case "csv":
                for number, row in enumerate(read_table(file, columns), 1):
                    yield Record(number, fault=row) if isinstance(row, str) else Record(number, row)
            case _:
                yield from (Record(number, line.strip()) for number, line in enumerate(file, 1) if line.strip())


def read_document(path: str) -> Any:
    """The one JSON value in a file."""
    with _open_text(path, None) as file:
        return _parse(file.read())


@contextmanager
def _open_text(path: str, encoding: str | None) -> Iterator[IO[str]]:
    """A file that can be read twice. Any fault in reading it comes out as a `UserError` that names it."""
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path == "-" or not raw.seekable():
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(raw, spool)
            raw = spool
        raw.seek(0)
        encoding = encoding or json.detect_encoding(raw.read(4))
        raw.seek(0)
        name = "stdin" if path == "-" else path
        try:
            yield stack.enter_context(TextIOWrapper(raw, encoding))
        except UnicodeError:
            raise UserError(f"{name} is not {encoding} text; save it as UTF-8, or name its --encoding") from None
        except (ValueError, LookupError) as error:
            raise UserError(f"{name}: {error}") from None


def _guess_format(file: IO[str]) -> str:
    """A log line may open with a bracket too, so look at what follows it."""
    start = "".join(file.read(4096).split())
    file.seek(0)
    return "json" if start.startswith(('{"', "[{", '["', "[[", "[]")) else "text"


def _read_json(file: IO[str]) -> Iterator[Record]:
    first_lines = [line for line in file.read(CHUNK).split("\n") if line.strip()][:3]
    file.seek(0)
    if len(first_lines) > 1 and _is_json_lines(first_lines):
        return _read_lines(file)
    is_array = first_lines and first_lines[0].lstrip().startswith("[")
    values = _read_array(file) if is_array else _parse_all(file.read())
    return (Record(number, value) for number, value in enumerate(values, 1))


def _read_array(file: IO[str]) -> Iterator[Any]:
    """The elements of an array, holding only a chunk of the file at a time."""
    text, start, count = file.read(CHUNK).lstrip(), 1, 0
    while True:
        try:
            value, end = _DECODER.raw_decode(text, _skip_space(text, start))
            end = _skip_space(text, end)
        except (json.JSONDecodeError, RecursionError):
            end = len(text)
        if text.startswith((",", "]"), end):
            yield value
            start, count = end + 1, count + 1
            if text[end] == "]":
                if (text[start:] + file.read()).strip():
                    raise ValueError("there is more text after the JSON array")
                return
        elif more := file.read(max(CHUNK, len(text) - start)):
            text, start = text[start:] + more, 0
        else:
            break
    # Empty or malformed: only a reading of the whole can say which, and on what line.
    file.seek(0)
    yield from _parse(file.read())[count:]


def _is_json_lines(first_lines: list[str]) -> bool:
    """Whether the first line is a whole value, or a damaged one that whole values follow."""
    whole = [not _read_line(0, 0, line).fault for line in first_lines]
    return whole[0] or (all(whole[1:]) and not first_lines[0].lstrip().startswith("["))


def _read_lines(file: IO[str]) -> Iterator[Record]:
    lines = ((line_number, line) for line_number, line in enumerate(file, 1) if line.strip())
    return (_read_line(number, *line) for number, line in enumerate(lines, 1))


def _read_line(number: int, line_number: int, line: str) -> Record:
    try:
        return Record(number, _parse(line.lstrip("\ufeff").rstrip(), line_number))
    except ValueError as error:
        return Record(number, fault=str(error))


def _parse(text: str, first_line: int = 1) -> Any:
    values = _parse_all(text, first_line)
    if len(values) != 1:
        raise ValueError(f"line {first_line}: expected one JSON value, found {len(values)}")
    return values[0]


def _parse_all(text: str, first_line: int = 1) -> list[Any]:
    """One value, or several in a row as `jq` prints them."""
    values: list[Any] = []
    end = 0
    try:
        while True:
            end = _skip_space(text, end)
            if end == len(text):
                return values
            value, end = _DECODER.raw_decode(text, end)
            values.append(value)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise ValueError(f"not valid JSON at {place}: {_cause(error)}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _cause(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    if found[:1] in ("]", "}") and error.doc[: error.pos].rstrip().endswith(","):
        return "remove the comma before this bracket"
    return f"{error.msg}, found {found!r}" if found else f"{error.msg}, but the text ends"


def _skip_space(text: str, index: int) -> int:
    while text[index : index + 1].isspace():
        index += 1
    return index


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A pasted question or option that kept its name would silently replace the first."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"the key {name!r} stands twice in one object")
        fields[name] = value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_unique, strict=False)
