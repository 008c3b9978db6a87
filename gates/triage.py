"""Tell the agent what kind of failure it hit, and the next step."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_jev_hooks import Advise, Entry, Ledger, ToolEvent, gate, redact

from .history import remembered

if TYPE_CHECKING:
    from agent_jev_hooks import Judge

MAX_ALIKE = 2
"""How often an agent is given one piece of advice, however many failures it fits."""
MIN_PROBABILITY = 0.9
"""How sure the judge must be before its answer is passed on."""

_LOOK_BACK = 200
_OPENING = 40  # Advice that opens alike differs only in the line that it quotes.
_JUDGED_LENGTH = 2000
_MEANINGS = {
    "transient": "A passing fault: a rate limit, a server error, a dropped connection or a held lock",
    "timeout": "A time limit ran out",
    "missing_dependency": "A program, package, runtime or service is not installed or not running",
    "wrong_path": "A file, folder, ref or URL does not exist",
    "permission": "Access rights, credentials, a sandbox or a hook refused the call",
    "bad_invocation": "The call has a wrong flag, wrong quoting or a wrong argument",
    "stale_edit": "An edit does not fit the file as it is now",
    "code_error": "The code has a compile, type, lint or runtime error",
    "test_failure": "Tests ran, and some failed",
    "state_conflict": "The current state is in the way: a conflict, a dirty tree, a taken name or port, a full disk",
    "other": "None of these: no cause is visible, nothing went wrong, or the user stopped the call",
}


@gate
def on_tool_failure(event: ToolEvent, ledger: Ledger, judge: "Judge | None") -> Advise | None:
    diagnosis = event.diagnosis
    earlier = [entry for entry in remembered(ledger, _LOOK_BACK) if entry.agent == event.agent_id]
    if diagnosis is None or _met_before(ledger.current, earlier):
        return None
    advice = Advise(diagnosis.advice, tag=diagnosis.kind) if diagnosis.advice else None
    if judge and diagnosis.kind == "unknown" and event.output.strip():
        advice = _judged(event, judge)
    return advice if advice and _times_given(advice, earlier) < MAX_ALIKE else None


def _met_before(now: Entry, earlier: Sequence[Entry]) -> bool:
    """The agent has had its advice on such a failure. From here on it is a matter for the repeat gate."""
    mark = now.failure and now.failure.fingerprint
    return any(entry.failure and entry.failure.fingerprint == mark for entry in earlier)


def _times_given(advice: Advise, earlier: Sequence[Entry]) -> int:
    opening = advice.text[:_OPENING]
    return sum(entry.tag == advice.tag and entry.shown and entry.text.startswith(opening) for entry in earlier)


def _judged(event: ToolEvent, judge: "Judge") -> Advise | None:
    """The judge only picks a class. The words are ours, so nothing in the output can dictate them."""
    from agent_jev_hooks import NEXT_STEPS, Choice, JudgeError  # Few users turn a judge on, and it is slow to load.

    state = {
        "tool": event.tool,
        "command": redact(event.command[: _JUDGED_LENGTH * 10])[:_JUDGED_LENGTH],
        "exit_code": event.exit_code,
        "output": redact(event.output[-_JUDGED_LENGTH * 10 :])[-_JUDGED_LENGTH:],
    }
    question = Choice("A coding agent's tool call failed. Going by `output`, what was the cause?", _MEANINGS)
    try:
        answer = judge.ask(state, {"cause": question}).choice("cause")
    except JudgeError:
        return None
    if answer.value == "other" or answer.probability < MIN_PROBABILITY:
        return None
    return Advise(NEXT_STEPS[answer.value], tag=answer.value)
