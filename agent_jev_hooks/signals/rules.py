"""Triage rules: one table entry each, the same for the built-in tables and for a team's `[[triage]]` entries."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

NEXT_STEPS = {
    "transient": "This looks like a passing fault. Wait a little and retry, a few times at most.",
    "timeout": "A time limit ran out. Narrow the work, run it in the background or allow it longer.",
    "missing_dependency": "Something is not installed or not running. Install it, start it or use what is there.",
    "wrong_path": "That file, folder, ref or URL is not there. Find the real one instead of guessing again.",
    "permission": "Access was refused, and a retry will not change that. Do what is allowed, or ask the user.",
    "bad_invocation": "The call itself is malformed. Check the usage, then fix its arguments or quoting.",
    "stale_edit": "The edit does not fit the file as it is now. Read the file again, then redo the edit.",
    "code_error": "The code has an error. Fix the first one reported before running this again.",
    "test_failure": "Tests ran and failed. Read the first failed assertion and fix its cause.",
    "state_conflict": "The current state is in the way. Inspect it and resolve it without discarding anyone's work.",
    "user_declined": "",
    "benign": "",
    "unknown": "",
}
"""Every class, and the advice of a rule that words none of its own."""

RANKS = ("hint", "symptom", "verdict", "cause", "final")
"""How much a rule's line proves, weakest first."""


class Rule(NamedTuple):
    kind: str
    cue: tuple[str, ...] = ()
    """Whole words or phrases, in lower case. The rule looks only at lines that hold one."""
    match: str = ""
    """A pattern that the line must hold too. Its named groups fill the advice."""
    context: tuple[str, ...] = ()
    """Phrases in lower case, one of which must stand somewhere in the output."""
    program: tuple[str, ...] = ()
    tool: tuple[str, ...] = ()
    exit_code: tuple[int, ...] = ()
    rank: str = "cause"
    advice: str = ""
    example: tuple[str, ...] = ()

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Rule":
        """The rule that a TOML table describes. Raises ValueError, naming the key at fault."""
        for key in table:
            if key not in _KEYS:
                raise ValueError(f"unknown key `{key}`; the keys are {', '.join(_KEYS)}")
        rule = cls.unchecked(table)
        if not (rule.cue or rule.match or rule.exit_code):
            raise ValueError("a triage rule needs a `cue`, a `match` or an `exit_code`")
        try:
            groups = re.compile(rule.match).groupindex
        except (re.error, OverflowError) as error:
            raise ValueError(f"`match` is not a regular expression ({error}): {rule.match!r}") from None
        for name in PLACEHOLDER.findall(rule.advice):
            if name not in groups:
                raise ValueError(f"`advice` uses {{{name}}}, but `match` has no group (?P<{name}>...)")
        return rule

    @classmethod
    def unchecked(cls, table: Mapping[str, Any]) -> "Rule":
        """The same, with no look at the pattern."""
        return cls(
            kind=_choice(table, "class", tuple(NEXT_STEPS), ""),
            cue=tuple(cue.lower() for cue in _several(table, "cue", str)),
            match=_text(table, "match"),
            context=tuple(phrase.lower() for phrase in _several(table, "context", str)),
            program=_several(table, "program", str),
            tool=_several(table, "tool", str),
            exit_code=_several(table, "exit_code", int),
            rank=_choice(table, "rank", RANKS, "cause"),
            advice=_text(table, "advice"),
            example=_several(table, "example", str),
        )


PLACEHOLDER = re.compile(r"(?<![$%{])\{([a-z_]+)\}")
_KEYS = ("class", *Rule._fields[1:])


def _text(table: Mapping[str, Any], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f"`{key}` must be a string, not {value!r}")
    return value


def _choice(table: Mapping[str, Any], key: str, options: tuple[str, ...], default: str) -> str:
    value = _text(table, key) or default
    if value not in options:
        raise ValueError(f"`{key}` must be one of {', '.join(options)}" + (f", not {value!r}" if value else ""))
    return value


def _several(table: Mapping[str, Any], key: str, kind: type) -> tuple[Any, ...]:
    value = table.get(key, ())
    values = tuple(value) if isinstance(value, list | tuple) else (value,)
    if any(type(each) is not kind or each == "" for each in values):
        noun = "a whole number" if kind is int else "a string that is not empty"
        raise ValueError(f"`{key}` must be {noun}, or a list of them, not {value!r}")
    return values
