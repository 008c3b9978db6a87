"""Where Codex keeps its hooks."""

from agent_jev_hooks.hosts.wiring import Wiring


class Codex(Wiring):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    folder_name = ".codex"
    folder_variable = "CODEX_HOME"
    file_name = "hooks.json"


wiring = Codex()
