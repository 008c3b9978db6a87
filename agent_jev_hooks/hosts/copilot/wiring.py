"""Where Copilot CLI keeps its hooks and plugins."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, PLUGIN_ID, Wiring, look_up, shared_skills


class Copilot(Wiring):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    folder_name = ".copilot"
    folder_variable = "COPILOT_HOME"
    file_name = f"hooks/{PLUGIN}.json"
    preamble = ((("version",), 1),)
    off_switches = ((("disableAllHooks",), True),)
    reads_bom = False
    plugin_manifest = ".github/plugin/plugin.json"
    plugin_hooks = "hooks/copilot.json"
    plugin_removal = f"copilot plugin uninstall {PLUGIN_ID}"

    def settings_file(self, project: Path | None) -> Path:
        return (project / ".github" if project else self.folder()) / self.file_name

    def skill_folders(self, project: Path | None) -> list[Path]:
        if not project:
            return super().skill_folders(None)
        return [project / ".github/skills", shared_skills(project), project / ".claude/skills"]

    def installed_plugin(self) -> Path | None:
        """A plugin from a local folder is loaded from there, and not copied."""
        settings = self.folder() / "settings.json"
        if look_up(settings, "enabledPlugins", PLUGIN_ID) is not True:
            return None
        source = look_up(settings, "extraKnownMarketplaces", PLUGIN, "source", "path")
        return Path(source) if source else self.folder() / "installed-plugins" / PLUGIN / PLUGIN

    def trust_step(self, project: Path | None) -> str:
        return (
            "Copilot CLI runs a project's hooks only once you trust the folder: say yes when it asks."
            if project
            else ""
        )


WIRING = Copilot()
