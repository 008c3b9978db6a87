"""The changes and checks of one finished tool call."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agent_jev_hooks.facts import Step
from agent_jev_hooks.signals.changes import change, effects, is_cosmetic
from agent_jev_hooks.signals.endings import Check, outcomes
from agent_jev_hooks.signals.programs import check_kind
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.results import Results
from agent_jev_hooks.signals.shell import Command, parse
from agent_jev_hooks.signals.work_tables import index

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

MAX_COMMANDS = 200
"""Of a longer command line, the last this many commands are read."""
MAX_PATHS = 50
"""How many changed paths of one command are recorded."""
_SUBJECT = 200
_FORMAL = ("test", "build", "types", "lint")


def steps(event: ToolEvent, checks: Sequence[str] = ()) -> tuple[Step, ...]:
    """What a call changed and checked, in order. `checks` are more commands that count as checks."""
    if event.tool == "edit":
        return tuple(_edits(event)) if event.status == "ok" else ()
    if event.tool == "shell" and event.command:
        return tuple(_shell_steps(event, checks))
    if event.tool == "read":
        is_log = any(path.suffix in (".log", ".output") for path in event.paths)
        return (Step("task", redact(event.paths[0].name), "unknown"),) if is_log and event.status == "ok" else ()
    if event.tool in ("search", "fetch", "skill"):
        return ()
    name = event.host_tool.lower()
    kinds = (kind for word, kind in index("programs", "tools").items() if word in name)
    kind = "report" if event.tool in ("shell", "delegate") else next(kinds, "")
    return (Step(kind, "" if event.tool == "shell" else event.host_tool, _reported(event, kind)),) if kind else ()


def _edits(event: ToolEvent) -> Iterator[Step]:
    project = event.project.as_posix()
    for path in event.paths:
        name = path.as_posix()
        step = change(name, project, project, "prose" if is_cosmetic(event.input, name) else "")
        yield step._replace(subject=redact(step.subject))


def _reported(event: ToolEvent, kind: str) -> str:
    """The outcome of a check that came with no command."""
    if event.status == "running":
        return "running"
    if event.tool == "shell" and event.status == "failed":
        return "failed"
    if event.status != "ok":
        return "empty"
    results = Results(event.output)
    if results["failed"] and event.tool != "delegate" and kind != "run":  # A report may tell of failures since fixed.
        return "failed"
    if event.tool == "delegate":
        told = re.search(r"(?i)\b(?:tests?|build|lint|checks?)\b[^.\n]{0,30}\b(?:pass|succe|clean|green)", event.output)
        return "passed" if told or results["passed"] else "unknown"
    return "passed" if results["passed"] or event.exit_code == 0 else "unknown"


def _shell_steps(event: ToolEvent, named: Sequence[str]) -> Iterator[Step]:
    work = list(_read_line(event, named))
    checks = [item for item in work if isinstance(item, Check)]
    endings = iter(outcomes(checks, event) if checks else ())
    # A refused call changed nothing. If a line with no check failed, the change itself is the likeliest cause.
    changed = event.status != "interrupted" and (event.status != "failed" or bool(checks))
    # With the change stashed, a check is run to see it fail.
    sets_aside = "stash" in event.command and any(command.argv[:2] == ("git", "stash") for command in event.commands)
    for item in work:
        if isinstance(item, Check):
            kind, outcome = next(endings)
            if outcome:
                yield Step(kind, item.subject, "unknown" if sets_aside and outcome == "failed" else outcome)
        elif changed:
            yield item


def _read_line(event: ToolEvent, named: Sequence[str]) -> Iterator[Step | Check]:
    """A command line's changes, and its checks without their outcomes."""
    commands = parse(event.command)[-MAX_COMMANDS:]
    project = event.project.as_posix()
    prefixes = [command.argv for check in named for command in parse(check)[-1:]]
    for at, effect in enumerate(effects(commands, event.cwd.as_posix(), project)):
        command = commands[at]
        kind = "" if effect.edits else check_kind(command, piped=at > 0 and commands[at - 1].operator == "|")
        if kind not in _FORMAL and any(command.argv[: len(prefix)] == prefix for prefix in prefixes):
            kind = "task"
        writes = [step._replace(role="prose") for step in effect.writes] if kind else effect.writes  # A check's output.
        for step in (effect.edits + writes)[:MAX_PATHS]:
            yield step._replace(subject=redact(step.subject))
        if kind:
            yield Check(kind, _subject(command, effect.folder, project), commands[at:])


def _subject(command: Command, folder: str, project: str) -> str:
    """The check as it could be run again from the project's root."""
    text = redact(command.text[: 4 * _SUBJECT]).replace("\\\n", " ")
    first, cut, _ = text.partition("\n")
    if folder != project:
        first = f"cd {redact(folder.removeprefix(project + '/'))} && {first}"
    return first[:_SUBJECT] + ("…" if cut or len(first) > _SUBJECT else "")
