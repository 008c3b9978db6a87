"""Edit JSON with comments in place: every character outside the edit stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_jev_hooks.hosts.wiring import dig

Keys = Sequence[str | int]

STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
BETWEEN_TOKENS = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()


class Span(NamedTuple):
    key: str | int
    start: int
    """Where the member begins: at its key, if it has one."""
    value: int
    end: int


class Document:
    """Raises `json.JSONDecodeError`, which has the line, for text that is not JSON once its comments are gone."""

    def __init__(self, text: str) -> None:
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self.step = indented[1] if indented else "  "
        self._read(text)

    @property
    def first_comment_line(self) -> int | None:
        starts = (match.start() for match in STRING_OR_COMMENT.finditer(self.text) if match[1])
        return next((self.text.count("\n", 0, start) + 1 for start in starts), None)

    def get(self, keys: Keys) -> Any:
        """The value at `keys`, or None if there is none."""
        return dig(self.data, *keys)

    def line(self, keys: Keys) -> int:
        return self.text.count("\n", 0, self._find(keys).start) + 1

    def is_blank(self, keys: Keys) -> bool:
        """Whether the object or list at `keys` holds nothing, not even a comment."""
        span = self._find(keys)
        return not self.text[span.value + 1 : span.end - 1].strip()

    def put(self, keys: Sequence[str], value: object) -> None:
        """Set a key, making the objects on the way to it."""
        *parents, key = keys
        parent = self.get(parents)
        if parent is None:
            self.put(parents, {key: value})
        elif key in parent:
            self.replace(keys, value)
        else:
            self._add(parents, json.dumps(key) + ": ", value)

    def append(self, keys: Keys, value: object) -> None:
        self._add(keys, "", value)

    def replace(self, keys: Keys, value: object) -> None:
        span = self._find(keys)
        indent = self._indent(span.start) if "\n" in self.text[span.value : span.end] else None
        self._read(self.text[: span.value] + self._dump(value, indent) + self.text[span.end :])

    def remove(self, keys: Keys) -> None:
        """The exact inverse of adding."""
        parent, span = self._find(keys[:-1]), self._find(keys)
        before, after = self.text[: span.start], self.text[span.end :]
        if (comma := self._bare.find(",", span.end, parent.end)) >= 0:
            after = self.text[span.end : comma] + self.text[comma + 1 :]
        elif (comma := self._bare.rfind(",", parent.value, span.start)) >= 0:
            before = self.text[:comma] + self.text[comma + 1 : span.start]
        elif not (self.text[parent.value + 1 : span.start] + self.text[span.end : parent.end - 1]).strip():
            before, after = before.rstrip(), after.lstrip()
        before = before.rstrip(" \t")
        if after.startswith(("\n", "\r")):  # The member had lines of its own.
            before = before.removesuffix("\n").removesuffix("\r")
        self._read(before + after)

    def _add(self, keys: Keys, label: str, value: object) -> None:
        parent = self._find(keys)
        members = self._members(parent)
        close = parent.end - 1
        at = len(self.text[:close].rstrip(" \t\r\n"))
        comma, after = ("," if members else ""), members[-1].end if members else at
        rest = self.text[at:]
        if members and "\n" not in self.text[parent.value : close]:
            added = " " + label + self._dump(value, None)
        else:
            outer = self._indent(parent.start)
            indent = self._indent(members[-1].start) if members else outer + self.step
            added = self.newline + indent + label + self._dump(value, indent)
            if not members and "\n" not in self.text[at:close]:
                rest = self.newline + outer + self.text[close:]
        self._read(self.text[:after] + comma + self.text[after:at] + added + rest)

    def _read(self, text: str) -> None:
        self._bare = STRING_OR_COMMENT.sub(lambda match: re.sub(".", " ", match[0]) if match[1] else match[0], text)
        self.data: Any = json.loads(self._bare)
        self.text = text

    def _find(self, keys: Keys) -> Span:
        start = self._skip(0)
        span = Span("", start, start, len(self._bare.rstrip()))
        for key in keys:
            span = {member.key: member for member in self._members(span)}[key]  # Of two equal keys, the last counts.
        return span

    def _members(self, parent: Span) -> list[Span]:
        members: list[Span] = []
        start = self._skip(parent.value + 1)
        while start < parent.end - 1:
            key, value = len(members), start
            if self._bare[parent.value] == "{":
                key, value = DECODER.raw_decode(self._bare, start)
                value = self._skip(value)
            end = DECODER.raw_decode(self._bare, value)[1]
            members.append(Span(key, start, value, end))
            start = self._skip(end)
        return members

    def _skip(self, position: int) -> int:
        match = BETWEEN_TOKENS.match(self._bare, position)
        return match.end() if match else position

    def _indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line.removesuffix(line.lstrip(" \t"))

    def _dump(self, value: object, indent: str | None) -> str:
        """On one line if there is no `indent`."""
        if indent is None:
            return json.dumps(value)
        return json.dumps(value, indent=self.step).replace("\n", self.newline + indent)
