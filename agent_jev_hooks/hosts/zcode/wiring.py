"""Where ZCode keeps its hooks. As a plugin, it loads Claude Code's manifest."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import EXIT_0_IN_CMD_TOO, Wiring


class ZCode(Wiring):
    name = "zcode"
    title = "ZCode"
    programs = ("zcode",)
    folder_name = ".zcode"
    reads_shared_skills = False
    events_at = ("hooks", "events")
    preamble = ((("hooks", "enabled"), True),)
    off_switches = ((("hooks", "enabled"), False), (("hooks", "enabled"), None))
    ending = EXIT_0_IN_CMD_TOO

    def settings_file(self, project: Path | None) -> Path:
        return (project / self.folder_name if project else self.folder() / "cli") / "config.json"

    def trust_step(self, project: Path | None) -> str:
        return "ZCode runs a project's hooks only once you trust them, under Settings, Hooks." if project else ""


WIRING = ZCode()
