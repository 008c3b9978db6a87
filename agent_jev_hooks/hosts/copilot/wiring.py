"""Where Copilot CLI keeps its hooks and plugins."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, Wiring, shared_skills


class Copilot(Wiring):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    folder_name = ".copilot"
    folder_variable = "COPILOT_HOME"
    file_name = f"hooks/{PLUGIN}.json"
    preamble = ((("version",), 1),)
    off_switches = ((("disableAllHooks",), True),)
    plugin_manifest = ".github/plugin/plugin.json"
    plugin_hooks = "hooks/copilot.json"
    plugin_removal = f"copilot plugin uninstall {PLUGIN}@{PLUGIN}"

    def settings_file(self, project: Path | None) -> Path:
        return (project / ".github" if project else self.folder()) / self.file_name

    def skill_folders(self, project: Path | None) -> list[Path]:
        if not project:
            return super().skill_folders(None)
        return [project / ".github/skills", shared_skills(project), project / ".claude/skills"]

    def installed_plugin(self) -> Path | None:
        return next(self.folder().glob(f"installed-plugins/{PLUGIN}/{PLUGIN}"), None)

    def trust_step(self, project: Path | None) -> str:
        return (
            "Copilot CLI runs a project's hooks only once you trust the folder: say yes when it asks."
            if project
            else ""
        )


WIRING = Copilot()
