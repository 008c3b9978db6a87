"""One session, event by event: the answer to "why was I blocked?"."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from agent_jev_hooks.display import console, counted, plain
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.facts import Entry, Step
from agent_jev_hooks.reports import terminal
from agent_jev_hooks.reports.filters import Filter
from agent_jev_hooks.state.counts.followups import Next, settled
from agent_jev_hooks.state.counts.records import day_of, project_label, timestamp
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.state.sessions import Sessions, StoredSession

LISTED = 5
MARGIN = Text(" " * 22)
STYLES = {"failed": "red", "passed": "green", "block": "bold red", "ask": "bold yellow", "advise": "yellow"}
REMARKS = {"prompt": "the user wrote", "stop": "the agent went to end its turn"}
CAME_NEXT: dict[Next, str] = {
    "passed": "ran a check that passed",
    "failed": "ran a check that failed",
    "changed": "changed course",
    "ignored": "ignored it",
}


def find(sessions: Sessions, wanted: str, only: Filter) -> StoredSession:
    """The session whose id is or starts with `wanted`, or the `last` one."""
    matches = only.matcher()
    stored = [it for it in sessions.stored() if matches(day_of(it.time), project_label(it.project), it.host)]
    if not stored:
        scope = f" for {only.describe()}" if any(only) else ""
        raise UserError(f"No session is stored{scope}. Use your agent once, or run `agent-jev doctor`.")
    found = stored[:1] if wanted == "last" else [it for it in stored if it.id == wanted]
    found = found or [it for it in stored if it.id.startswith(wanted)]
    if len(found) == 1:
        return found[0]
    problem = "Several sessions start" if found else "No stored session starts"
    lines = (plain(f"  {it.id}  {timestamp(it.time)}  {it.host}  {it.project}") for it in (found or stored)[:LISTED])
    raise UserError("\n".join([f"{problem} with {wanted!r}. The latest:", *lines]))


def as_data(session: StoredSession, entries: Sequence[Entry]) -> dict[str, Any]:
    came_next = _came_next(entries)
    rows = []
    for entry in entries:
        row = {name: value for name, value in entry._asdict().items() if value and name not in ("key", "call", "shown")}
        row["time"] = timestamp(entry.time)
        if entry.steps:
            row["steps"] = [step._asdict() for step in entry.steps]
        if failure := entry.failure:
            row["failure"] = {"class": failure.kind, "fingerprint": failure.fingerprint, "signature": failure.signature}
        if entry.kind == "verdict":
            row |= {"shown": entry.shown, "next": came_next.get(id(entry))}
        rows.append(row)
    return {"session": session.id, "host": session.host, "project": session.project, "entries": rows}


def show(session: StoredSession, entries: Sequence[Entry]) -> None:
    out = console()
    calls = sum(entry.kind == "tool" for entry in entries)
    failures = sum(entry.failure is not None for entry in entries)
    blocks = sum(entry.action == "block" and entry.shown for entry in entries)
    out.print(plain(f"Session {session.id} on {session.host} in {project_label(session.project)}"), style="bold")
    out.print(f"{counted(calls, 'call')}, {counted(failures, 'failure')}, {counted(blocks, 'block')}. Times are local.")
    came_next = _came_next(entries)
    turn_start, day = 0, ""
    for at, entry in enumerate(entries):
        if entry.kind == "before" and not _drew_a_verdict(entries, at):
            continue
        if (date := time.strftime("%Y-%m-%d", time.localtime(entry.time))) != day:
            out.print(f"\n{(day := date)}", style="bold")
        if entry.kind == "prompt":
            turn_start = at
        terminal.hang(out, *_line(entry, session.project))
        for detail in _details(entry, entries[turn_start:at] if entry.hook == "on_stop" else None, came_next):
            terminal.hang(out, MARGIN, detail)


def _drew_a_verdict(entries: Sequence[Entry], at: int) -> bool:
    return any(entry.kind == "verdict" for entry in entries[at + 1 : at + 2])


def _came_next(entries: Sequence[Entry]) -> dict[int, Next]:
    """By the `id` of each verdict that is settled."""
    found: dict[int, Next] = {}
    so_far: list[Entry] = []
    for entry in entries:
        so_far.append(entry)
        found |= {id(verdict): came_next for verdict, came_next in settled(Ledger(so_far))}
    return found


def _line(entry: Entry, project: str) -> tuple[Text, Text]:
    """The time with a label, and what happened."""
    label, text = str(entry.kind), REMARKS.get(entry.kind, entry.text)
    if entry.kind == "verdict":
        label = entry.action or ""
        text = f"{entry.tag}, by the gate {entry.gate}" if entry.tag != entry.gate else f"by the gate {entry.gate}"
        text += "" if entry.shown else " (not shown: in shadow mode, or past a cap)"
    elif entry.kind in ("tool", "before"):
        label = "about to" if entry.kind == "before" else entry.status or ""
        text = f"{entry.tool}  {text if entry.tool == 'shell' else text.replace(project + os.sep, '')}"
    lead = Text.assemble(
        (time.strftime("%H:%M:%S  ", time.localtime(entry.time)), "dim"),
        (f"{plain(label):11} ", STYLES.get(label, "bold" if entry.kind in REMARKS else "")),
    )
    return lead, Text.assemble((plain(f"(subagent {entry.agent[:8]}) ") if entry.agent else "", "dim"), plain(text))


def _details(entry: Entry, turn: Sequence[Entry] | None, came_next: dict[int, Next]) -> Iterator[Text]:
    if entry.failure:
        yield Text(plain(f"{entry.failure.kind}: {entry.failure.signature}"), "dim")
    if entry.tool != "edit" and (files := _changed(entry.steps)):
        yield Text(plain(f"changes {files}"), "dim")
    for step in entry.steps:
        if step.kind != "change":
            yield Text(plain(f"counts as {step.kind}: {step.outcome}"), STYLES.get(step.outcome, "dim"))
    if entry.kind == "verdict":
        yield Text(plain(entry.text))
        if turn is not None:
            yield Text(plain(f"Evidence: {_evidence(turn)}"), "cyan")
        if id(entry) in came_next:
            yield Text(f"Next: the agent {CAME_NEXT[came_next[id(entry)]]}.", "cyan")


def _changed(steps: Sequence[Step]) -> str:
    paths = list(dict.fromkeys(step.subject for step in steps if step.kind == "change"))
    return ", ".join(paths[:LISTED]) + (f" and {len(paths) - LISTED} more" if paths[LISTED:] else "")


def _evidence(turn: Sequence[Entry]) -> str:
    """What a gate at a stop had to go on."""
    steps = [step for entry in turn for step in entry.steps]
    start = f"this turn changed {_changed(steps) or 'no file'}"
    check = next((step for step in reversed(steps) if step.kind != "change"), None)
    if check is None:
        return f"{start} and ran no check."
    when = "before the last change" if steps[-1].kind == "change" else "last"
    return f"{start}; `{check.subject}` ran {when} ({check.outcome})."
