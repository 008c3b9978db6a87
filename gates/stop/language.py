"""Find the phrases of `phrases/*.toml` in a message or a prompt."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

HEAD, TAIL = 6_000, 4_000
"""How many characters are read at each end of a text."""
_PHRASES = Path(__file__).parent / "phrases"
_FENCE = re.compile(r"(?ms)^[ \t]{0,8}```.*?(?:```|\Z)")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])[ \t]+|(?<=[。！？]))(?=\S)")
_LINE_START = re.compile(r"(?m)^(?:[^\w\n\[]{1,12}|\d{1,2}[.)] |\[x\]){1,3}")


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
        words = set(self.plain.replace(".", " ").replace(",", " ").split())
        found = ["en"]
        for name, row in _languages().items():
            if "words" in row:
                is_in = len(words.intersection(row["words"])) >= (1 if len(words) < 12 else 2)
            else:
                is_in = not self.plain.isascii() and bool(re.search(row["letters"], self.plain))
            if is_in and row.get("yields_to") not in found:
                found.append(name)
        return found

    def has(self, section: str) -> bool:
        return any(pattern(language, section).search(self.plain) for language in self.languages)

    def sentences(self, section: str) -> Iterator[tuple[str, str]]:
        """Each sentence that holds a phrase of `section`, split where the phrase starts."""
        for language in self.languages:
            for match in pattern(language, section).finditer(self.plain):
                start = self.plain.rfind("\n", 0, match.start()) + 1
                yield self.plain[start : match.start()][-200:], self.plain[match.start() :][:400].partition("\n")[0]

    def names(self, word: str) -> bool:
        """Whether it holds an entry of `[words]`."""
        return any(compile_phrase(language, f"<{word}>").search(self.plain) for language in self.languages)

    def part(self, plain: str) -> "Text":
        """A piece of this text, read in the same languages."""
        piece = Text("")
        piece.plain, piece.languages = plain, self.languages
        return piece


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
    return load("languages")


@cache
def load(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((_PHRASES / f"{name}.toml").read_text(encoding="utf-8"))
