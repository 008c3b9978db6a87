"""Hook gates for coding agents. Everything a gate needs is importable from here."""

__version__ = "0.1.0"

__all__ = [
    "NEXT_STEPS",
    "Advise",
    "Ask",
    "Block",
    "Choice",
    "Command",
    "Diagnosis",
    "Entry",
    "Event",
    "Failure",
    "Judge",
    "JudgeError",
    "Ledger",
    "Memory",
    "Noul",
    "PromptEvent",
    "Score",
    "SessionStartEvent",
    "Step",
    "StopEvent",
    "ToolEvent",
    "Verdict",
    "find_fix",
    "gate",
    "hookimpl",
    "parse_shell",
    "redact",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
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
else:
    _HOMES = {
        "events": "Event PromptEvent SessionStartEvent StopEvent ToolEvent",
        "facts": "Diagnosis Entry Failure Step",
        "hookspecs": "gate hookimpl",
        "judge": "Choice Judge JudgeError Noul Score",
        "signals.redaction": "redact",
        "signals.rules": "NEXT_STEPS",
        "signals.shell": "Command",
        "state.counts.fixes": "find_fix",
        "state.ledger": "Ledger",
        "state.memory": "Memory",
        "verdicts": "Advise Ask Block Verdict",
    }

    def __getattr__(name: str) -> object:
        """Load each name on first use: the client imports this package on every event, and cannot pay for them."""
        if name == "parse_shell":
            from agent_jev_hooks.signals.shell import parse

            return parse
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(__import__(f"{__name__}.{home}", fromlist=[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
