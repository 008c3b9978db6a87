"""Where Codex keeps its hooks and plugins, and which hooks the user has approved."""

import hashlib
import json
import re
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from agent_jev_hooks.hosts.wiring import EXIT_0_IN_CMD_TOO, PLUGIN, PLUGIN_ID, Hook, Json, Wiring, dig


class Codex(Wiring):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    folder_name = ".codex"
    folder_variable = "CODEX_HOME"
    file_name = "hooks.json"
    reads_bom = False
    approves_by_position = True
    ending = EXIT_0_IN_CMD_TOO
    plugin_manifest = ".codex-plugin/plugin.json"
    plugin_hooks = "hooks/codex.json"
    plugin_removal = f"codex plugin remove {PLUGIN_ID}"

    def plugin_entry(self) -> Json:
        """Codex uses the user's own shell, which may be fish, or on Windows cmd."""
        windows = f'cmd /d /c call "{self.plugin_root}/hooks/launch.cmd" {self.name} {self.ending}'
        return self.wrap(f"{self.launch_from_sh()} 2>/dev/null || true") | {"commandWindows": windows}

    def installed_plugin(self) -> Path | None:
        copies = self.folder().glob(f"plugins/cache/{PLUGIN}/{PLUGIN}/*/")
        return max(copies, key=lambda copy: copy.stat().st_mtime, default=None)

    def trust_step(self, project: Path | None) -> str:
        return "Codex reads a project's hooks only once you trust the project." if project else ""

    def why_skipped(self, file: Path, hooks: Sequence[Hook]) -> str:
        config_file = self.folder() / "config.toml"
        try:
            config = tomllib.loads(config_file.read_text("utf-8-sig"))
        except (OSError, ValueError):
            config = {}
        if dig(config, "features", "hooks") is False:
            return f"Codex runs no hook: remove `hooks = false` from [features] in {config_file}."
        is_plugin = file.name != self.file_name
        if is_plugin and dig(config, "plugins", PLUGIN_ID, "enabled") is False:
            return f"The plugin is disabled in {config_file}."
        sources = [f"{PLUGIN_ID}:{self.plugin_hooks}"] if is_plugin else _spellings(file)
        if all(any(_is_approved(hook, source, config) for source in sources) for hook in hooks):
            return ""
        return "Approval is still needed: Codex skips these hooks until you start `codex`, type /hooks and trust them."


def _spellings(file: Path) -> list[str]:
    return [str(file), str(file.parent.resolve() / file.name)]


def _is_approved(hook: Hook, source: str, config: Json) -> bool:
    """Codex files an approval under the hook's position, with a hash of the entry. A plugin's has a second part."""
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
    approval = dig(config, "hooks", "state", f"{source}:{event}:{hook.keys[-3]}:{hook.keys[-1]}")
    entry = {"async": False, **hook.entry}
    windows_command = entry.pop("commandWindows", None)
    if windows_command and sys.platform == "win32":
        entry["command"] = windows_command
    identity = json.dumps(
        {"event_name": event, "hooks": [entry]}, sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    digest = "sha256:" + hashlib.sha256(identity.encode()).hexdigest()
    return str(dig(approval, "trusted_hash")).startswith(digest) and dig(approval, "enabled") is not False


WIRING = Codex()
