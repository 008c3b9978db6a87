"""Where Qwen Code keeps its hooks and extensions. It runs them with bash, or on Windows usually with cmd."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import EXIT_0_IN_CMD_TOO, PLUGIN, Json, Launcher, Wiring


class Qwen(Wiring):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)
    folder_name = ".qwen"
    folder_variable = "QWEN_HOME"
    off_switches = ((("disableAllHooks",), True),)
    reads_comments = True
    ending = EXIT_0_IN_CMD_TOO
    plugin_manifest = "qwen-extension.json"
    plugin_hooks = "hooks/qwen.json"
    plugin_removal = f"qwen extensions uninstall {PLUGIN}"

    def entry(self, launcher: Launcher) -> Json:
        """On the way to cmd, Qwen puts a backslash before each quote. PowerShell undoes that; cmd does not."""
        entry = super().entry(launcher)
        return entry | {"shell": "powershell"} if launcher.on_windows and '"' in entry["command"] else entry

    def portable_entry(self) -> Json:
        """Qwen shows "command not found" unless there is a reply, and no redirection suits both bash and cmd."""
        return self.wrap(f"agent-jev hook --host {self.name} || echo {{}}")

    def plugin_entry(self) -> Json:
        return self.wrap(f"{self.launch_from_sh()} 2>/dev/null {self.ending}")

    def installed_plugin(self) -> Path | None:
        return next(self.folder().glob(f"extensions/{PLUGIN}"), None)

    def trust_step(self, project: Path | None) -> str:
        return (
            "With folder trust on, Qwen Code runs a project's hooks only once you trust the folder." if project else ""
        )


WIRING = Qwen()
