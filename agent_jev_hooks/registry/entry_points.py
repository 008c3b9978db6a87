"""The installed gate packages. Finding them takes twice a bare interpreter start, so the answer is kept."""

import json
import sys
from contextlib import suppress

from agent_jev_hooks.facts import digest
from agent_jev_hooks.hookspecs import GROUP
from agent_jev_hooks.paths import cache_dir
from agent_jev_hooks.state import files
from agent_jev_hooks.watch import stamp


def installed_gates() -> list[list[str]]:
    """The name, `module[:object]` and distribution of each entry point in our group."""
    kept = cache_dir() / f"entry-points-{digest(sys.executable)}.json"
    state = digest(*(f"{folder}{stamp(folder or '.')}" for folder in sys.path))
    with suppress(OSError, ValueError, KeyError, TypeError):
        return list(json.loads(kept.read_bytes())[state])

    from importlib.metadata import entry_points

    found = [[point.name, point.value, point.dist.name if point.dist else ""] for point in entry_points(group=GROUP)]
    with suppress(OSError):
        files.replace(kept, json.dumps({state: found}).encode())
    return found
