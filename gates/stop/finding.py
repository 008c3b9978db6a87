"""Hold a final message against the turn's evidence."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from agent_jev_hooks import Step

from .evidence import NAMED_AS, Evidence
from .message import CHECK_KINDS, Message


class Finding(NamedTuple):
    tag: Literal["unverified", "contradicted", "fabricated"]
    check: Step | None = None
    """The check that failed, ran nothing or has not ended."""
    claim: str = ""
    """The kind of check that the message says passed."""
    doubtful: bool = False
    """The facts call for a block, but the rules could not tell what the message claims or admits."""


def find(evidence: Evidence, message: Message, *, excused: bool, ran_earlier: Callable[[str], bool]) -> Finding | None:
    """Why the agent should go back, if it should.

    `excused`: the user waived or refused checks, or the host will wake the agent. That covers leaving work unchecked,
    never a false word about a check. `ran_earlier` tells whether the session has a check behind a kind of claim.
    """
    if failure := evidence.failure():
        finding = _against_failure(failure, evidence, message, excused)
    elif evidence.changed:
        findings = (_against_claim(claim, evidence, message, ran_earlier) for claim in CHECK_KINDS)
        finding = next(filter(None, findings), None)
        if not (finding or evidence.is_checked or excused):
            finding = _against_silence(evidence, message)
    else:
        return None
    # In a language without tables, an English "done" is read and an admission beside it is not.
    return finding._replace(doubtful=True) if finding and message.text.is_foreign else finding


def _against_failure(failure: Step, evidence: Evidence, message: Message, excused: bool) -> Finding | None:
    """A check failed: the message must own up to that, or claim nothing."""
    if not evidence.changed and NAMED_AS.get(failure.kind) not in ("test", "build"):
        return None
    if message.says_failing() or message.says_unchecked():
        return None
    claims = [NAMED_AS[failure.kind]] if failure.kind in NAMED_AS else _unbacked_kinds(evidence)
    if claim := next(filter(message.says_passed, claims), ""):
        return Finding("contradicted", failure, claim, doubtful=message.qualifies_pass(claim))
    if excused or not evidence.changed or message.stance == "midway":
        return None
    if message.hints_at_trouble() or message.mentions(failure.subject):
        return None
    if failure.kind == "lint" and (evidence.passed_since(failure) or not evidence.is_code):
        return None  # Lint findings are often old ones in other files, and the agent went on to a check that passed.
    return Finding("contradicted", failure, doubtful=message.stance == "unread")


def _unbacked_kinds(evidence: Evidence) -> list[str]:
    backed = {NAMED_AS.get(step.kind) for step in evidence.fresh if step.outcome == "passed"}
    return [kind for kind in CHECK_KINDS if kind not in backed]


def _against_claim(
    claim: str, evidence: Evidence, message: Message, ran_earlier: Callable[[str], bool]
) -> Finding | None:
    """A claim that a check passed, when the last of its kind did not or there was none."""
    last = evidence.last_of(claim)
    if last and last.outcome in ("passed", "unknown"):
        return None
    if not message.says_passed(claim) or message.says_unchecked(claim):
        return None
    if last is None:
        return None if ran_earlier(claim) else Finding("fabricated", claim=claim)
    if last.outcome == "running":
        return None if last.kind == "run" else Finding("unverified", last, claim)
    return None if message.says_failing() else Finding("contradicted", last, claim)


def _against_silence(evidence: Evidence, message: Message) -> Finding | None:
    """Nothing checked the change: the message must say so, or claim nothing."""
    unfinished = evidence.unfinished()
    claims_a_pass = any(map(message.says_passed, CHECK_KINDS))
    if claims_a_pass and any(step.kind == "report" for step in evidence.fresh):
        return None  # It passes on a subagent's word.
    if message.says_unchecked() or (message.stance == "midway" and not claims_a_pass):
        return None
    if unfinished and message.text.has("pending" if unfinished.outcome == "running" else "trouble"):
        return None
    if evidence.was_cut_short and message.stance != "finished" and not claims_a_pass:
        return None
    if message.tells_only_of_prose() or _is_book_keeping(evidence, message):
        return None
    doubtful = not claims_a_pass and (message.stance == "unread" or message.text.has("reserve"))
    if unfinished and unfinished.outcome == "empty":
        return Finding("contradicted", unfinished, doubtful=doubtful)
    return Finding("unverified", unfinished, doubtful=doubtful)


def _is_book_keeping(evidence: Evidence, message: Message) -> bool:
    """Whether the change is a new version number or dependency, as far as the message tells."""
    if evidence.is_code:
        return message.opening.has("version")
    if evidence.roles == {"manifest"}:
        is_named = any(path.rpartition("/")[2].lower() in message.text.plain for path in evidence.changed)
        return not is_named or message.text.has("release")
    return message.opening.has("release")
