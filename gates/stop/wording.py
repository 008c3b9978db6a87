"""What the agent is told when it is sent back."""

from collections.abc import Sequence

from .finding import Finding

LIMIT = 270
"""With the runner's prefix, a message stays within 300 characters."""
_CLAIMS = {"test": "tests pass", "lint": "lint is clean", "build": "the build or type check passes"}
_ENDINGS = {"failed": "failed", "empty": "ran nothing", "running": "has not finished"}


def explain(finding: Finding, changed: Sequence[str], command: str) -> str:
    """The fullest wording that fits. A command is given whole or not at all."""
    wordings = (
        _word(finding, _files(changed, most), *commands)
        for commands in ((command, True), (command, False), ("", False))
        for most in (3, 1)
    )
    return next((text for text in wordings if len(text) <= LIMIT), _word(finding, "code", "", False))


def _word(finding: Finding, files: str, command: str, names_check: bool) -> str:
    run = f"Run `{command}`" if command else "Run the project's tests or the changed code"
    if check := finding.check:
        name = f"`{check.subject}`" if names_check and check.subject else "The last check"
        happened = f"{name} {_ENDINGS[check.outcome]}" + (f", with {files} changed" if files else "")
        if check.outcome == "running":
            return f"{happened}. Wait for its result, or say that it is still running."
        if check.outcome == "failed":
            again = "it" if names_check and check.subject else f"`{command}`" if command else "it"
            return f"{happened}. Fix the cause and run {again} again, or say plainly that it fails."
        run = run if command and command != check.subject else "Run a check that reaches the change"
        return f"{happened}. {run}, or say plainly that the change is unchecked."
    if finding.tag == "fabricated":
        said = f"You say that {_CLAIMS[finding.claim]}, but no such check ran"
        return f"{said}, and {files} changed. {run}, or take that back."
    return f"Nothing has checked your last change to {files}. {run}, or say plainly that the change is unchecked."


def _files(changed: Sequence[str], most: int) -> str:
    names = ", ".join(f"`{' '.join(path.split())}`" for path in changed[-most:])
    return f"{names} and {len(changed) - most} more" if len(changed) > most else names
