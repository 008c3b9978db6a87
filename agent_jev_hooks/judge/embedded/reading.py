"""What the models read: the part of the state that a question names, as plain text."""

import json
import re
from collections.abc import Iterator, Mapping

from agent_jev_hooks.judge.errors import Refused
from agent_jev_hooks.judge.parts import missing_paths, named_parts, strings
from agent_jev_hooks.judge.questions import Text


def select(state: Text, instructions: Text) -> tuple[str, list[str]]:
    """The text that the instructions are about, and the paths by which they name it.

    Reading the whole state in place of a part that is missing would answer another question, so that is refused.
    """
    parts = named_parts(state, instructions)
    for span in missing_paths(state, instructions):
        if not parts or re.split(r"[.\[]", span)[0] in state:
            raise Refused(f"the state has no `{span}`; if that is not a path, write it without backticks")
    text = render(parts or state)
    if not text.strip():
        raise Refused(f"there is nothing to read in {' or '.join(f'`{path}`' for path in parts) or 'the state'}")
    return text, list(parts)


def render(value: object) -> str:
    """A lone string as it is. Anything more as lines of `key: value`, since the keys then say which is which."""
    leaves = list(_leaves(value, ""))
    if len(leaves) == 1 and (text := "".join(strings(value))):
        return text.strip()
    return "\n".join(f"{key}: {leaf}" if key else leaf for key, leaf in leaves)


def spoken(name: str) -> str:
    """A key, a path or an option's name as words."""
    return " ".join(re.split(r"[\s_.\[\]]+|(?<=[a-z])(?=[A-Z][a-z])", name)).strip() or name


def _leaves(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(item, f"{key} {spoken(str(name))}".strip())
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, key)
    elif value not in (None, ""):
        yield key, value if isinstance(value, str) else json.dumps(value)
