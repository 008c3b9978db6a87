"""Play a session against gates, in any host's format. Installed as a pytest plugin, this gives the `agent` fixture."""

from typing import TYPE_CHECKING

__all__ = ["Agent", "GateError", "Reply"]

if TYPE_CHECKING:
    from agent_jev_hooks.testing.agent import Agent, GateError, Reply
else:

    def __getattr__(name: str) -> object:
        """Load on first use, since pytest imports this package for every run in the environment."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import agent_jev_hooks.testing.agent as module

        return getattr(module, name)
