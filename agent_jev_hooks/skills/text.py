"""The words of a request or a description, in English and Chinese."""

import re
import unicodedata

from agent_jev_hooks.skills.definition import Skill

_HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+")
_EXCLUSION = re.compile(
    r"(?:\b(?:(?:do not|don['’]t|never) (?:use|trigger|invoke)|not (?:for|suitable|intended|meant))\b"
    r"|不适用|不适合|不用于|不要用|勿用)(?:[^.;\n。；]|\.(?=\w))*",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"\b(?:not|never|only|cannot|instead|unless|except|skip)\b|n['’]t\b|不支持|不能|不会|仅|只", re.I)


def has_boundary(description: str) -> bool:
    """Whether it says where the skill's job ends."""
    return bool(_EXCLUSION.search(description) or _LIMIT.search(description))


def passage(skill: Skill) -> str:
    """What is searched. "Not for forecasts" is left out, or it would draw every request for a forecast."""
    return f"{skill.name.replace('-', ' ')}: {_EXCLUSION.sub('', skill.description)}"


def words(text: str) -> list[str]:
    """Chinese has no spaces, and most of its words are two characters long, so each pair counts as one."""
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).lower()):
        is_han = "\u3400" <= word[0] <= "\u9fff"
        found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))] if is_han else [word]
    return found
