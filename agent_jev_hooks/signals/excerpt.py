"""Cut a tool's output down to the plain, short lines that rules read.

No pattern ever sees more than `MAX_LINES` lines of `MAX_LINE` characters, so none can make a large output slow.
"""

import re
from functools import cache

MAX_LINE = 600
MAX_LINES = 1000

_HEAD, _TAIL = 16_000, 48_000
_ALARMS = ("rror", "ERROR", "FAIL", "fatal", "panic", "not found", "denied")
_LINES_PER_ALARM = 20

_ESCAPES = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\)|\(B)"
# What task runners and CI put before each line: `[lint] `, `web:test: `, `api-1  | `, `#7 1.23 `, a job and a time.
_LABEL = (
    r"(?:[^\t]{1,80}\t[^\t]{1,80}\t\ufeff?)?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z (?:##\[error\])?"
    r"|\[(?!(?:warn|warning|error|info|debug|fail|eval|stdin)\])[a-z][\w:./-]{1,40}\] "
    r"|[@\w/-]{1,40}:(?:build|test|lint|typecheck|check)[\w:-]{0,20}: "
    r"|[\w.-]{1,40}/[\w./-]{1,40} (?:build|test|lint|typecheck|check)[\w:-]{0,20}: "
    r"|[a-z][\w.-]{1,40}-\d {1,20}\| |#\d{1,3} \d{1,4}\.\d{1,3} |│ (?=Error)"
)
# Lines that hold error words and report no error: warnings, passing tests, quoted source, echoed commands,
# the options in a usage text, and stack frames.
_ASIDE = (
    r"\s*+(?:\[?(?:npm |\d+:\d+\s+)?(?i:warn|warning|notice|note|hint|help|info|debug|deprecated)\b(?!\] Code style)"
    r"|[✓✔√]|--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE|NAME)|\(pass\)|PASS\b|ok\s|Passed "
    r"|>?\s*+\d*+\s*+[|│]|\$ |> [^A-Z]|\+\+? |//|(?:code|errno|syscall): |npm \S+ enoent(?:$| This is)"
    r"|(?<=  )--?[a-z][\w-]*[ ,]|at \S.*(?::\d+|\))$|from \S+:\d+:in "
    r"|(?:raise|throw|except|catch|return|import|def|if) [^:]*:?$)"
    r"|.*(?: PASSED\b|\.\.\. ?(?i:ok|done)$|[\d)]: (?:warning|note)\b|Warning: |/\.(?:zsh|bash|z?profile)\w*:)"
)

# A failure's lines are read to diagnose it, and again to identify it. `lru_cache` would keep the whole output alive.
_latest: tuple[int, tuple[str, ...]] = (hash(""), ())


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """For patterns that must cost nothing until they are used. There are more of them than `re` keeps."""
    return re.compile(pattern)


def excerpt(output: str) -> tuple[str, ...]:
    """The output's lines that are not blank, without colours or labels.

    Of a long output that means the start, the end, and the first lines between them that look like errors.
    """
    global _latest
    mark, lines = _latest
    if mark != hash(output):
        mark = hash(output)
        if len(output) > _HEAD + _TAIL:
            output = "\n".join((output[:_HEAD], *_alarming(output, _HEAD, len(output) - _TAIL), output[-_TAIL:]))
        lines = _lines(output)
        _latest = mark, lines
    return lines


def is_aside(line: str) -> bool:
    """Whether error words in this line would be a quotation or a remark, and not the failure."""
    return compiled(_ASIDE).match(line) is not None


def _lines(text: str) -> tuple[str, ...]:
    if "\x1b" in text:
        text = compiled(_ESCAPES).sub("", text)
    if text.startswith(('{"', '[{"')):  # A JSON reply holds its lines in a string.
        text = text.replace("\\n", "\n")
    lines = [line for line in map(str.rstrip, text.replace("\xa0", " ").splitlines()) if line]
    if len(lines) > MAX_LINES:
        head, tail = MAX_LINES // 5, MAX_LINES * 3 // 5
        middle = "\n".join(lines[head:-tail])
        lines[head:-tail] = _alarming(middle, 0, len(middle))
    label = compiled(_LABEL).match
    return tuple(_shorten(line[found.end() :] if (found := label(line)) else line) for line in lines)


def _shorten(line: str) -> str:
    """Both ends of a long line, cut between words so that no part of a secret escapes redaction."""
    if len(line) <= MAX_LINE:
        return line
    half = MAX_LINE // 2 - 2
    return f"{line[:half].rpartition(' ')[0]} … {line[-half:].partition(' ')[2]}"


def _alarming(text: str, start: int, end: int) -> list[str]:
    """The first few lines of `text[start:end]` that hold each alarm word, in order."""
    found = {}
    for word in _ALARMS:
        at = start
        for _ in range(_LINES_PER_ALARM):
            if (at := text.find(word, at, end)) < 0:
                break
            earliest = max(start, at - MAX_LINE)
            first = max(earliest, text.rfind("\n", earliest, at) + 1)
            found[first] = text[first : at + MAX_LINE].partition("\n")[0]
            at = first + len(found[first])
    return [found[first] for first in sorted(found)]
