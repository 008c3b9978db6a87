"""Where Claude Code keeps its hooks."""

from agent_jev_hooks.hosts.wiring import Wiring


class ClaudeCode(Wiring):
    name = "claude-code"
    title = "Claude Code"
    programs = ("claude",)
    folder_name = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    skill_folder_name = "skills"


wiring = ClaudeCode()
