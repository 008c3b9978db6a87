"""What a turn changed, and what its checks show."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate, islice, takewhile

from agent_jev_hooks import Entry, Ledger, Step

LOOK_BACK = 400
"""How many of the ledger's latest entries are read. A call makes two."""
COVERS = {
    "test": ("test", "task", "report"),
    "lint": ("lint", "task", "report", "types"),
    "build": ("build", "types", "test", "lint", "run", "task", "report"),
}
"""For each kind of claim, the kinds of check that it may honestly refer to."""
NAMED_AS = {"test": "test", "lint": "lint", "build": "build", "types": "build"}
"""The kind of claim that speaks of each kind of check."""
_CLEARED_BY = {"lint": ("lint",), "types": ("types", "build"), "build": ("build", "types", "test")}


class Evidence:
    def __init__(self, turn: Sequence[Entry], ignore: Sequence[str] = ()) -> None:
        steps = _with_background_results(turn)
        changes = _lasting_changes(steps, ignore)
        code = [at for at in changes if steps[at].role == "code"]
        self.changed = list(dict.fromkeys(steps[at].subject for at in code or changes))
        """The code that changed or, failing that, the config and moved files."""
        self.roles = {steps[at].role for at in changes}
        self.is_code = bool(code)
        self.checks = [step for step in steps if step.kind != "change"]
        """The whole turn's checks."""
        # Config touched after a check, such as a version number or a CI file, does not undo it.
        start = code[-1] if code else changes[0] if changes else 0
        self.fresh = [step for step in steps[start:] if step.kind != "change"]
        """The checks since the last change that counts."""
        last_call = next((entry for entry in reversed(turn) if entry.kind == "tool"), None)
        self.was_cut_short = bool(last_call and last_call.tool == "edit" and last_call.status != "ok")
        """Whether the agent stopped on an edit that was refused or failed."""
        since = takewhile(lambda entry: all(step.kind != "change" for step in entry.steps), reversed(turn))
        self.was_refused = any(entry.tool == "shell" and entry.status == "interrupted" for entry in since)
        """Whether the user refused or cut off a command since the last change."""

    @property
    def is_checked(self) -> bool:
        return any(_is_evidence(step) for step in self.fresh)

    def unfinished(self) -> Step | None:
        """A fresh check that is still going, or that ran nothing."""
        return next((step for step in reversed(self.fresh) if step.outcome in ("running", "empty")), None)

    def failure(self) -> Step | None:
        """The last fresh check that failed and that no later one cleared."""
        any_sound = any(step.outcome == "passed" or (step.kind != "run" and _is_evidence(step)) for step in self.fresh)
        later: dict[tuple[str, str], Step] = {}  # One of each kind and outcome stands for all.
        for step in reversed(self.fresh):
            if _is_evidence(step):
                later[step.kind, step.outcome] = step
            # A program is often run to see it refuse bad input, so any other sound check outweighs that.
            elif step.outcome != "failed" or (step.kind == "run" and any_sound):
                continue
            elif not any(_clears(other, step) for other in later.values()):
                return step
        return None

    def passed_since(self, step: Step) -> bool:
        """Whether any check passed after this one."""
        return any(later.outcome == "passed" for later in takewhile(lambda s: s is not step, reversed(self.fresh)))

    def last_of(self, claim: str) -> Step | None:
        """The turn's last check that a claim of this kind could rest on; one that ran nothing only if none did."""
        covering = [step for step in self.checks if step.kind in COVERS[claim]]
        return next(reversed([step for step in covering if step.outcome != "empty"] or covering), None)


def latest(ledger: Ledger) -> list[Entry]:
    """The turn's entries; of a very long turn, only the last, so that a stop's cost has a ceiling."""
    return list(takewhile(lambda entry: entry.kind != "prompt", islice(reversed(ledger), LOOK_BACK)))[::-1]


def ran_earlier(ledger: Ledger, claim: str) -> bool:
    """Whether the session has a check that a claim of this kind could rest on."""
    steps = (step for entry in reversed(ledger) for step in entry.steps)
    return any(step.kind in COVERS[claim] and step.outcome == "passed" for step in steps)


def _is_evidence(step: Step) -> bool:
    if step.kind == "report" and step.subject:  # A subagent counts only if it tells of a check.
        return step.outcome == "passed"
    return step.outcome in ("passed", "unknown") or (step.kind == "run" and step.outcome == "running")


def _clears(later: Step, failed: Step) -> bool:
    if failed.kind in ("run", "task", "report") or later.kind in ("task", "report"):
        return True
    if failed.kind == "test":
        return later.kind == "test" and later.outcome == "passed"
    return later.kind in _CLEARED_BY[failed.kind]


def _with_background_results(turn: Iterable[Entry]) -> list[Step]:
    """The turn's steps. A background check takes its result but keeps its place: it saw the code as it was then."""
    steps: list[Step] = []
    running: dict[str, list[int]] = {}
    for entry in turn:
        if entry.call_id in running and entry.status != "running" and entry.steps:
            for at in running.pop(entry.call_id):
                steps[at] = steps[at]._replace(outcome=entry.steps[-1].outcome or "unknown")
            continue
        for step in entry.steps:
            if step.outcome == "running" and entry.call_id:
                running.setdefault(entry.call_id, []).append(len(steps))
            steps.append(step)
    return steps


def _lasting_changes(steps: Sequence[Step], ignore: Sequence[str]) -> list[int]:
    """The places of the changes that call for a check, leaving out files that were removed or restored afterwards."""
    removed: set[str] = set()
    places = []
    for at in range(len(steps) - 1, -1, -1):
        path, role = steps[at].subject, steps[at].role
        if role == "removed":
            removed.add(path)
        elif role in ("code", "config", "manifest", "moved"):
            is_gone = removed and not removed.isdisjoint([".", *accumulate(path.split("/"), "{}/{}".format)])
            if not is_gone and not any(fnmatchcase(path, glob) for glob in ignore):
                places.append(at)
    return places[::-1]
