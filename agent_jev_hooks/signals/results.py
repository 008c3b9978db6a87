"""What a check's output says of how it ended."""

import re
from collections.abc import Iterator

from agent_jev_hooks.signals.work_tables import table

HEAD, TAIL = 4_000, 12_000
"""How many characters are read at each end of an output. Tools sum up at the end, and fail to start at the start."""
_LINES_PER_CUE = 30
_LINE = 300
_COLOUR = r"\x1b\[[\d;]{0,20}[A-Za-z]"
_RUNNER_PREFIX = r"(?:\[[\w:/@. -]+\]|\S+[: ][\w:-]+:|\S+ +\||#\d+ [\d.]+) +"


class Results:
    """The lines of one output that `results.toml` knows."""

    def __init__(self, output: str) -> None:
        if len(output) > HEAD + TAIL:
            output = f"{output[:HEAD]}\n[…]\n{output[-TAIL:]}"
        self._text = re.sub(_COLOUR, "", output).replace("\r", "\n")
        self._found: dict[str, list[str]] = {}

    def __getitem__(self, section: str) -> list[str]:
        """The kinds of check for which a section has a line, with an empty string for a line that any may print."""
        if section not in self._found:
            rules = [rule for rule in table("results")[section] if rule["cue"] in self._text]
            self._found[section] = [rule.get("kind", "") for rule in rules if self._holds(rule)]
        return self._found[section]

    def has_line(self, pattern: str) -> bool:
        return bool(re.search(rf"(?m)^{pattern}$", self._text))

    def _holds(self, rule: dict[str, str]) -> bool:
        return "match" not in rule or any(re.search(rule["match"], line) for line in self._lines(rule["cue"]))

    def _lines(self, cue: str) -> Iterator[str]:
        """The last lines that hold `cue`, each also without a task runner's prefix."""
        text, end = self._text, len(self._text)
        for _ in range(_LINES_PER_CUE):
            if (at := text.rfind(cue, 0, end)) < 0:
                return
            end = text.rfind("\n", 0, at) + 1
            line = text[end : end + _LINE].partition("\n")[0].strip()
            yield line
            if prefix := re.match(_RUNNER_PREFIX, line):
                yield line[prefix.end() :]
