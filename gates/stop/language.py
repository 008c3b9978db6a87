"""Find the phrases of `phrases/*.toml` in a message or a prompt."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

HEAD, TAIL = 6_000, 4_000
"""How many characters are read at each end of a text."""
_PHRASES = Path(__file__).parent / "phrases"
_FENCE = re.compile(r"(?ms)^[ \t]{0,8}```.*?(?:```|\Z)")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])(?<![./ ]\.)[ \t]+|(?<=[。！？]))(?=\S)")
_LINE_START = re.compile(r"(?m)^(?:[^\w\n\[]{1,12}|\d{1,2}[.)] |\[x\]){1,3}")


class Sentence(NamedTuple):
    """A sentence, split where a phrase starts."""

    language: str
    before: str
    rest: str

    def has(self, section: str) -> bool:
        return bool(pattern(self.language, section).search(self.before + self.rest))

    def names(self, word: str) -> bool:
        """Whether it holds an entry of `[words]`."""
        return bool(compile_phrase(self.language, f"<{word}>").search(self.before + self.rest))


class Text:
    """A text as lower-case sentences, one to a line, without code blocks and Markdown marks."""

    def __init__(self, raw: str) -> None:
        if len(raw) > HEAD + TAIL:
            raw = f"{raw[:HEAD]}\n{raw[-TAIL:]}"
        text = _FENCE.sub("", raw).lower().replace("’", "'").replace("\r", "").replace("*", "").replace("`", "")
        self.plain = _SENTENCE_END.sub("\n", _LINE_START.sub("", text)).strip()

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
        return any(pattern(language, section).search(self.plain) for language in self.languages)

    def sentences(self, section: str) -> Iterator[Sentence]:
        """Each sentence that holds a phrase of `section`."""
        for language in self.languages:
            for match in pattern(language, section).finditer(self.plain):
                before = self.plain[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
                yield Sentence(language, before, self.plain[match.start() : match.start() + 400].partition("\n")[0])


@cache
def pattern(language: str, section: str) -> re.Pattern[str]:
    """All of a section's phrases in one language."""
    table = load(language)
    return compile_phrase(language, "|".join(phrase for phrase, _example in table["phrases"][section]))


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
