"""Tell whether two failures, or two calls, are the same.

A fingerprint is a digest of the class and of the lines that say what failed, in any order and without their noise. The
call is part of it only when those lines do not name their subject.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agent_jev_hooks.facts import Diagnosis, Failure, digest, one_line
from agent_jev_hooks.signals.excerpt import MAX_LINE, compiled, excerpt, is_aside
from agent_jev_hooks.signals.findings import Finding, built_in_findings
from agent_jev_hooks.signals.noise import Scrubber
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.rules import Rule

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

SCHEME = 1
"""Raised whenever a release changes the fingerprint of a failure."""

MAX_SIGNATURE = 160
_MAX_LINES = 200
_MAX_CALL = 20_000
_LAST_LINES = 6

# What tells two failures of a class apart, besides the lines that the rules found.
_DETAILS = {
    "test_failure": (
        r"E?\s*+(?:[\w.]+(?:Error|Exception)\b[^:]{0,20}: |assertion )|E +assert |\s+Error: |error: |panic: "
        r"|#?\s*(?i:expected|received|actual|got|left|right)\b[\w ]{0,12}: |\s+\w+_test\.go:\d+: "
        r"|\s*(?:● (?!Console)|\d+\) |[✗✘✖] |Failure/Error|Failed asserting|---- \S+ stdout)|    [-+] {3,}\S"
    ),
    "code_error": (
        r"\s*--> |\S+\.[a-z]{1,6}$|(?:\[ERROR\])?\s*(?:[Ss]ymbol|符号|シンボル): |\[warn\] |[A-Z]{1,4}\d{3,4} "
        r"|\s+\|[ |-]*+\^+ \w|\s+× \w|error: (?!could not compile|aborting|script )|Would reformat"
    ),
    "state_conflict": r"\t\S+$",
}
_SAY_LITTLE = {("test_failure", "symptom"), ("code_error", "final")}
"""Classes and ranks whose lines say that something failed, and leave it to other lines to say what."""
_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|cannot|can't|could not|unable|invalid|denied|refus|missing|not found|no such"
    r"|status=\d|[✖✗✘×❌]|fehler|erreur|错误|失败|エラー|오류|ошибка"
)
# Totals and the sign-offs of wrappers, which are alike whatever failed.
_SIGN_OFF = (
    r"(?i)exit(?:ed with)? (?:code|status)|\(code \d+\)|ELIFECYCLE|task failed|complete log"
    r"|^make\S* \*\*\* \[|^\W*FAIL\W*$"
    r"|^FAIL\t|^error: (?:test failed, to rerun|could not compile)|\w --help\W|(?:\.{3}|…) [45]\d\d [A-Z]"
    r"|(?<![:\w.-])\d+ (?:\w+ )?(?:failed|failing|fail|passed|errors?|problems?|issues?|failures?)\b|failures?[:=] ?\d"
    r"|failed: +\d|^\W*fail \d"
)
_SUMMARY_TAIL = r"^((?:FAILED|ERROR) \S+::\S+) - .*"  # Cut to the terminal's width.
_PROGRESS = r"^\s*[✕×] |::\S+ FAILED| (?:\.{3}|-{3}) FAILED$"  # Varies with verbosity, and the summary says it again.
_SUMMARIES = ("FAILED ", "FAIL ", "●", "---- ")
_MARKERS = r"^\s+\|[ |-]*+\^+"  # Their length follows the source.
_DRESSING = r" 2>&1| 2> ?/dev/null|\| ?(?:tail|head|cat)(?: -[n\d]* ?\+?\d*)? ?$|(?<= )\./|[\"']"
_LAUNCHER = r"^(?:cd \. && )?(?:(?:ba|z)?sh (?!-))?|(?<=python)3\b"
_PATIENCE = r"(?:\b(?:sleep|timeout)|-{1,2}(?:max-time|[a-z-]{0,12}timeout)| -[mT])[ =]?\d[\d.]*[smh]?(?: ?&&|;)?"
_REMARKS = ("description", "timeout", "prompt", "justification")


def identify(event: "ToolEvent", diagnosis: Diagnosis) -> Failure:
    """The failure's identity. It is the same on every machine and host, whatever rules a team has added."""
    scrub = Scrubber(event)
    lines = excerpt(event.output)
    findings = built_in_findings(event)
    rule = findings[0].rule if findings else Rule("unknown")
    telling = _telling(rule.kind, findings, lines)
    scrubbed = {line: scrub.line(line) for line in sorted(set(telling or lines[-_LAST_LINES:]))[:_MAX_LINES]}
    facts = [fact.rstrip(":") for fact in scrubbed.values()]
    if rule.kind != "code_error":  # There, one error fewer is progress even if the others read alike.
        facts = list(set(facts))
    decisive = diagnosis.line
    if not decisive or (telling and compiled(_SIGN_OFF).search(decisive)):
        decisive = next(iter(telling or lines[-1:]), "")
    signature = (scrubbed.get(decisive) or scrub.line(decisive)).rstrip("━ ")
    more = f" (+{len(facts) - 1} more)" if telling and len(facts) > 1 else ""
    if subject := _subject(event, rule, telling, scrub):
        facts.append(subject)
        if not any(path.name in signature for path in event.paths):
            signature = f"{subject[: MAX_SIGNATURE // 2]}: {signature}".rstrip(": ")
    fingerprint = digest(rule.kind, *sorted(facts))
    signature = one_line(signature, MAX_SIGNATURE - len(more)) or f"{event.tool} failed"
    return Failure(diagnosis.kind, fingerprint, signature + more)


def call_digest(event: "ToolEvent") -> str:
    """Equal for calls that differ only in dressing, such as `2>&1`, `| tail` or the part of a file that is read."""
    if event.command:
        return digest(event.tool, _plain_command(event))
    if event.paths and event.tool != "search":
        return digest(event.tool, *map(str, event.paths))
    return digest(event.tool, _args(event))


def _telling(kind: str, findings: Sequence[Finding], lines: Sequence[str]) -> list[str]:
    """The lines that say what failed."""
    sign_off = compiled(_SIGN_OFF).search
    found = [each.line for each in findings if each.rule.kind == kind and each.line and not sign_off(each.line)]
    if kind == "test_failure":
        found = [compiled(_SUMMARY_TAIL).sub(r"\1", line) for line in found]
    if kind in _DETAILS:
        details = (line for line in filter(compiled(_DETAILS[kind]).match, lines) if not sign_off(line))
        found += [compiled(_MARKERS).sub("", line) if "^" in line else line for line in details]
    if not found or findings[0].rule.rank == "hint" or (kind, findings[0].rule.rank) in _SAY_LITTLE:
        trouble = compiled(_TROUBLE).search
        found += [line for line in lines if trouble(line) and not sign_off(line) and not is_aside(line)]
    found += _neighbours(lines)
    if kind == "code_error":
        found += [line for line in lines if line.startswith('  File "') and "/lib/" not in line.lower()][-1:]
    if kind == "test_failure" and any(line.lstrip().startswith(_SUMMARIES) for line in found):
        found = [line for line in found if not compiled(_PROGRESS).search(line)]
    return found


def _neighbours(lines: Sequence[str]) -> Iterator[str]:
    """What has no mark of its own: the message under a Rust panic, and the source over a bare syntax error."""
    for at, line in enumerate(lines):
        if line.endswith(":") and " panicked at " in line:
            yield from lines[at + 1 : at + 2]
        elif at >= 2 and "SyntaxError: " in line and lines[at - 1].endswith("^"):
            yield lines[at - 2]


def _subject(event: "ToolEvent", rule: Rule, telling: Sequence[str], scrub: Scrubber) -> str:
    """What was asked, as far as the output does not tell."""
    if event.paths:
        return " ".join(scrub.place(str(path)[-MAX_LINE:]) for path in event.paths[:_LAST_LINES])
    if event.command:
        if rule.kind == "timeout" or rule.rank == "final" or not telling:
            return _scrub_long(compiled(_PATIENCE).sub("", _plain_command(event)), scrub)
        if "404" in rule.cue:
            addresses = (word[:MAX_LINE] for word in _plain_command(event).split() if "/" in word)
            return " ".join(compiled(r":\d+").sub("", scrub.place(address)) for address in addresses)
        return ""
    if event.tool == "fetch" and isinstance(url := event.input.get("url"), str):
        return scrub.place(redact(url[:_MAX_CALL]).partition("?")[0][:MAX_LINE])
    return event.tool


def _scrub_long(text: str, scrub: Scrubber) -> str:
    """A redacted command of any length, scrubbed in pieces no longer than a line."""
    return " ".join(map(scrub.line, compiled(rf".{{1,{MAX_LINE}}}(?: |$)|.{{{MAX_LINE}}}").findall(text)))


def _plain_command(event: "ToolEvent") -> str:
    command = compiled(_DRESSING).sub("", " " + " ".join(redact(event.command[:_MAX_CALL]).split())).strip()
    command = command.removeprefix(f"cd {event.project} && ").removeprefix(f"cd {event.cwd} && ")
    return compiled(_LAUNCHER).sub("", command)


def _args(event: "ToolEvent") -> str:
    pairs = (f"{name}={value}"[:_MAX_CALL] for name, value in sorted(event.input.items()) if name not in _REMARKS)
    return redact(" ".join(pairs)[:_MAX_CALL])
