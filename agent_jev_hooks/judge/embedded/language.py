"""Which of the models can read a text."""

import re

_HAN = re.compile(r"[\u3400-\u9fff]")


def is_chinese(text: str) -> bool:
    """Whether over a tenth of the characters are Han."""
    return len(_HAN.findall(text)) * 10 > len(text)
