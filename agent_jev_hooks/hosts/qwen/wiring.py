"""Where Qwen Code keeps its hooks."""

from agent_jev_hooks.hosts.wiring import Wiring


class Qwen(Wiring):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)
    folder_name = ".qwen"
    folder_variable = "QWEN_HOME"
    reads_comments = True


wiring = Qwen()
