"""The one kind of error that commands show without a traceback."""

from collections.abc import Iterable


class UserError(Exception):
    """A mistake or an outage that the user can act on. The text names the cause and the fix."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """Say that a name is not valid, and give the nearest that is."""
    from difflib import get_close_matches

    names = sorted(valid)
    if nearest := get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"unknown {what} `{name}`; did you mean `{nearest[0]}`?"
    return f"unknown {what} `{name}`" + (f"; choose from {', '.join(names)}" if names else "")
