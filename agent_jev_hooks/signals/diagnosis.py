"""Say what kind of failure a call hit, and what to do next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_jev_hooks.facts import Diagnosis
from agent_jev_hooks.signals.findings import Finding, built_in_findings, team_findings
from agent_jev_hooks.signals.probes import is_answer
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.rules import NEXT_STEPS, PLACEHOLDER, Rule
from agent_jev_hooks.signals.shell import parse

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

__all__ = ["Rule", "diagnose"]

MAX_ADVICE = 265
"""With its prefix and the longest tag, a message stays within 300 characters."""

_MAX_NAME = 60
_MIN_QUOTE = 30


def diagnose(event: "ToolEvent", extra: Sequence[Rule] = ()) -> Diagnosis:
    """Classify a failed call. The first of a team's `extra` rules to apply wins over the built-in ones."""
    findings: Sequence[Finding] = team_findings(event, extra) if extra else []
    if not findings:
        findings = built_in_findings(event)
        if (not findings or findings[0].rule.rank == "hint") and _is_answer(event):
            return Diagnosis("benign", counts=False)
    if not findings:
        return Diagnosis()
    finding = findings[0]
    kind = finding.rule.kind
    if not NEXT_STEPS[kind]:
        return Diagnosis(kind, finding.line, counts=False)
    return Diagnosis(kind, finding.line, _advice(event, finding))


def _is_answer(event: "ToolEvent") -> bool:
    silent = not event.output or event.output.isspace()
    return bool(event.command) and is_answer(event.command, parse(event.command), event.exit_code, silent=silent)


def _advice(event: "ToolEvent", finding: Finding) -> str:
    """The rule's advice, with the thing at fault: the names that it captured, else the file, else the line."""
    advice = finding.rule.advice or NEXT_STEPS[finding.rule.kind]
    if names := PLACEHOLDER.findall(advice):
        if all(finding.groups[name] for name in names):
            line = redact(finding.line)  # A name may be a secret that only its context gives away.
            shown = {name: value if value and value in line else "…" for name, value in finding.groups.items()}
            return PLACEHOLDER.sub(lambda match: _quote(shown[match[1]], _MAX_NAME), advice)
        advice = NEXT_STEPS[finding.rule.kind]
    room = MAX_ADVICE - len(advice) - len(" Output: ``")
    if room >= _MIN_QUOTE and event.paths:
        path = next((path for path in event.paths if path.name in finding.line), event.paths[0])
        return f"{advice} Path: {_quote(redact(path.name), room)}"
    if room >= _MIN_QUOTE and finding.line and finding.rule.rank != "final":
        return f"{advice} Output: {_quote(redact(finding.line), room)}"
    return advice


def _quote(text: str, limit: int) -> str:
    """Untrusted text as one short code span, which it cannot close."""
    text = " ".join(text.replace("`", "'").split())
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    if len(text) > limit:
        text = f"{text[: limit // 3]}…{text[limit // 3 + 1 - limit :]}"
    return f"`{text}`"
