"""Tell the agent what kind of failure it hit, and the next step."""

from agent_jev_hooks import Advise, ToolEvent, gate


@gate
def on_tool_failure(event: ToolEvent) -> Advise | None:
    if event.diagnosis and event.diagnosis.advice:
        return Advise(event.diagnosis.advice, tag=event.diagnosis.kind)
    return None
