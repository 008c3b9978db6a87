"""Where OpenCode loads plugins from. It has no command hooks, so it gets a copy of `shim.js`."""

import json
import os
import re
from pathlib import Path

from agent_jev_hooks.hosts.wiring import PLUGIN, ModuleWiring

COMMAND = re.compile(r"(?<=^const COMMAND = )\[.*\]", re.MULTILINE)


class OpenCode(ModuleWiring):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)
    folder_name = ".opencode"
    file_name = f"plugins/{PLUGIN}.js"

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"

    def skill_folders(self, project: Path | None) -> list[Path]:
        return [*super().skill_folders(project), (project or Path.home()) / ".claude/skills"]

    def module(self, argv: list[str] | None) -> str:
        shim = Path(__file__).with_name("shim.js").read_text("utf-8")
        return COMMAND.sub(lambda _: json.dumps(argv), shim) if argv else shim

    def argv_in(self, module: str) -> list[str] | None:
        try:
            return [str(word) for word in json.loads(COMMAND.findall(module)[0])]
        except (IndexError, ValueError):
            return None


WIRING = OpenCode()
