"""Our entries in a host's settings file. Everything else in that file is the user's, and stays as it is."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from agent_jev_hooks.hosts.wiring import Json, Wiring
from agent_jev_hooks.setup.jsonc import Document, Keys

OUR_COMMAND = re.compile(r"""agent_jev_hooks[/\\]hook\.py\b|^agent-jev hook --host\b""")


class Hook(NamedTuple):
    event: str
    keys: Keys
    entry: Any

    @property
    def is_ours(self) -> bool:
        if not isinstance(self.entry, dict):
            return False
        return any(OUR_COMMAND.search(str(self.entry.get(field))) for field in ("command", "args", "bash"))


def hooks(document: Document, wiring: Wiring) -> list[Hook]:
    """Every entry, ours or not, in the file's order."""
    found = []
    for event, items in (document.get(wiring.events_at) or {}).items():
        for index, item in enumerate(items if isinstance(items, list) else []):
            keys = (*wiring.events_at, event, index)
            if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                found += [Hook(event, (*keys, "hooks", place), entry) for place, entry in enumerate(item["hooks"])]
            else:
                found.append(Hook(event, keys, item))
    return found


def ours(document: Document, wiring: Wiring) -> list[Hook]:
    return [hook for hook in hooks(document, wiring) if hook.is_ours]


def wire(document: Document, wiring: Wiring, events: Iterable[str], entry: Json) -> None:
    """Leave one entry of ours on each event. Ours go last or stay in place: a host may file its trust by position."""
    for keys, value in wiring.required.items():
        if document.get(keys) is None:
            document.put(keys, value)
    missing, surplus = list(events), []
    for hook in ours(document, wiring):
        if hook.event not in missing:
            surplus.append(hook)
            continue
        missing.remove(hook.event)
        if hook.entry != entry:
            document.replace(hook.keys, entry)
    _remove(document, surplus)
    item = {"hooks": [entry]} if wiring.grouped else entry
    for event in missing:
        keys = (*wiring.events_at, event)
        if document.get(keys) is None:
            document.put(keys, [item])
        else:
            document.append(keys, item)


def unwire(document: Document, wiring: Wiring) -> None:
    _remove(document, ours(document, wiring))


def _remove(document: Document, unwanted: list[Hook]) -> None:
    """Take out entries, and whatever held nothing else."""
    for hook in reversed(unwanted):
        keys = hook.keys
        document.remove(keys)
        while (keys := keys[:-1]) and document.is_blank(keys):
            document.remove(keys)
