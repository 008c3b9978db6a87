"""A drop-in gate that leaves a mark from each hook, and refuses the prompts and calls that are meant for it."""

from agent_jev_hooks import Advise, Ask, Block, gate


@gate
def on_session_start(event):
    return Advise("mark-start")


@gate
def on_prompt(event):
    if (event.project / "closed").exists():
        return Block("mark-refused")
    return Advise(f"mark-prompt({event.text})")


@gate
def before_tool(event):
    if event.touches("blocked*"):
        return Block(f"mark-block({event.tool})")
    if event.touches("asked*"):
        return Ask("mark-ask")
    return Advise("mark-before") if "allowed" in event.command else None


@gate
def after_tool(event):
    return Advise(f"mark-after({event.command})") if event.command else None


@gate
def on_tool_failure(event):
    return Advise(f"mark-failure({event.tool}, {event.exit_code}, {'subagent' if event.agent_id else 'main'})")


@gate
def on_stop(event):
    return Block(f"mark-stop({event.message})") if event.message in ("One.", "Two.") else None
