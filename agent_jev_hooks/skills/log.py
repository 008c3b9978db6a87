"""What is kept of a run: a redacted line in a private log, and each call in the counts that `report` shows."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from agent_jev_hooks import paths
from agent_jev_hooks.judge.hooks import redact_json
from agent_jev_hooks.skills.plans import Call, Run
from agent_jev_hooks.state import files
from agent_jev_hooks.state.counts import Counts

VERSION = 1
EXCERPT_CHARACTERS = 4000
MAX_BYTES = 4 * 2**20  # For each of two files.


def log_file() -> Path:
    return paths.state_dir() / "skill_runs.jsonl"


def record(run: Run, project: Path) -> None:
    """May raise `OSError`."""
    line = {
        "version": VERSION,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "project": str(project),
        "request": excerpt(run.request),
        "candidates": run.candidates,
        "plans": [excerpt(plan) for plan in run.plans],
        "calls": calls_in_short(run.calls),
        "status": run.status,
        "reply": excerpt(run.reply),
    }
    files.append(log_file(), msgspec.json.encode(line) + b"\n")
    if log_file().stat().st_size > MAX_BYTES:
        log_file().replace(log_file().with_suffix(".old.jsonl"))
    counts = Counts(paths.state_dir())
    for call in run.calls:
        if call.started:
            counts.record_skill(call.skill, failed=call.status != "ok", seconds=call.seconds, project=project)


def calls_in_short(calls: list[Call]) -> list[dict[str, object]]:
    shown = ("id", "skill", "agent", "parameters", "status", "message", "seconds")
    return [
        {name: excerpt(getattr(call, name)) for name in shown} | {"data": excerpt(call.result and call.result.data)}
        for call in calls
    ]


def excerpt(value: object) -> object:
    """Redacted JSON, or the start of its text if it is long."""
    value = redact_json(msgspec.to_builtins(value, enc_hook=repr))
    text = msgspec.json.encode(value).decode()
    return value if len(text) <= EXCERPT_CHARACTERS else f"{text[:EXCERPT_CHARACTERS]}… (cut short)"
