"""Define, find, chain and evaluate skills. Ranking and schema libraries load when they are first needed."""

from agent_jev_hooks.skills.agents import Agent
from agent_jev_hooks.skills.definition import Example, Result, Skill, SkillError, skill
from agent_jev_hooks.skills.discovery import discover
from agent_jev_hooks.skills.hints import fitting_skill
from agent_jev_hooks.skills.planners import ChatPlanner, JudgePlanner
from agent_jev_hooks.skills.plans import Call, Plan, Planner, Progress, Run, Step
from agent_jev_hooks.skills.plugins import hookimpl
from agent_jev_hooks.skills.registry import Match, Registry
from agent_jev_hooks.skills.running import run

__all__ = [
    "Agent",
    "Call",
    "ChatPlanner",
    "Example",
    "JudgePlanner",
    "Match",
    "Plan",
    "Planner",
    "Progress",
    "Registry",
    "Result",
    "Run",
    "Skill",
    "SkillError",
    "Step",
    "discover",
    "fitting_skill",
    "hookimpl",
    "run",
    "skill",
]
