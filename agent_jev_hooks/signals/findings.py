"""Apply triage rules to a failed call."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_jev_hooks.signals.excerpt import compiled, excerpt, is_aside
from agent_jev_hooks.signals.probes import only_look
from agent_jev_hooks.signals.rulebook import rules_cued_by
from agent_jev_hooks.signals.rules import RANKS, Rule
from agent_jev_hooks.signals.shell import parse

if TYPE_CHECKING:
    from agent_jev_hooks.events import ToolEvent

_KNOWN_TOOLS = ("shell", "edit", "read", "search", "fetch", "delegate", "skill")
_EDGE = 5
"""A host puts its own words within this many lines of the start or the end."""
_LEAD = 12
"""If the command did run, the host's words also start within this many characters of their line."""

# Error words inside an assertion are the test's data.
_ASSERTION = (
    r"(?:E |FAILED .* - )?\s*+(?:assert\b|Assertion|[-+] "
    r"|(?i:expected|received|actual|got|want|left|right)\b[\w ]{0,12}:)"
    r"|\s++\w+_test\.go:\d+: "
)
# Among the text that `cat` or `grep` shows, only a line like `cat: ...` is about the call.
_SHELLS = {"bash", "zsh", "dash", "sh", "(eval)"}
_COMPLAINT = (
    r"(?:fatal|error|usage|ugrep|bfs|Schwerwiegend|Fehler|erreur|致命错误|错误) ?[:：]|.{0,20} --help\W"
    r"|\[fd error|Error(?: response)? from|HTTP \d|failed to |unknown (?:flag|command)|[A-Z][a-z]+-\w+ ?: "
)
_SHOW_FILES = {"cat", "head", "tail", "sed", "journalctl"}
# The headings under which test runners show what a test printed, and those that end such a part.
_PRINTED = r"-+ Captured |\s*(?:● )?[Cc]onsole(?:\.\w+)?$|std(?:out|err) \| "
_PRINTED_END = r"={3}|_{3}|\s*(?:●|FAIL|PASS|⎯)"
_PRINTED_LINES = 12


class Finding(NamedTuple):
    rule: Rule
    at: int
    """The line's place in the excerpt."""
    line: str
    cue: str
    groups: dict[str, str | None]


def team_findings(event: "ToolEvent", rules: Sequence[Rule]) -> list[Finding]:
    """What the first of a team's rules to apply finds. They know their own output, so no line is passed over."""
    call = _Call(event.tool, event.host_tool, event.command, event.exit_code, excerpt(event.output))
    for rule in rules:
        if found := list(call.findings(rule, rule.cue or ("",))):
            return found
    return []


def built_in_findings(event: "ToolEvent") -> Sequence[Finding]:
    """What the built-in rules find at the highest rank that finds anything, the decisive finding first."""
    return _built_in(event.tool, event.host_tool, event.command, event.exit_code, excerpt(event.output))


@lru_cache(maxsize=1)  # Asked twice for each failure: to diagnose it, and to identify it.
def _built_in(tool: str, host_tool: str, command: str, code: int | None, lines: tuple[str, ...]) -> Sequence[Finding]:
    call = _Call(tool, host_tool, command, code, lines)
    cued: dict[Rule, list[str]] = {}
    for cue, rule in rules_cued_by(call.text):
        cued.setdefault(rule, []).append(cue)
    for rank in reversed(RANKS):
        found = (finding for rule, cues in cued.items() if rule.rank == rank for finding in call.findings(rule, cues))
        if credible := list(filter(call.is_credible, found)):
            return _decisive_first(credible, rank)
    return []


def _decisive_first(findings: Iterable[Finding], rank: str) -> list[Finding]:
    """A cause comes before what it breaks, while the last symptom is the one that ended the run.

    On one line, the rule that asks for more knows more, and an exception's message says more than that it was raised.
    """
    weak = rank in ("hint", "symptom")

    def order(each: Finding) -> tuple[int, bool, int, int, Rule]:
        only_raised = weak and each.rule.kind == "code_error"
        return -each.at if weak else each.at, only_raised, -len(each.cue), -len(each.rule.match), each.rule

    return sorted(findings, key=order)


class _Call:
    def __init__(self, tool: str, host_tool: str, command: str, exit_code: int | None, lines: Sequence[str]) -> None:
        self.tools = {tool, host_tool, "other" if tool not in _KNOWN_TOOLS else tool}
        self.exit_code = exit_code
        self.lines = lines
        self.lowered = [line.lower() for line in self.lines]
        self.text = "\n".join(self.lowered)
        commands = parse(command) if command else ()
        self.programs = {name for each in commands for name in (each.program, *each.wrappers)}
        self.only_looks = only_look(commands)

    def findings(self, rule: Rule, cues: Sequence[str]) -> Iterator[Finding]:
        """One for each line that holds a cue and the pattern, under its longest cue."""
        if (
            (rule.tool and self.tools.isdisjoint(rule.tool))
            or (rule.exit_code and self.exit_code not in rule.exit_code)
            or (rule.program and self.programs.isdisjoint(rule.program))
            or (rule.context and not any(phrase in self.text for phrase in rule.context))
        ):
            return
        if not (rule.cue or rule.match):
            yield Finding(rule, -1, "", "", {})
            return
        search = compiled(rule.match).search
        cued = {at: cue for cue in sorted(cues, key=len) for at, line in enumerate(self.lowered) if cue in line}
        for at, cue in sorted(cued.items()):
            if match := search(self.lines[at]):
                yield Finding(rule, at, self.lines[at], cue, match.groupdict())

    def is_credible(self, finding: Finding) -> bool:
        """Whether the line reports on this call, rather than quoting something."""
        line, rank = finding.line, finding.rule.rank
        if not line:
            return True
        if not self.tools.isdisjoint(("edit", "read")) and finding.at >= _EDGE:
            return False  # The rest is the file's text.
        if rank == "final":
            starts = (self.lowered[finding.at].find(cue) for cue in finding.rule.cue)
            leads = "shell" not in self.tools or self.exit_code is None or any(0 <= at < _LEAD for at in starts)
            return leads and not _EDGE <= finding.at < len(self.lines) - _EDGE and not is_aside(line)
        if self.only_looks:
            return self._is_complaint(line)
        if is_aside(line) or (rank == "cause" and self._was_printed_by_a_test(finding.at)):
            return False
        return finding.rule.kind in ("test_failure", "code_error") or not compiled(_ASSERTION).match(line)

    def _is_complaint(self, line: str) -> bool:
        speaker = line.replace("：", ":").partition(":")[0].rpartition("/")[2].strip()
        if speaker in _SHELLS or speaker in self.programs:
            return True
        may_quote = self.programs & _SHOW_FILES and not self.programs & {"git", "gh"}
        return not may_quote and compiled(_COMPLAINT).match(line) is not None

    def _was_printed_by_a_test(self, at: int) -> bool:
        for line in reversed(self.lines[max(0, at - _PRINTED_LINES) : at]):
            if compiled(_PRINTED).match(line):
                return True
            if compiled(_PRINTED_END).match(line):
                break
        return False
