"""Where Cursor keeps its hooks.

It may hand over an event by adding a here-document to the command, or in PowerShell by piping into it.
"""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import TIMEOUT_SECONDS, Json, Launcher, Wiring, sh_or_powershell


class Cursor(Wiring):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    folder_name = ".cursor"
    file_name = "hooks.json"
    grouped = False
    preamble = ((("version",), 1),)

    def entry(self, launcher: Launcher) -> Json:
        """Without the braces, a here-document would go to the `true` at the end."""
        command = launcher.command(self.name)
        return self.wrap(command if launcher.on_windows else f"{{ {command}; }}")

    def portable_entry(self) -> Json:
        """What is piped in lands in the variable that the command begins by setting."""
        command = f"agent-jev hook --host {self.name}"
        return self.wrap(sh_or_powershell(command, f"if (${{_#}}) {{ ${{_#}} | {command} }} else {{ {command} }}"))

    def wrap(self, command: str) -> Json:
        return {"command": command, "timeout": TIMEOUT_SECONDS}

    def trust_step(self, project: Path | None) -> str:
        return "Cursor runs a project's hooks only in a workspace that you trust." if project else ""


WIRING = Cursor()
