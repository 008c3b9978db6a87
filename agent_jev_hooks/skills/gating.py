"""Putting a run's calls before the user's gates, as a host would."""

import os
import time
import uuid
from pathlib import Path

from agent_jev_hooks.config import load_config
from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.runner import Runner
from agent_jev_hooks.skills.definition import Json, Skill
from agent_jev_hooks.skills.running import Veto
from agent_jev_hooks.state.sessions import Sessions


def gates_veto(project: Path) -> Veto:
    """A call is a `before_tool` event of the tool `skill`. With nobody to ask, `Ask` refuses as `Block` does."""
    runner = Runner(load_config(project), Sessions(None))
    session = uuid.uuid4().hex

    def veto(skill: Skill, parameters: Json) -> str | None:
        event = ToolEvent(
            host="",
            session_id=session,
            cwd=Path.cwd(),
            project=project,
            time=time.time(),
            env=os.environ,
            raw={},
            tool="skill",
            host_tool="skill",
            status="pending",
            call_id=uuid.uuid4().hex,
            input={"skill": skill.name, "parameters": parameters},
        )
        outcome = runner.handle(event)
        return outcome.decision.message if outcome and outcome.decision.action in ("ask", "block") else None

    return veto
