"""The one skill that a prompt clearly calls for, if there is one."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from agent_jev_hooks.skills.definition import Skill, SkillError
from agent_jev_hooks.skills.discovery import default_folders
from agent_jev_hooks.skills.folders import DOCUMENTS, read_skills
from agent_jev_hooks.skills.lint import is_valid_name
from agent_jev_hooks.skills.registry import Registry

PATIENCE = 1.0


def fitting_skill(prompt: str, project: Path, host: str) -> str | None:
    """Among those that `host` loads. It never downloads a model, and is silent if the prompt names the skill."""
    documents = (folder / name for folder in default_folders(project, host) for name in DOCUMENTS)
    registry = _registry(tuple((path.parent, path.stat().st_mtime_ns) for path in documents if path.is_file()))
    name = registry.index.sure_of(prompt)
    return None if name is None or re.search(rf"[/$]{name}\b|\b{name} skill", prompt, re.IGNORECASE) else name


@lru_cache(maxsize=2)
def _registry(stamped: tuple[tuple[Path, int], ...]) -> Registry:
    """Kept between prompts, until a skill changes. A host knows nothing of variants or dependencies."""
    skills: dict[str, Skill] = {}
    for folder, _ in stamped:
        with suppress(SkillError):
            skill = read_skills(folder)[0]
            # The name is shown to the model as our word, so it must be no more than a name.
            if is_valid_name(skill.name) and not skill.manual:
                skills.setdefault(skill.name, Skill(skill.name, skill.description))
    registry = Registry(skills.values())
    registry.index.download, registry.index.patience = False, PATIENCE
    return registry
