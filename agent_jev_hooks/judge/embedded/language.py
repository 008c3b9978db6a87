"""Which wording rules fit a question, and which models can read a text."""

import re

SLOT = "\0"
"""Where a candidate answer goes in a statement made from a question."""

_HAN = re.compile(r"[\u3400-\u9fff]")
_OTHER_SCRIPT = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1eff]")


def is_chinese(text: str) -> bool:
    """Whether over a tenth of the characters are Han."""
    return len(_HAN.findall(text)) * 10 > len(text)


def needs_multilingual(text: str) -> bool:
    """Whether over a tenth of the characters are letters of a script other than Latin."""
    return len(_OTHER_SCRIPT.findall(text)) * 10 > len(text)
