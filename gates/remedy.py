"""Remember the commands that fixed a failure, and offer them when it comes back in the same project."""

from agent_jev_hooks import Advise, Ledger, Memory, find_fix, gate

MAX_LENGTH = 280
ADVICE = (
    "Last time this failure came up in this project, the command passed after {}. If the cause is the same, try that."
)


@gate(tools="shell")
def after_tool(ledger: Ledger, memory: Memory) -> None:
    if (fix := find_fix(ledger)) and not fix.paths:
        memory.project.set(fix.failure.fingerprint, fix.commands)


@gate(tools="shell", order=10)
def on_tool_failure(ledger: Ledger, memory: Memory) -> Advise | None:
    failure = ledger.current.failure
    if failure is None or not (commands := memory.project.get(failure.fingerprint)):
        return None
    if _just_tried(commands, ledger):
        memory.project.set(failure.fingerprint, None)
        return None
    advice = ADVICE.format(", then ".join(f"`{command}`" for command in commands))
    if len(advice) > MAX_LENGTH or memory.turn.add(failure.fingerprint) > 1:
        return None
    return Advise(advice)


def _just_tried(commands: list[str], ledger: Ledger) -> bool:
    """Whether the remedy has run since the failing command last passed: then it is none."""
    untried = set(commands)
    for entry in reversed(ledger.turn):
        if entry.kind == "tool" and entry.status == "ok":
            if entry.call == ledger.current.call:
                break
            untried.discard(entry.text)
    return not untried
