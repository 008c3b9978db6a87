"""What a gate is told. Events are frozen and the same on every host."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from agent_jev_hooks.facts import Diagnosis, Status
from agent_jev_hooks.signals.patterns import command_matches, path_matches
from agent_jev_hooks.signals.shell import Command, parse


@dataclass(frozen=True, kw_only=True, eq=False)
class Event:
    host: str
    """The host's name, as `agent-jev install --host` spells it."""
    session_id: str
    """The main agent's session, also for a subagent's events."""
    agent_id: str = ""
    """Set inside a subagent."""
    cwd: Path
    project: Path
    time: float
    """Seconds since the epoch."""
    env: Mapping[str, str] = field(repr=False)
    """The host's environment. Read this, not `os.environ`, which belongs to a worker that outlives events."""
    raw: Mapping[str, Any] = field(repr=False)
    """The host's own payload."""

    hook: ClassVar[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class SessionStartEvent(Event):
    hook: ClassVar[str] = "on_session_start"

    source: str = "startup"
    """`startup`, `resume`, `clear` or `compact`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PromptEvent(Event):
    hook: ClassVar[str] = "on_prompt"

    text: str


@dataclass(frozen=True, kw_only=True, eq=False)
class ToolEvent(Event):
    tool: str
    """`shell`, `edit`, `read`, `search`, `fetch`, `delegate` or `skill`; any other tool keeps the host's name."""
    host_tool: str
    """The host's own name for the tool, such as `Bash` or `apply_patch`."""
    status: Status
    """`pending` before the call; `running` if it went to the background; `interrupted` if it was cut off or refused."""
    call_id: str = ""
    input: Mapping[str, Any] = field(default_factory=dict)
    """The tool's arguments, under the host's names."""
    command: str = ""
    """The shell command. Empty for other tools, and for a background call's result if the host does not repeat it."""
    paths: tuple[Path, ...] = ()
    """The absolute paths that an edit, a read or a search names."""
    output: str = ""
    """Stdout and stderr, or the tool's error, without the host's framing."""
    exit_code: int | None = None
    seconds: float | None = None
    """How long the call took, if the host says."""
    diagnosis: Diagnosis | None = None
    """Set for `on_tool_failure`."""

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        """`command`, parsed into every simple command that it runs."""
        return parse(self.command) if self.command else ()

    @cached_property
    def files(self) -> tuple[str, ...]:
        """`paths`, or what a shell command writes, moves or deletes. Relative to the project if inside it."""
        if self.command:
            from agent_jev_hooks.signals.changes import changed_paths

            return tuple(changed_paths(self))
        paths = [Path(os.path.normpath(path)) for path in self.paths]
        return tuple((p.relative_to(self.project) if p.is_relative_to(self.project) else p).as_posix() for p in paths)

    def runs(self, *patterns: str) -> bool:
        """Whether the call runs a command like one of these: `event.runs("git push --force|-f")`."""
        return any(command_matches(command, pattern) for command in self.commands for pattern in patterns)

    def touches(self, *globs: str) -> bool:
        """Whether one of `files` matches these globs, written as in `.gitignore`: `event.touches("db/**/*.sql")`."""
        return any(path_matches(file, globs) for file in self.files)

    @property
    def hook(self) -> str:  # type: ignore[override]
        """The hook that this event calls. An interrupted call is recorded, and calls none."""
        return _TOOL_HOOKS.get(self.status, "")


_TOOL_HOOKS = {"pending": "before_tool", "running": "after_tool", "ok": "after_tool", "failed": "on_tool_failure"}


@dataclass(frozen=True, kw_only=True, eq=False)
class StopEvent(Event):
    hook: ClassVar[str] = "on_stop"

    message: str
    """The agent's last message. Empty if the host does not give it."""
    background: bool = False
    """True if the host says that background work is still running."""
