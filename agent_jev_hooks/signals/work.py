"""The changes and checks of one finished tool call."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.facts import Step
from agent_jev_hooks.signals.changes import change, changed_by, is_cosmetic
from agent_jev_hooks.signals.programs import check_kind
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.results import Results
from agent_jev_hooks.signals.shell import Command, parse
from agent_jev_hooks.signals.work_tables import index

MAX_COMMANDS = 200
"""Of a longer command line, the last this many commands are read."""
MAX_PATHS = 50
"""How many changed paths of one command are recorded."""
_SUBJECT = 200
_KEEPS_THE_END = frozenset({"tail", "head", "tee", "cat"})


class _Check(NamedTuple):
    kind: str
    subject: str
    after: Sequence[Command]
    """The check's own command, then the rest of the line."""


def steps(event: ToolEvent, checks: Sequence[str] = ()) -> tuple[Step, ...]:
    """What a call changed and checked, in order. `checks` are more commands that count as checks."""
    if event.tool == "edit":
        return tuple(_edits(event)) if event.status == "ok" else ()
    if event.tool == "shell" and event.command:
        return tuple(_shell_steps(event, checks))
    if event.tool == "read":
        is_log = any(path.suffix in (".log", ".output") for path in event.paths)
        return (Step("task", event.paths[0].name, "unknown"),) if is_log and event.status == "ok" else ()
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
        yield change(name, project, project, "prose" if is_cosmetic(event.input, name) else "")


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
    checks = [item for item in work if isinstance(item, _Check)]
    outcomes = iter(_outcomes(checks, event) if checks else ())
    # A refused call changed nothing, and neither did a lone command that failed.
    changed = event.status != "interrupted" and (event.status != "failed" or bool(checks))
    for item in work:
        if isinstance(item, _Check):
            kind, outcome = next(outcomes)
            if outcome:
                yield Step(kind, item.subject, outcome)
        elif changed:
            yield item


def _read_line(event: ToolEvent, named: Sequence[str]) -> Iterator[Step | _Check]:
    """A command line's changes, and its checks without their outcomes."""
    commands = parse(event.command)[-MAX_COMMANDS:]
    project, folder = event.project.as_posix(), event.cwd.as_posix()
    variables: dict[str, str] = {}
    prefixes = [command.argv for check in named for command in parse(check)[-1:]]
    for at, command in enumerate(commands):
        variables.update(assignment.partition("=")[::2] for assignment in command.assignments)
        if command.program in ("cd", "pushd") and command.args:
            folder = posixpath.normpath(posixpath.join(folder, _expand(command.args[-1], variables)))[:1000]
            continue
        paths = list(changed_by(command, commands[:at] if "find" not in command.wrappers else commands[at : at + 2]))
        piped = at > 0 and commands[at - 1].operator == "|"
        is_named = any(command.argv[: len(prefix)] == prefix for prefix in prefixes)
        kind = "task" if is_named else check_kind(command, piped)
        if command.program == "git" and not {"commit", "push"}.isdisjoint(command.args[:3]):
            kind = "hooks"
        for path, role in paths[:MAX_PATHS]:
            step = change(_expand(path, variables), folder, project, role)
            # What a check writes is its output, not new work.
            yield step._replace(
                subject=redact(step.subject), role="prose" if kind and path in command.writes else step.role
            )
        if kind and (len(paths) == len(command.writes)):
            yield _Check(kind, _subject(command, folder, project), commands[at:])


def _expand(path: str, variables: dict[str, str]) -> str:
    """Fill in the variables set earlier in the line. A path that starts with an unknown one may be anywhere."""
    if "$" not in path:
        return path
    path = re.sub(r"\$\{?(\w+)\}?", lambda match: variables.get(match[1], match[0])[:300], path[:300])
    return f"/{path}" if path.startswith("$") else path


def _subject(command: Command, folder: str, project: str) -> str:
    """The check as it could be run again from the project's root."""
    text = redact(command.text[: 4 * _SUBJECT]).replace("\\\n", " ")
    first, cut, _ = text.partition("\n")
    if folder != project:
        first = f"cd {redact(folder.removeprefix(project + '/'))} && {first}"
    return first[:_SUBJECT] + ("…" if cut or len(first) > _SUBJECT else "")


def _outcomes(checks: Sequence[_Check], event: ToolEvent) -> Iterator[tuple[str, str]]:
    """Each check's kind and outcome; no outcome for one that did not happen. They share one output and one status."""
    results = Results(event.output)
    culprit = _culprit(checks, results, event.status == "failed")
    skipped = False
    for check in checks:
        kind = check.kind
        if skipped:
            yield kind, ""
        elif kind == "hooks":  # A commit or a push is a check only if its hooks printed one.
            passed = results["passed"] if event.status == "ok" else []
            yield "test" if "test" in passed else "lint", "passed" if passed else ""
        elif event.status == "interrupted":
            yield kind, "" if kind == "watch" else "empty"
        elif event.status == "running" or _joined_by(check, "&&", "|").operator == "&":
            yield "task" if kind == "watch" else kind, "running" if event.status == "running" else "unknown"
        elif kind == "watch":
            yield "task", "passed" if results["passed"] and not results["failed"] else "unknown"
        elif check is culprit:
            yield kind, "empty" if _never_ran(results) else "failed"
            skipped = check.after[0].operator == "&&" and event.status == "failed"
        else:
            ran_tests = check is checks[-1] and "test" in results["passed"] and all(c.kind != "test" for c in checks)
            yield "task" if ran_tests else kind, _unblamed(check, results, event.status == "ok", len(checks) == 1)


def _culprit(checks: Sequence[_Check], results: Results, line_failed: bool) -> _Check | None:
    """The check that failed, if one did. The output outranks the exit status, which a pipe or `|| true` can hide."""
    suspects = [check for check in checks if check.kind not in ("hooks", "watch")]
    if not suspects:
        return None
    if failed := results["failed"]:
        # An exit status of 0 that is the check's own clears it of all but a failed test: tools echo old errors.
        doubtful = [check for check in suspects if line_failed or not _decides(check) or "test" in failed]
        formal = [check for check in doubtful if check.kind != "run"]
        if culprits := [check for check in formal if check.kind in failed] or formal or (line_failed and doubtful):
            return culprits[-1]
    last = suspects[-1]
    if line_failed and len(last.after) == 1:
        return last
    if (line_failed or not _decides(last)) and not results["passed"] and (results["crashed"] or results["missing"]):
        return last
    return None


def _never_ran(results: Results) -> bool:
    return bool(results["missing"] or (results["empty"] and not any(results["failed"]) and not results["crashed"]))


def _unblamed(check: _Check, results: Results, line_passed: bool, alone: bool) -> str:
    """The outcome of a check that nothing shows to have failed."""
    if check.kind in results["passed"] or (alone and results["passed"]):
        return "passed"
    filters = check.after[1 : check.after.index(_joined_by(check, "|")) + 1]
    if check.kind == "test" and results["empty"]:
        # One of several test binaries may be empty, and a filter may have kept only its lines.
        return "unknown" if filters and "cargo" in check.subject else "empty"
    if line_passed and _decides(check):
        return "passed"
    shows_all = all(command.program in _KEEPS_THE_END for command in filters) and not check.after[0].writes
    return "passed" if line_passed and shows_all and filters and check.kind != "test" else "unknown"


def _joined_by(check: _Check, *operators: str) -> Command:
    """The last command of the chain that starts at the check and is joined by `operators`."""
    return next((command for command in check.after if command.operator not in operators), check.after[-1])


def _decides(check: _Check) -> bool:
    """Whether the line would have failed had the check failed."""
    if check.after[0].operator == "|":
        return False
    return _joined_by(check, "&&", "|") is check.after[-1] if check.after[0].operator == "&&" else len(check.after) == 1
