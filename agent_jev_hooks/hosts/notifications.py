"""The notices with which Claude Code and Qwen Code tell their model that background work has ended.

A hook that is told of one gets it as if the user had typed it.
"""

import re

from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.facts import Status
from agent_jev_hooks.hosts.common import Origin
from agent_jev_hooks.hosts.values import saved_output

_OPENING = "<task-notification>"
_STATUS: dict[str, Status] = {"completed": "ok", "failed": "failed"}
_SHELL_SUMMARIES = ("Background command", "Shell command")


def is_notification(prompt: str) -> bool:
    return prompt.startswith(_OPENING)


def background_results(prompt: str, origin: Origin, *, shell: str, delegate: str) -> list[Event]:
    """The end of each call that a prompt reports. `shell` and `delegate` are the host's names for those tools."""
    events: list[Event] = []
    for notice in prompt.split(_OPENING):
        status, summary = _element(notice, "status"), _element(notice, "summary")
        if status in ("", "running"):
            continue
        call_id = _element(notice, "tool-use-id") or _element(notice, "task-id")
        fields: Origin = origin | {"call_id": call_id, "status": _STATUS.get(status, "interrupted")}
        if summary.startswith(_SHELL_SUMMARIES):
            code = re.search(r"exit(?: code |-code>)(-?\d{1,10})(?:\)?</summary>|</exit-code>)", notice)
            saved = saved_output(_element(notice, "output-file"))
            output = re.sub(r"\n{0,2}\[exited with code -?\d+\]\n?\Z", "", saved)
            exit_code = int(code[1]) if code else None
            events.append(ToolEvent(**fields, tool="shell", host_tool=shell, output=output, exit_code=exit_code))
        elif summary.startswith("Agent"):
            events.append(ToolEvent(**fields, tool="delegate", host_tool=delegate, output=_element(notice, "result")))
    return events


def _element(text: str, name: str) -> str:
    """A notice only looks like XML: Claude Code escapes nothing in it."""
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
