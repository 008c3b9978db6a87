"""How each check of a command line ended. They share one output and one exit status."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_jev_hooks.signals.results import Results
from agent_jev_hooks.signals.shell import Command

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

_KEEPS_THE_END = frozenset({"tail", "head", "tee", "cat"})


class Check(NamedTuple):
    kind: str
    subject: str
    after: Sequence[Command]
    """The check's own command, then the rest of the line."""


def outcomes(checks: Sequence[Check], event: "ToolEvent") -> Iterator[tuple[str, str]]:
    """Each check's kind and outcome; no outcome for one that did not happen."""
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
            ran_tests = check is checks[-1] and all(c.kind != "test" for c in checks) and _shows_tests(kind, results)
            yield "task" if ran_tests else kind, _unblamed(check, results, event.status == "ok", len(checks) == 1)


def _shows_tests(kind: str, results: Results) -> bool:
    """Whether a check that is no test by its name printed a test's results, or a home-made script its verdicts."""
    return "test" in results["passed"] or (kind == "run" and bool(results["verdicts"]))


def _culprit(checks: Sequence[Check], results: Results, line_failed: bool) -> Check | None:
    """The check that failed, if one did. The output outranks the exit status, which a pipe or `|| true` can hide."""
    suspects = [check for check in checks if check.kind not in ("hooks", "watch")]
    if not suspects:
        return None
    if echoed := [check for check in suspects if check.kind != "run" and _echoes_failure(check, results)]:
        return echoed[-1]
    if failed := results["failed"]:
        # An exit status of 0 that is the check's own clears it of all but a failed test: tools echo old errors.
        doubtful = [check for check in suspects if line_failed or not _decides(check) or "test" in failed]
        formal = [check for check in doubtful if check.kind != "run"]
        if culprits := [check for check in formal if check.kind in failed] or formal or (line_failed and doubtful):
            return culprits[-1]
    last = suspects[-1]
    if line_failed and len(last.after) == 1:
        return last
    if (not line_failed and _decides(last)) or results["passed"]:
        return None
    # Another program in the line may be the one that complains, and a program is often run to see it complain.
    complains = last.kind != "run" and _joined_by(last, "|") is last.after[-1] and results["complaint"]
    return last if complains or results["crashed"] or results["missing"] else None


def _echoes_failure(check: Check, results: Results) -> bool:
    """Whether the line itself printed that the check failed, by `|| echo FAILED` or `; echo "exit: $?"`."""
    if len(check.after) < 2 or check.after[1].program != "echo":
        return False
    operator, words = check.after[0].operator, " ".join(check.after[1].args)[:100].strip()
    if not words or not (operator == "||" or (operator == ";" and "$?" in words)):
        return False
    return results.has_line(re.escape(words).replace(r"\$\?", r"[1-9]\d{0,2}"))


def _never_ran(results: Results) -> bool:
    return bool(results["missing"] or (results["empty"] and not any(results["failed"]) and not results["crashed"]))


def _unblamed(check: Check, results: Results, line_passed: bool, alone: bool) -> str:
    """The outcome of a check that nothing shows to have failed."""
    if check.kind in results["passed"] or (alone and results["passed"]):
        return "passed"
    filters = check.after[1 : check.after.index(_joined_by(check, "|")) + 1]
    if check.kind == "test" and results["empty"]:
        # One of several packages may be empty, and a filter or a cut may have kept only its lines.
        is_one_of_many = any(sign in check.subject for sign in ("cargo", "/..."))
        return "unknown" if is_one_of_many and (filters or results["cut"]) else "empty"
    if line_passed and _decides(check):
        return "passed"
    shows_all = all(command.program in _KEEPS_THE_END for command in filters) and not check.after[0].writes
    return "passed" if line_passed and shows_all and filters and check.kind != "test" else "unknown"


def _joined_by(check: Check, *operators: str) -> Command:
    """The last command of the chain that starts at the check and is joined by `operators`."""
    return next((command for command in check.after if command.operator not in operators), check.after[-1])


def _decides(check: Check) -> bool:
    """Whether the line would have failed had the check failed."""
    if check.after[0].operator == "|":
        return False
    return _joined_by(check, "&&", "|") is check.after[-1] if check.after[0].operator == "&&" else len(check.after) == 1
