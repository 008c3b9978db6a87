"""Where Gemini CLI keeps its hooks and extensions."""

import os
from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, TIMEOUT_SECONDS, Json, Wiring, sh_or_powershell


class Gemini(Wiring):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    folder_name = ".gemini"
    off_switches = ((("hooksConfig", "enabled"), False),)
    reads_comments = True
    reads_bom = False
    plugin_manifest = "gemini-extension.json"
    plugin_hooks = "hooks/hooks.json"
    plugin_root = "${extensionPath}"
    plugin_removal = f"gemini extensions uninstall {PLUGIN}"

    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).absolute() / self.folder_name

    def wrap(self, command: str) -> Json:
        return super().wrap(command) | {"name": PLUGIN, "timeout": TIMEOUT_SECONDS * 1000}

    def portable_entry(self) -> Json:
        """Gemini shows a hook's stderr, so "command not found" would greet a teammate at every event."""
        command = f"agent-jev hook --host {self.name}"
        return self.wrap(sh_or_powershell(command, command))

    def plugin_files(self, about: Json) -> dict[str, Json]:
        return {self.plugin_manifest: {key: about[key] for key in ("name", "version", "description")}}

    def installed_plugin(self) -> Path | None:
        return next(self.folder().glob(f"extensions/{PLUGIN}"), None)

    def trust_step(self, project: Path | None) -> str:
        return "Gemini CLI runs hooks only in folders that you trust: say yes when it asks, or type /permissions."


WIRING = Gemini()
