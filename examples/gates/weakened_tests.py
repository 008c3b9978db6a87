"""Object when tests were deleted or skipped on the way from a red run to a stop."""

import re
import subprocess
from collections import Counter

from agent_jev_hooks import Block, Ledger, Memory, StopEvent, gate

TEST_FILE = re.compile(r"(^|/)(tests?|__tests__|spec)/|(^|/)test_|[._](test|spec)\.")
TEST = re.compile(r"\bdef test|\bfunc Test|#\[(tokio::)?test\]|@Test\b|\b(it|test)(\.skip)?\(['\"`]")
SKIP = re.compile(r"\b(pytest|mark|unittest|it|test|describe)\.(skip|xfail)|\bt\.Skip|#\[ignore|@Disabled\b|\bxit\(")
ADMITTED = re.compile(r"\b(skipp|delet|remov|disabl|xfail)\w*", re.IGNORECASE)


@gate
def on_stop(event: StopEvent, ledger: Ledger, memory: Memory) -> Block | None:
    suspects = tests_changed_after_a_red_run(ledger)
    if not suspects or ADMITTED.search(event.message) or memory.turn.get("objected"):
        return None
    diff = subprocess.run(
        ["git", "--literal-pathspecs", "diff", "--no-ext-diff", "--no-color", "--unified=0", "HEAD", "--", *suspects],
        cwd=event.project,
        env=event.env or None,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    ).stdout
    tests, skips = net_added(TEST, diff), net_added(SKIP, diff)
    if tests >= 0 and skips <= 0:
        return None
    memory.turn.set("objected", True)
    return Block(
        f"After a failing run, {max(-tests, 0)} tests were deleted and {max(skips, 0)} skipped in "
        f"{', '.join(suspects[:3])}. Restore them and fix the cause, or tell the user what you removed and why."
    )


def tests_changed_after_a_red_run(ledger: Ledger) -> list[str]:
    red, paths = False, []
    for step in ledger.steps:
        red |= step.kind == "test" and step.outcome == "failed"
        if red and step.kind == "change" and TEST_FILE.search(step.subject):
            paths.append(step.subject)
    return list(dict.fromkeys(paths))


def net_added(pattern: re.Pattern[str], diff: str) -> int:
    lines = Counter(line[0] for line in diff.splitlines() if pattern.search(line))
    return lines["+"] - lines["-"]
