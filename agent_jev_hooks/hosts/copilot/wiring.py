"""Where Copilot CLI keeps its hooks."""

from agent_jev_hooks.hosts.wiring import Wiring


class Copilot(Wiring):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    folder_name = ".copilot"
    folder_variable = "COPILOT_HOME"
    file_name = "hooks/agent-jev.json"


wiring = Copilot()
