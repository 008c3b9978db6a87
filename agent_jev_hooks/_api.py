"""Where each public name comes from."""

# ruff: noqa: F401
from agent_jev_hooks.events import Event, PromptEvent, SessionStartEvent, StopEvent, ToolEvent
from agent_jev_hooks.facts import Diagnosis, Entry, Failure, Step
from agent_jev_hooks.hookspecs import gate, hookimpl
from agent_jev_hooks.judge import Choice, Judge, JudgeError, Noul, Score
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.rules import NEXT_STEPS
from agent_jev_hooks.signals.shell import Command
from agent_jev_hooks.signals.shell import parse as parse_shell
from agent_jev_hooks.state.counts.fixes import find_fix
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.state.memory import Memory
from agent_jev_hooks.verdicts import Advise, Ask, Block, Verdict
