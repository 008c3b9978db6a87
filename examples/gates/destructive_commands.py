"""A guard: have the user confirm a command that destroys work or data for good."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from agent_jev_hooks import Ask, Command, ToolEvent, gate

DESTRUCTIVE = {
    "git push --force|-f|--mirror|--delete|-d": "rewrites or deletes history that others have",
    "git push +*": "rewrites history that others have",
    "git reset --hard": "throws away uncommitted work",
    "git checkout|restore .": "throws away uncommitted work",
    "git clean -f|--force": "deletes files that git cannot restore",
    "git stash drop|clear": "deletes stashed work",
    "terraform|tofu destroy": "deletes infrastructure",
    "kubectl delete": "deletes cluster resources",
    "docker volume rm|prune": "deletes containers' data",
    "dd of=/dev/*d*": "overwrites a disk",
    "mkfs*": "formats a disk",
}
DATABASE_CLIENTS = {"psql", "mysql", "sqlite3"}
DESTRUCTIVE_SQL = re.compile(r"\b(drop\s+(table|database|schema)|truncate\s)", re.IGNORECASE)


@dataclass
class Settings:
    allow: list[str] = field(default_factory=list)
    """Patterns from DESTRUCTIVE that need no confirmation here."""
    scratch: list[Path] = field(default_factory=lambda: [Path("/tmp")])
    """Folders besides the project whose contents may be deleted."""


@gate(tools="shell", guard=True, settings=Settings)
def before_tool(event: ToolEvent, settings: Settings) -> Ask | None:
    for pattern, harm in DESTRUCTIVE.items():
        if pattern not in settings.allow and event.runs(pattern) and not event.runs("git --dry-run|--staged"):
            return Ask(f"This command {harm}.")
    for command in event.commands:
        if command.program in DATABASE_CLIENTS and DESTRUCTIVE_SQL.search(" ".join([*command.args, command.stdin])):
            return Ask("This command deletes data from a database.")
    if event.runs("rm -r|-R|--recursive") and not all(removes_only_ours(c, event, settings) for c in event.commands):
        return Ask("This command may delete the project, its history, or a folder outside it.")
    return None


def removes_only_ours(command: Command, event: ToolEvent, settings: Settings) -> bool:
    """A `cd` is held to the same bounds, since it changes what a later `rm` means."""
    if command.program not in ("rm", "cd"):
        return True
    for name in (arg for arg in command.args if not arg.startswith("-")):
        target = Path(os.path.normpath(event.cwd / name))
        if command.program == "cd" and target == event.project:
            continue
        is_vital = event.project.is_relative_to(target) or target in (event.project / ".git", event.project / "*")
        is_inside = any(folder in target.parents for folder in (event.project, *settings.scratch))
        if is_vital or not is_inside or name.startswith("~") or "$" in name:
            return False
    return True
