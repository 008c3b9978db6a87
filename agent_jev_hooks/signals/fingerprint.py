"""Tell whether two failures, or two calls, are the same.

A fingerprint is a digest of the class and of the lines that say what failed, in any order and without their noise. The
call is part of it only when those lines do not name their subject.
"""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.facts import Diagnosis, Failure
from agent_jev_hooks.signals.excerpt import MAX_LINE, compiled, excerpt, is_aside
from agent_jev_hooks.signals.findings import Finding, built_in_findings
from agent_jev_hooks.signals.noise import Scrubber
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.rules import Rule

SCHEME = 1
"""Raised whenever a release changes the fingerprint of a failure."""

MAX_SIGNATURE = 160
_MAX_LINES = 200
_MAX_CALL = 20_000
_LAST_LINES = 6

# What tells two failures of a class apart, besides the lines that the rules found.
_DETAILS = {
    "test_failure": (
        r"E {3}(?!\s)|\s+\w+_test\.go:\d+: |panic: |\s*(?:[\w.]*(?:Error|Exception)\b[^:]{0,20}: |error: |assertion\b"
        r"|(?i:expected|received|actual|got|left|right)\b[\w ]{0,12}: |Failure/Error|Failed asserting)|[-+] {2,}\S"
    ),
    "code_error": r"\s*--> |\S+\.[a-z]{1,6}$|\s*symbol: |\[warn\] |Would reformat",
}
_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|cannot|can't|could not|unable|invalid|denied|refus|missing|not found|no such"
    r"|status=\d|[✖✗✘×❌]|fehler|erreur|错误|失败|エラー|오류|ошибка"
)
# Totals and the sign-offs of wrappers, which are alike whatever failed.
_SIGN_OFF = (
    r"(?i)exit(?:ed with)? (?:code|status)|\(code \d+\)|ELIFECYCLE|task failed|complete log|^make.*\*\*\*|^\W*FAIL\W*$"
    r"|^FAIL\t|(?<![:\w])\d+ (?:\w+ )?(?:failed|failing|fail|passed|errors?|problems?|issues?|failures?)\b|failures?[:=] ?\d"
    r"|failed: +\d|^\W*fail \d"
)
_SUMMARY_TAIL = r"^((?:FAILED|ERROR) \S+::\S+) - .*"  # Cut to the terminal's width.
_DRESSING = r" 2>&1| 2> ?/dev/null|\| ?(?:tail|head|cat)(?: -[n\d]* ?\+?\d*)? ?$|(?<= )\./|[\"']"
_PATIENCE = r"(?:\b(?:sleep|timeout)|-{1,2}(?:max-time|[a-z-]{0,12}timeout)| -[mT])[ =]?\d[\d.]*[smh]?(?: ?&&|;)?"
_REMARKS = ("description", "timeout", "prompt", "justification")


def identify(event: ToolEvent, diagnosis: Diagnosis) -> Failure:
    """The failure's identity. It is the same on every machine and host, whatever rules a team has added."""
    scrub = Scrubber(event)
    lines = excerpt(event.output)
    findings = built_in_findings(event)
    rule = findings[0].rule if findings else Rule("unknown")
    telling = _telling(event, rule.kind, findings, lines)
    facts = [scrub.line(line) for line in sorted(set(telling or lines[-_LAST_LINES:]))[:_MAX_LINES]]
    if rule.kind != "code_error":  # There, one error fewer is progress even if the others read alike.
        facts = list(set(facts))
    signature = scrub.line(diagnosis.line or next(iter(telling or lines[-1:]), ""))
    vague = rule.kind == "timeout" or rule.rank == "final" or (not telling and len(lines) < 3)
    if subject := _subject(event, scrub, vague=vague):
        facts.append(subject)
        signature = f"{subject[: MAX_SIGNATURE // 2]}: {signature}".rstrip(": ")
    fingerprint = _digest([rule.kind, *sorted(facts)])
    return Failure(diagnosis.kind, fingerprint, signature[:MAX_SIGNATURE] or f"{event.tool} failed")


def call_digest(event: ToolEvent) -> str:
    """Equal for calls that differ only in dressing, such as `2>&1`, `| tail` or the part of a file that is read."""
    if event.command:
        return _digest([event.tool, _plain_command(event)])
    return _digest(
        [event.tool, *map(str, event.paths)] if event.tool in ("edit", "read") else [event.tool, _args(event)]
    )


def _telling(event: ToolEvent, kind: str, findings: Sequence[Finding], lines: Sequence[str]) -> list[str]:
    """The lines that say what failed."""
    sign_off = compiled(_SIGN_OFF).search
    found = [each.line for each in findings if each.rule.kind == kind and each.line and not sign_off(each.line)]
    if kind == "test_failure":
        found = [compiled(_SUMMARY_TAIL).sub(r"\1", line) for line in found]
    if not found or findings[0].rule.rank == "hint" or (event.tool == "edit" and kind == "code_error"):
        trouble = compiled(_TROUBLE).search
        found += [line for line in lines if trouble(line) and not sign_off(line) and not is_aside(line)]
    if kind in _DETAILS and not event.paths:
        found += filter(compiled(_DETAILS[kind]).match, lines)
    if kind == "code_error":
        found += [line for line in lines if line.startswith('  File "')][-1:]
    return found


def _subject(event: ToolEvent, scrub: Scrubber, *, vague: bool) -> str:
    """What was asked, as far as the output does not tell."""
    if event.paths:
        return " ".join(scrub.place(str(path)[-MAX_LINE:]) for path in event.paths[:_LAST_LINES])
    if event.command:
        return _scrub_long(compiled(_PATIENCE).sub("", _plain_command(event)), scrub) if vague else ""
    if isinstance(url := event.input.get("url"), str):
        return scrub.place(redact(url[:_MAX_CALL]).partition("?")[0][:MAX_LINE])
    return event.tool


def _scrub_long(text: str, scrub: Scrubber) -> str:
    """A redacted command of any length, scrubbed in pieces no longer than a line."""
    return " ".join(map(scrub.line, compiled(rf".{{1,{MAX_LINE}}}(?: |$)|.{{{MAX_LINE}}}").findall(text)))


def _plain_command(event: ToolEvent) -> str:
    command = compiled(_DRESSING).sub("", " " + " ".join(redact(event.command[:_MAX_CALL]).split())).strip()
    return command.removeprefix(f"cd {event.project} && ").removeprefix(f"cd {event.cwd} && ")


def _args(event: ToolEvent) -> str:
    pairs = (f"{name}={value}"[:_MAX_CALL] for name, value in sorted(event.input.items()) if name not in _REMARKS)
    return redact(" ".join(pairs)[:_MAX_CALL])


def _digest(parts: Iterable[str]) -> str:
    return blake2b("\n".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
