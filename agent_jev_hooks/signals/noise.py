"""Take out of a line whatever differs between two runs, or two machines, that fail alike."""

import re
from typing import TYPE_CHECKING

from agent_jev_hooks.signals.excerpt import compiled
from agent_jev_hooks.signals.redaction import redact

if TYPE_CHECKING:
    from agent_jev_hooks.events import Event

_PATH = r"[^\s'\"`:,;()\[\]<>]"
_TEMP = (
    r"(?<![\w.~-])(?:(?:/private)?(?:/var)?/tmp|(?:/private)?/var/folders|/dev/shm|~/AppData/Local/Temp|/Windows/Temp)"
    rf"(/{_PATH}*)"
)
_HOME = rf"(?<![\w.-])(?:(?:/mnt)?/[a-z](?=/Users))?(?:/(?:home|Users)/{_PATH[:-1]}/]+|/root(?=/))"
_LASTING_NAME = r"(?!tmp|temp)(?:[a-z_-]+|[A-Za-z_.-]+\d?\.[a-z]{1,5})"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_POSITION = r"(?<=[\w\])>]):\d+(?::\d+)?\b|^\s*\d+:\d+|(?<=\w)\(\d+(?:, ?\d+)*\)(?= ?:)|:\[\d+,\d+\]"
_UNIT = r"(?:[nµum]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?|h|[kKMG]i?B|bytes|tokens|%)"

# A cue that the line must hold, what to take out, and what to leave in its place.
_PLACES = (
    (":/", r"\b[A-Za-z]:(?=/(?!/))|file://", ""),
    ("/", _HOME, "~"),
    ("/-", r"/-(?:home|Users)-[^/\s]+", "/*"),
    ("-packages/", rf"(?<!{_PATH}){_PATH}*/(?:site|dist)-packages/", ""),
    ("./", r"(?<![\w./])(?:\./)+|(?<=/)(?:\./)+", ""),
    (":[redacted]@", r"(?<=://)[^\s:/]*:\[redacted\]@", ""),
    (":(.", r":\(\.[\w.]+\+0x[\da-f]+\)", ""),
    ("tmp", r"\btmp(?:[a-z\d_]{8}|\.[A-Za-z\d]{10})\b", "tmp"),
    ("/", r"(?<=\w)/(?=[:'\"]|$)", ""),
    (" 2>&1", " 2>&1", ""),
    ("@", r"(?<![\w./@-])[\w.+-]+@(?=[A-Za-z]|\d+\.\d+\.\d+\.\d)", "*@"),
    ("sh", r"^(?:/usr)?(?:/bin/)?(?:ba|z|da)?sh: ?(?:(?:eval|-c): )?(?:\w+ \d+: |\d+: )?", ""),
    ("(eval)", r"^\(eval\):(?:\d+: )?", ""),
    ("localhost", r"localhost", "127.0.0.1"),
)
_NUMBERS = "|".join(
    (
        r"\b[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}\b",
        r"\b[\da-f][\da-f-]{7,36}\.{3}[\da-f-]{8,36}",  # One that pytest has shortened.
        r"\d{4}[-/]\d\d[-/]\d\d(?:[T _][\d:_.,-]{5,}(?:Z|\+[\d:]+)?)?",
        rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:{_MONTH} +\d\d?|\d\d? {_MONTH})\b",
        r"\b\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?",
        r"\b0x[\da-fA-F]+|(?<![^\W_])(?=[a-f]*\d)[\da-f]{7,}\b",
        r"(?<![^\W_])(?=(?:[A-Za-z]*+\d++){3})[A-Za-z\d]{10,}+",  # A random id.
        r"\b(?:req|request|trace|toolu|call|msg)_(?=[A-Za-z]*\d)\w{6,}",
        r"\b(?!127\.)\d{1,3}(?:\.\d{1,3}){3}\b",
        rf"(?<![\w.])(?:\d++(?:\.\d++)? ?{_UNIT})++(?![A-Za-z])",
        rf"(?P<position>{_POSITION})",
        r"(?i:\b(?:line|zeile|ligne|línea|col|column|char|position|offset|port|pid|process|goroutine|attempt|retry|seed"
        r"|thread|worker|job)|行)[ :=#]{1,2}\d+(?:/\d+)?|(?i:(?<![a-z])id[:=] ?[\w-]+)",
        r"(?<![A-Za-z\d])\d{4,}|\d+\.\d{3,}|^\s*\d+\) |\[\d+/\d+\]|(?<=not ok )\d+|(?<=' )\(\d+\)|\[gw\d+\]",
    )
)


class Scrubber:
    """Knows the names that belong to one machine."""

    def __init__(self, event: "Event") -> None:
        env = event.env
        places = {env.get("HOME") or env.get("USERPROFILE"): "~", env.get("TMPDIR"): "/tmp", str(event.project): "."}
        folders = ((_slashed(folder).rstrip("/"), name) for folder, name in places.items() if folder)
        self._folders = sorted((pair for pair in folders if pair[0].count("/") > 0), key=lambda pair: -len(pair[0]))
        self._user = env.get("USER") or env.get("USERNAME")

    def place(self, line: str) -> str:
        """`line` without secrets, user names and this machine's folders."""
        line = _slashed(redact(line))
        for folder, name in self._folders:
            if folder in line:
                line = re.sub(rf"(?<![\w.-]){re.escape(folder)}(?![\w-])", name, line)
        if self._user and self._user in line:
            line = re.sub(rf"(?i:(user|role|to|for|owner)[ =:]+['\"]?){re.escape(self._user)}\b", r"\1 *", line)
        for cue, pattern, replacement in _PLACES:
            if cue in line:
                line = compiled(pattern).sub(replacement, line)
        if "/tmp" in line or "/Temp" in line or "/var/folders" in line or "/dev/shm" in line:
            line = compiled(_TEMP).sub(_temporary, line)
        return line

    def line(self, line: str) -> str:
        """The same, and without times, ids, ports, sizes and line numbers."""
        line = self.place(line)
        if compiled(r"\d").search(line):
            line = compiled(_NUMBERS).sub(lambda match: "" if match["position"] else "#", line)
            line = line.replace(" (#)", "").replace(" [#]", "").removesuffix(" #")  # A quick test shows no time.
        return " ".join(line.split())


def _slashed(text: str) -> str:
    return text.replace("\\\\", "/").replace("\\", "/")


def _temporary(match: re.Match[str]) -> str:
    """A temporary path keeps its last name, unless that looks made up for the run."""
    name = match[1].rpartition("/")[2]
    return f"<tmp>/{name}" if compiled(_LASTING_NAME).fullmatch(name) else "<tmp>"
