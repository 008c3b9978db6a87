"""Where Cursor keeps its hooks."""

from pathlib import Path

from agent_jev_hooks.hosts.wiring import TIMEOUT_SECONDS, Json, Wiring


class Cursor(Wiring):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    folder_name = ".cursor"
    file_name = "hooks.json"
    grouped = False
    preamble = ((("version",), 1),)

    def wrap(self, command: str) -> Json:
        return {"command": command, "timeout": TIMEOUT_SECONDS}

    def trust_step(self, project: Path | None) -> str:
        return "Cursor runs a project's hooks only in a workspace that you trust." if project else ""


WIRING = Cursor()
