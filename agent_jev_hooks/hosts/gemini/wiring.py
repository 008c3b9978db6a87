"""Where Gemini CLI keeps its hooks."""

from agent_jev_hooks.hosts.wiring import Wiring


class Gemini(Wiring):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    folder_name = ".gemini"
    folder_variable = ""
    reads_comments = True

    def wrap(self, command: str) -> dict[str, object]:
        return super().wrap(command) | {"timeout": 10_000}


wiring = Gemini()
