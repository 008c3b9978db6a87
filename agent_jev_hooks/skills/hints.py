"""The one skill that a prompt clearly calls for, if there is one.

It goes by words alone: a model would cost each worker hundreds of megabytes, and its first prompts seconds.
"""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from agent_jev_hooks.skills.definition import Skill, SkillError
from agent_jev_hooks.skills.discovery import default_roots
from agent_jev_hooks.skills.folders import read_skills
from agent_jev_hooks.skills.lint import is_valid_name
from agent_jev_hooks.skills.text import passage

if TYPE_CHECKING:
    from agent_jev_hooks.skills.lexicon import Lexicon

LEAST_WORDS = 3
LEAST_SHARE = 0.5
"""How many of the prompt's words the skill must have, and what share of them. A long prompt meets a few by chance."""
LEAD = 1.5
"""Over the runner-up's score."""


def fitting_skill(prompt: str, project: Path, host: str) -> str | None:
    """The name of a skill that `host` loads. None if the prompt is a slash command, or names the skill itself."""
    # Not every host looks deeper than this.
    roots = default_roots(project, host)
    documents = (path for root in roots for path in sorted(root.glob("*/SKILL.md")) if path.is_file())
    stamped = tuple((path, path.stat().st_mtime_ns) for path in documents)
    if not stamped or prompt.startswith("/"):
        return None
    name = _clear_best(prompt, *_library(stamped))
    return None if name is None or re.search(rf"[/$]{name}\b|\b{name} skill", prompt, re.IGNORECASE) else name


def _clear_best(prompt: str, names: list[str], lexicon: "Lexicon") -> str | None:
    from agent_jev_hooks.skills.lexicon import terms

    if not names:
        return None
    scores = lexicon.scores(prompt)
    best, asked = int(scores.argmax()), set(terms(prompt))
    enough = len(asked.intersection(lexicon.terms[best])) >= max(LEAST_WORDS, LEAST_SHARE * len(asked))
    return names[best] if enough and (scores * LEAD > scores[best]).sum() == 1 else None


@lru_cache(maxsize=2)
def _library(stamped: tuple[tuple[Path, int], ...]) -> tuple[list[str], "Lexicon"]:
    """Kept between prompts, until a skill changes. A host knows nothing of variants or dependencies."""
    from agent_jev_hooks.skills.lexicon import Lexicon

    skills: dict[str, Skill] = {}
    for path, _ in stamped:
        with suppress(SkillError):
            skill = read_skills(path.parent)[0]
            # The name is shown to the model as our word, so it must be no more than a name.
            if is_valid_name(skill.name) and not skill.manual:
                skills.setdefault(skill.name, skill)
    return list(skills), Lexicon([passage(skill) for skill in skills.values()])
