"""A batch on disk: this run's items in a temporary table, and every answer already paid for in a lasting one."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.items import Item
from agent_jev_hooks.judge.questions import Request, parse_questions
from agent_jev_hooks.paths import cache_dir
from agent_jev_hooks.state import files

KEEP_SECONDS = 7 * 24 * 3600
PAGE = 64

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -512;
PRAGMA temp.cache_size = -512;
CREATE TABLE IF NOT EXISTS answers (digest BLOB PRIMARY KEY, time REAL, seconds REAL, response TEXT) WITHOUT ROWID;
CREATE TEMP TABLE items (id TEXT, digest BLOB, fault TEXT);
CREATE TEMP TABLE requests (digest BLOB UNIQUE, state TEXT, questions INTEGER, fault TEXT);
CREATE TEMP TABLE questions (number INTEGER PRIMARY KEY, wire TEXT UNIQUE);
"""
"""An answer without a response marks a request that failed. No text of an item outlives the run."""


class Result(NamedTuple):
    id: str | int
    response: Response | None
    error: str = ""
    """Why there is no response."""
    seconds: float = 0.0
    """How long the answer took when it was first given."""


def journal_file() -> Path:
    return cache_dir() / "answers-1.sqlite"  # The number is the version of the format.


class Journal:
    """Answers are kept by a digest of judge, questions and state, so editing or reordering the input wastes none."""

    def __init__(self, judge_name: str) -> None:
        self._judge_name = judge_name
        os.close(files.open_private(journal_file(), os.O_RDONLY))
        self._db = sqlite3.connect(journal_file(), timeout=30, isolation_level=None)
        with files.locked(journal_file().with_suffix(".lock"), 30):  # Switching to WAL does not wait for other writers.
            self._db.executescript(_SCHEMA)
        self._db.execute("DELETE FROM answers WHERE time < ?", [time.time() - KEEP_SECONDS])

    def close(self) -> None:
        self._db.close()

    def load(self, items: Iterable[Item]) -> None:
        self._db.execute("BEGIN")
        for item in items:
            digest = item.request and self._add(item.request)
            self._db.execute(
                "INSERT INTO items VALUES (?, ?, ?)", [json.dumps(item.id), digest, json.dumps(item.fault)]
            )
        self._db.execute("COMMIT")

    def _add(self, request: Request) -> bytes:
        state, questions = map(json.dumps, request.to_wire().values())
        digest = hashlib.sha256("\n".join([ascii(self._judge_name), questions, state]).encode()).digest()[:16]
        self._db.execute("INSERT OR IGNORE INTO questions (wire) VALUES (?)", [questions])
        self._db.execute(
            "INSERT OR IGNORE INTO requests SELECT ?, ?, number, NULL FROM questions WHERE wire = ?",
            [digest, state, questions],
        )
        return digest

    def forget(self) -> None:
        self._db.execute("DELETE FROM answers WHERE digest IN (SELECT digest FROM requests)")

    def count(self) -> tuple[int, int]:
        """How many different requests there are, and how many of them have an answer."""
        query = "SELECT count(*), count(response) FROM requests LEFT JOIN answers USING (digest)"
        total, answered = self._db.execute(query).fetchone()
        return total, answered

    def unanswered(self) -> Iterator[tuple[bytes, Request]]:
        """Requests that failed in an earlier run come last, so that they cannot stop every run at the same place."""
        query = """
            SELECT requests.rowid, digest, state, wire
            FROM requests CROSS JOIN questions ON number = questions LEFT JOIN answers USING (digest)
            WHERE requests.rowid > ? AND response IS NULL AND (time IS NOT NULL) = ? AND fault IS NULL
            ORDER BY requests.rowid LIMIT ?"""
        for failed_before in (False, True):
            last = 0
            while page := self._db.execute(query, [last, failed_before, PAGE]).fetchall():
                last = page[-1][0]
                yield from ((digest, _request(state, questions)) for _, digest, state, questions in page)

    def save(self, digest: bytes, response: Response | None, error: str, seconds: float) -> None:
        row = [digest, time.time(), seconds, response and json.dumps(response.to_wire())]
        self._db.execute(f"INSERT OR {'REPLACE' if response else 'IGNORE'} INTO answers VALUES (?, ?, ?, ?)", row)
        if response is None:
            self._db.execute("UPDATE requests SET fault = ? WHERE digest = ?", [json.dumps(error), digest])

    def results(self) -> Iterator[Result]:
        """A result for each item, in their order."""
        rows = self._db.execute("""
            SELECT id, coalesce(requests.fault, items.fault), state, wire, response, seconds
            FROM items LEFT JOIN requests USING (digest) LEFT JOIN answers USING (digest)
            LEFT JOIN questions ON number = questions ORDER BY items.rowid""")
        for name, fault, state, questions, wire, seconds in rows:
            if wire is None:
                yield Result(json.loads(name), None, json.loads(fault) or "not asked")
            else:
                response = Response.from_wire(json.loads(wire), _request(state, questions))
                yield Result(json.loads(name), response, seconds=seconds)


def _request(state: str, questions: str) -> Request:
    return Request(json.loads(state), parse_questions(json.loads(questions)))
