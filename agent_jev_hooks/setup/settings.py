"""Our entries in a host's settings. Everything else there is the user's, and stays as it is."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts.wiring import Hook, Json, Wiring
from agent_jev_hooks.setup.jsonc import Document, Keys

BOM = "\ufeff"
EMPTY = "{}\n"
"""What a file that we make starts from."""
SHELL_WORD = r"""(?:[^\s'"]|'[^']*'|"[^"]*")++"""
CALL = rf"""(?:{SHELL_WORD} -I -S .*agent_jev_hooks/hook\.py['"]?|agent-jev hook --host)[ =][\w-]+"""
ENDING = r"(?: \|\| true| \|\| echo \{\}| ?; exit 0(?: # \|\| exit 0)?)?"

# The whole command must be ours: one that the user has built around ours is theirs.
OUR_COMMAND = re.compile(rf"{CALL}{ENDING}|\{{ {CALL}{ENDING}; \}}|set _`#; .*\{{ {CALL} 2>/dev/null; true; \}}")


class Settings:
    """One file's hooks. Raises `UserError`, naming the file and the place, for text that we cannot safely edit."""

    def __init__(self, wiring: Wiring, path: Path, text: str) -> None:
        self.wiring, self.path = wiring, path
        self.bom = BOM if text.startswith(BOM) else ""
        body = text.removeprefix(BOM)
        try:
            self.document = Document(body if body.strip() else EMPTY)
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: {_explain(error)}") from None
        except (RecursionError, ValueError):
            raise UserError(f"{path} is nested too deeply, or holds too long a number.") from None
        for depth in range(len(wiring.events_at) + 1):
            self._expect(wiring.events_at[:depth], dict, "an object")

    @property
    def text(self) -> str:
        return self.bom + self.document.text

    def hooks(self) -> list[Hook]:
        """Every entry, ours or not, in the file's order."""
        found = []
        for event, items in (self.document.get(self.wiring.events_at) or {}).items():
            for index, item in enumerate(items if isinstance(items, list) else []):
                keys = (*self.wiring.events_at, event, index)
                if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                    found += [Hook(event, (*keys, "hooks", place), entry) for place, entry in enumerate(item["hooks"])]
                else:
                    found.append(Hook(event, keys, item))
        return found

    def ours(self) -> list[Hook]:
        return [hook for hook in self.hooks() if _is_ours(hook)]

    def foreign_places(self) -> list[Keys]:
        return [hook.keys for hook in self.hooks() if not _is_ours(hook)]

    def why_unreadable(self) -> str:
        """What in the file keeps the host itself from reading it."""
        if self.bom and not self.wiring.reads_bom:
            return f"{self.path}, line 1: {self.wiring.title} cannot read a byte-order mark. Save it as plain UTF-8."
        if not self.wiring.reads_comments and (line := self.document.first_comment_line):
            return f"{self.path}, line {line}: {self.wiring.title} ignores a file with a comment. Remove the comment."
        return ""

    def why_off(self) -> str:
        for keys, value in self.wiring.off_switches:
            if self.document.get(keys) is value:
                fix = "true" if not value else "false"
                return f"{self.wiring.title} runs no hook until you set {'.'.join(keys)} to {fix} in {self.path}."
        return ""

    def wire(self, events: Iterable[str], entry: Json) -> None:
        """Leave one entry of ours on each event: last, or where it was, as a host may approve hooks by position."""
        if not self.hooks():  # Later, the preamble could wake hooks that the user has left dormant.
            for keys, value in self.wiring.preamble:
                if self.document.get(keys) is None:
                    self.document.put(keys, value)
        missing, surplus = list(events), []
        for hook in self.ours():
            if hook.event not in missing:
                surplus.append(hook)
                continue
            missing.remove(hook.event)
            if hook.entry != entry:
                self.document.replace(hook.keys, entry)
        for hook in reversed(surplus):
            self._remove(hook.keys)
        item = {"hooks": [entry]} if self.wiring.grouped else entry
        for event in missing:
            keys = (*self.wiring.events_at, event)
            self._expect(keys, list, "a list")
            if self.document.get(keys) is None:
                self.document.put(keys, [item])
            else:
                self.document.append(keys, item)

    def unwire(self) -> None:
        ours = self.ours()
        for hook in reversed(ours):
            self._remove(hook.keys)
        if ours and not self.hooks():
            for keys, value in self.wiring.preamble:
                if self.document.get(keys) == value:
                    self._remove(keys)

    def _remove(self, keys: Keys) -> None:
        """Take out a value, and whatever held nothing else."""
        self.document.remove(keys)
        while keys := keys[:-1]:
            value = self.document.get(keys)
            is_spent_group = isinstance(keys[-1], int) and "hooks" not in value
            if not (self.document.is_blank(keys) or is_spent_group):
                break
            self.document.remove(keys)

    def _expect(self, keys: Keys, kind: type, called: str) -> None:
        value = self.document.get(keys)
        if not isinstance(value, kind) and (value is not None or not keys):
            what = ".".join(map(str, keys)) or "the file"
            raise UserError(f"{self.path}, line {self.document.line(keys)}: {what} must hold {called}.")


def _is_ours(hook: Hook) -> bool:
    return isinstance(hook.entry, dict) and bool(OUR_COMMAND.fullmatch(str(hook.entry.get("command"))))


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not after:
        return "the file ends before its JSON does."
    if (before.endswith(",") and after[0] in "]}") or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket."
    return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()})."
