"""The files that make the repository a plugin. `python -m agent_jev_hooks.setup.manifests` rewrites them."""

import json
from pathlib import Path

from agent_jev_hooks import __version__, hosts
from agent_jev_hooks.hosts import wiring as wirings
from agent_jev_hooks.setup.settings import Settings

ABOUT = {
    "name": wirings.PLUGIN,
    "version": __version__,
    "description": "Hook gates for coding agents: failure triage, repeat warnings and a stop-without-evidence check",
    "author": {"name": "The agent-jev-hooks authors"},
    "license": "MIT",
}


def manifests() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    files = {"hooks/VERSION": __version__ + "\n"}
    for wiring in map(wirings.get, hosts.NAMES):
        if not wiring.plugin_manifest:
            continue
        files |= {path: json.dumps(value, indent=2) + "\n" for path, value in wiring.plugin_files(ABOUT).items()}
        settings = Settings(wiring, Path(wiring.plugin_hooks), "")
        settings.wire(hosts.get(wiring.name).wired_events, wiring.plugin_entry())
        files[wiring.plugin_hooks] = settings.text
    return files


if __name__ == "__main__":
    for name, text in manifests().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
