"""Where Claude Code keeps its hooks and plugins."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, PLUGIN_ID, Json, Wiring, look_up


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
    plugin_removal = f"claude plugin uninstall {PLUGIN_ID}"

    def plugin_files(self, about: Json) -> dict[str, Json]:
        """The other hosts that have marketplaces read this one too."""
        listing = {"name": PLUGIN, "description": about["description"]}
        marketplace = listing | {"owner": about["author"], "plugins": [listing | {"source": "./"}]}
        return super().plugin_files(about) | {".claude-plugin/marketplace.json": marketplace}

    def installed_plugin(self) -> Path | None:
        if look_up(self.settings_file(None), "enabledPlugins", PLUGIN_ID) is False:
            return None
        folder = look_up(self.folder() / "plugins/installed_plugins.json", "plugins", PLUGIN_ID, 0, "installPath")
        return Path(folder) if folder else None


WIRING = ClaudeCode()
