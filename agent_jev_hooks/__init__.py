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
    from agent_jev_hooks._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Load the API on first use: the client imports this package on every event, and cannot pay for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import agent_jev_hooks._api as api

        return getattr(api, name)
