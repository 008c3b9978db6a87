"""The agent programs that run our hooks. All that is known about one of them sits in its package here."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts.values import items, string

if TYPE_CHECKING:  # `--help` needs only the names.
    from agent_jev_hooks.hosts.base import Host, Payload

NAMES = ("claude-code", "codex", "gemini", "qwen", "copilot", "zcode", "cursor", "opencode")


def package(name: str) -> str:
    """The dotted name of a host's package."""
    if name not in NAMES:
        raise UserError(f"Unknown host {name!r}. Choose from: {', '.join(NAMES)}.")
    return f"{__name__}.{name.replace('-', '_')}"


@cache
def get(name: str) -> Host:
    """One host's adapter. No other is imported."""
    host: Host = import_module(f"{package(name)}.adapter").HOST
    return host


def sender(name: str, payload: Payload) -> Host:
    """The host that really sent a payload to the hook wired as `name`.

    Copilot and Cursor run Claude Code's settings, and several hosts load one another's plugin files.
    """
    return get(_recognise(name, payload) or name)


def _recognise(name: str, payload: Payload) -> str | None:
    if "cursor_version" in payload:
        return "cursor"
    if "hookEventName" in payload:
        return "zcode"
    if "turn_id" in payload and "prompt_id" not in payload:
        return "codex"
    if name not in ("claude-code", "codex", "gemini"):  # No other host loads the files of the rest.
        return None
    event = string(payload.get("hook_event_name"))
    if event.startswith(("Before", "After")):
        return "gemini"
    if "timestamp" not in payload:
        if os.path.basename(string(payload.get("transcript_path"))).startswith("rollout-"):
            return "codex"
        return "claude-code" if name == "gemini" and "transcript_path" in payload else None
    if "permission_mode" in payload:
        return "qwen"
    if event == "SessionStart" and "transcript_path" in payload:
        return "gemini"
    return None if "prompt_id" in payload else "copilot"


def project_folder(payload: Payload, env: Mapping[str, str]) -> Path | None:
    """The folder that the host was started on. A payload's `cwd` comes last, since it can follow the agent's `cd`."""
    # Codex does not set the variable, so there it could only be inherited from another host.
    named = "" if _recognise("codex", payload) == "codex" else env.get("CLAUDE_PROJECT_DIR")
    candidates = map(string, (named, *items(payload.get("workspace_roots"))[:1], payload.get("cwd")))
    return next((Path(folder) for folder in candidates if os.path.isabs(folder)), None)
