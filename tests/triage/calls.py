"""Failed calls, as the signals receive them."""

from pathlib import Path

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.signals.diagnosis import diagnose
from agent_jev_hooks.signals.fingerprint import identify


def failed(output, command="./job", exit_code=1, *, tool="shell", project="/srv/shop", env=None, **fields):
    return ToolEvent(
        host="claude-code",
        session_id="session",
        cwd=Path(project),
        project=Path(project),
        time=0,
        env=env or {},
        raw={},
        tool=tool,
        host_tool=fields.pop("host_tool", tool),
        status="failed",
        command=command if tool == "shell" else "",
        output=output,
        exit_code=exit_code,
        **fields,
    )


def failure(*args, **fields):
    event = failed(*args, **fields)
    return identify(event, diagnose(event))
