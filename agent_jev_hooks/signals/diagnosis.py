"""Find the line of a failed call's output that says what went wrong."""

import re
from collections.abc import Sequence

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.facts import Diagnosis
from agent_jev_hooks.signals.rules import NEXT_STEPS, Rule

__all__ = ["Rule", "diagnose"]

_BUILT_IN = (
    Rule("missing_dependency", ("no module named", "cannot find module", "command not found")),
    Rule("test_failure", ("failed",), r"^FAILED |\d+ failed"),
    Rule("permission", ("permission denied",)),
    Rule("wrong_path", ("no such file or directory",)),
)


def diagnose(event: ToolEvent, extra: Sequence[Rule] = ()) -> Diagnosis:
    lines = event.output[-8000:].splitlines()
    for rule in (*extra, *_BUILT_IN):
        for line in lines:
            if (not rule.cue or any(cue in line.lower() for cue in rule.cue)) and re.search(rule.match, line):
                return Diagnosis(rule.kind, line, rule.advice or NEXT_STEPS[rule.kind], rule.kind != "benign")
    return Diagnosis()
