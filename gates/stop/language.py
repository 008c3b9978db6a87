"""Find the phrases of `phrases/*.toml` in a message or a prompt."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

HEAD, TAIL = 6_000, 4_000
"""How many characters are read at each end of a text."""
_PHRASES = Path(__file__).parent / "phrases"
_FENCE = r"(?ms)^[ \t]{0,8}```.*?(?:```|\Z)"
_SENTENCE_END = r"(?:(?<=[.!?])(?<![./ ]\.)[ \t]+|(?<=[。！？]))(?=\S)"
_LINE_START = r"(?m)^(?:[^\w\n\[]{1,12}|\d{1,2}[.)] |\[x\]){1,3}"


class Sentence(NamedTuple):
    """A sentence, split where a phrase starts."""

    language: str
    before: str
    rest: str

    def has(self, section: str) -> bool:
        return any(matches(self.language, section, self.before + self.rest))

    def names(self, word: str) -> bool:
        """Whether it holds an entry of `[words]`."""
        return bool(compile_phrase(self.language, f"<{word}>").search(self.before + self.rest))


class Text:
    """A text as lower-case sentences, one to a line, without code blocks and Markdown marks."""

    def __init__(self, raw: str) -> None:
        if len(raw) > HEAD + TAIL:
            raw = f"{raw[:HEAD]}\n{raw[-TAIL:]}"
        self.quotes_code = "`" in raw
        text = (re.sub(_FENCE, "", raw) if "```" in raw else raw).lower()
        text = text.replace("’", "'").replace("\r", "").replace("*", "").replace("`", "")
        self.plain = re.sub(_SENTENCE_END, "\n", re.sub(_LINE_START, "", text)).strip()

    @cached_property
    def languages(self) -> list[str]:
        """English, whose technical phrases turn up in any language, and the others that the text seems to be in."""
        found = ["en"]
        for name, signs in _languages().items():
            if signs.get("yields_to") not in found and self._is_in(signs):
                found.append(name)
        return found

    @property
    def is_foreign(self) -> bool:
        """Whether it seems to be in a language that has no phrases."""
        return self._is_in(load("languages")["unknown"])

    def _is_in(self, signs: dict[str, Any]) -> bool:
        if "letters" in signs and not self.plain.isascii() and re.search(signs["letters"], self.plain):
            return True
        return len(self._words.intersection(signs.get("words", ()))) >= (1 if len(self._words) < 16 else 2)

    @cached_property
    def _words(self) -> set[str]:
        return set(self.plain.replace(".", " ").replace(",", " ").replace(":", " ").replace("!", " ").split())

    def has(self, section: str) -> bool:
        return any(self.sentences(section))

    def sentences(self, section: str) -> Iterator[Sentence]:
        """Each sentence that holds a phrase of `section`."""
        for language in self.languages:
            for match in matches(language, section, self.plain):
                before = self.plain[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
                yield Sentence(language, before, self.plain[match.start() : match.start() + 400].partition("\n")[0])


def matches(language: str, section: str, text: str) -> Iterator[re.Match[str]]:
    """Where a section's phrases stand. Compiling them is most of a first reading's cost, so each waits its turn."""
    table = load(language)
    cue = table.get("cues", {}).get(section)
    if cue is None or compile_phrase(language, cue).search(text):
        for phrase, _example in table["phrases"][section]:
            yield from compile_phrase(language, phrase).finditer(text)


@cache
def compile_phrase(language: str, phrase: str) -> re.Pattern[str]:
    words = load(language)["words"]
    for name in reversed(words):  # A word may use the words above it.
        phrase = phrase.replace(f"<{name}>", words[name])
    has_spaces = "letters" not in _languages().get(language, {})
    return re.compile(rf"(?<!\w)(?:{phrase})" if has_spaces else phrase, re.MULTILINE)


def _languages() -> dict[str, Any]:
    known: dict[str, Any] = load("languages")["known"]
    return known


@cache
def load(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((_PHRASES / f"{name}.toml").read_text(encoding="utf-8"))
