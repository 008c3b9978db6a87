"""Name the skill that a prompt clearly calls for, once a session. Off until config turns it on."""

from agent_jev_hooks import Advise, Memory, PromptEvent, gate


@gate(mode="off")
def on_prompt(event: PromptEvent, memory: Memory) -> Advise | None:
    from agent_jev_hooks.skills import fitting_skill  # Not before the gate is on.

    name = fitting_skill(event.text, event.project, event.host)
    if name is None or memory.session.add(name) > 1:
        return None
    return Advise(f"The skill `{name}` looks like a fit for this request. If it is, load it before you start.")
