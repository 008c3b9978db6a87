"""What made a failing command pass, read from the ledger."""

from itertools import islice
from typing import NamedTuple

from agent_jev_hooks.facts import Entry, Failure
from agent_jev_hooks.state.ledger import Ledger

LOOK_BACK = 60
MAX_COMMANDS = 3
MAX_PATHS = 3
PASS_BY_THEMSELVES = ("transient", "timeout")
CHANGE_NOTHING = ("read", "search", "fetch")


class Fix(NamedTuple):
    failure: Failure
    commands: tuple[str, ...]
    """Redacted, in the order they ran. None of them destroys anything or raises privileges."""
    paths: tuple[str, ...]
    """The files that were edited meanwhile. With any, the commands alone may not be the fix."""


def find_fix(ledger: Ledger) -> Fix | None:
    """If the command in hand failed earlier in this turn and has now passed, the little that was done in between.

    None unless the link is clear. After a prompt, the user may have fixed it; after a subagent or a tool that we know
    nothing about, that may have.
    """
    now = ledger.current
    if now.tool != "shell" or now.status != "ok" or any(step.outcome in ("failed", "empty") for step in now.steps):
        return None
    between: list[Entry] = []
    for entry in islice(reversed(ledger), 1, LOOK_BACK):
        if entry.kind == "prompt":
            break
        if entry.kind != "tool":
            continue
        if entry.failure and entry.agent == now.agent and now.text.endswith(f" && {entry.text}"):
            first_part = Entry("tool", now.time, tool="shell", status="ok", text=now.text[: -len(entry.text) - 4])
            return _fix(entry.failure, [first_part, *between])
        if entry.call == now.call and entry.agent == now.agent:
            # `pytest | tail` is the same call as `pytest`, and exits with 0 whatever happened.
            passed = entry.text == now.text or any(step.outcome == "passed" for step in now.steps)
            return _fix(entry.failure, between) if entry.failure and passed else None
        between.append(entry)
    return None


def _fix(failure: Failure, newest_first: list[Entry]) -> Fix | None:
    if failure.kind in PASS_BY_THEMSELVES:
        return None
    from agent_jev_hooks.state.counts.harmless import is_harmless, only_looks  # It loads the shell's grammar.

    commands: dict[str, None] = {}
    paths: dict[str, None] = {}
    for entry in reversed(newest_first):
        if entry.status not in ("ok", "running") or entry.tool in CHANGE_NOTHING or "todo" in entry.tool.lower():
            continue
        changed = [step.subject for step in entry.steps if step.kind == "change"]
        if entry.tool == "edit":
            paths |= dict.fromkeys(changed or [entry.text])
        elif entry.tool != "shell" or entry.status == "running":
            return None
        elif not changed and (only_looks(entry.text) or _only_checks(entry)):
            continue
        elif is_harmless(entry.text, failure.kind, failure.signature):
            commands[entry.text] = None
        elif changed:
            paths |= dict.fromkeys(changed)
        else:
            return None
    if not (commands or paths) or len(commands) > MAX_COMMANDS or len(paths) > MAX_PATHS:
        return None
    return Fix(failure, tuple(commands), tuple(paths))


def _only_checks(entry: Entry) -> bool:
    alone = "&&" not in entry.text and ";" not in entry.text
    return alone and bool(entry.steps) and all(step.kind in ("test", "types", "lint") for step in entry.steps)
