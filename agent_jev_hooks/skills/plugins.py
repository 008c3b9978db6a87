"""Python skills, offered through an entry-point group of their own so that no hook ever loads them."""

from collections.abc import Callable, Iterable

import pluggy

from agent_jev_hooks.skills.definition import Skill

GROUP = "agent_jev_skills"

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


class Hooks:
    @hookspec
    def agent_jev_skills(self) -> Iterable[Skill]:  # type: ignore[empty-body]
        """Return or yield the skills that this plugin offers."""


def plugin_skills(complain: Callable[[str], None]) -> list[Skill]:
    """A plugin that fails costs only its own skills."""
    from importlib.metadata import entry_points

    skills: list[Skill] = []
    for entry in entry_points(group=GROUP):
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(Hooks)
        try:
            manager.register(entry.load(), entry.name)
            manager.check_pending()
            offered = [skill for found in manager.hook.agent_jev_skills() for skill in found]
            if not all(isinstance(skill, Skill) for skill in offered):
                raise TypeError("it must offer Skill objects, such as functions under @skill()")
            skills += offered
        except Exception as error:
            complain(f"the skill plugin {entry.name} failed: {error!r}")
    return skills
