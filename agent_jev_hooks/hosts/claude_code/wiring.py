"""Where Claude Code keeps its hooks and plugins."""

import json
from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, Json, Wiring


class ClaudeCode(Wiring):
    name = "claude-code"
    title = "Claude Code"
    programs = ("claude",)
    folder_name = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    reads_shared_skills = False
    off_switches = ((("disableAllHooks",), True),)
    plugin_manifest = ".claude-plugin/plugin.json"
    plugin_hooks = "hooks.json"
    plugin_removal = f"claude plugin uninstall {PLUGIN}@{PLUGIN}"

    def plugin_files(self, about: Json) -> dict[str, Json]:
        """The other hosts that have marketplaces read this one too."""
        listing = {"name": PLUGIN, "description": about["description"]}
        marketplace = listing | {"owner": about["author"], "plugins": [listing | {"source": "./"}]}
        return super().plugin_files(about) | {".claude-plugin/marketplace.json": marketplace}

    def installed_plugin(self) -> Path | None:
        try:
            installed = json.loads((self.folder() / "plugins/installed_plugins.json").read_bytes())
            return Path(installed["plugins"][f"{PLUGIN}@{PLUGIN}"][0]["installPath"])
        except (OSError, ValueError, LookupError, TypeError):
            return None


WIRING = ClaudeCode()
