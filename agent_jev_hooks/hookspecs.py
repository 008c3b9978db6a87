"""The six hooks, and the two ways to mark a function as implementing one.

Besides `event`, an implementation may name any of `ledger`, `memory`, `settings` and `judge` as an argument.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar, overload

import pluggy

from agent_jev_hooks.events import PromptEvent, SessionStartEvent, StopEvent, ToolEvent
from agent_jev_hooks.verdicts import Verdict

GROUP = "agent_jev_hooks"
HOOKS = ("on_session_start", "on_prompt", "before_tool", "after_tool", "on_tool_failure", "on_stop")
ARGUMENTS = ("event", "ledger", "memory", "settings", "judge")
DEFAULT_BUDGET = 3.0

Mode = Literal["on", "shadow", "off"]
Function = TypeVar("Function", bound=Callable[..., Any])

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def on_session_start(event: SessionStartEvent) -> Verdict | None:
    """A session began, was resumed, or had its context compacted. Any verdict is advice."""


@hookspec
def on_prompt(event: PromptEvent) -> Verdict | None:
    """The user typed a prompt. `Advise` adds to it; `Block` refuses it."""


@hookspec
def before_tool(event: ToolEvent) -> Verdict | None:
    """The agent is about to call a tool. `Ask` has the user confirm; `Block` refuses the call."""


@hookspec
def after_tool(event: ToolEvent) -> Verdict | None:
    """A call succeeded, or went to the background. Any verdict is advice."""


@hookspec
def on_tool_failure(event: ToolEvent) -> Verdict | None:
    """A call failed. Any verdict is advice."""


@hookspec
def on_stop(event: StopEvent) -> Verdict | None:
    """The agent is ending its turn. `Block` sends it back; `Advise` is shown to the user alone."""


class Options(NamedTuple):
    name: str | None = None
    tools: frozenset[str] = frozenset()
    order: int = 0
    budget: float = DEFAULT_BUDGET
    guard: bool = False
    settings: type | None = None
    mode: Mode = "on"


@overload
def gate(function: Function, /) -> Function: ...
@overload
def gate(
    *,
    name: str | None = None,
    on: str | None = None,
    tools: str | Iterable[str] = (),
    order: int = 0,
    budget: float = DEFAULT_BUDGET,
    guard: bool = False,
    settings: type | None = None,
    mode: Mode = "on",
) -> Callable[[Function], Function]: ...
def gate(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    on: str | None = None,
    tools: str | Iterable[str] = (),
    order: int = 0,
    budget: float = DEFAULT_BUDGET,
    guard: bool = False,
    settings: type | None = None,
    mode: Mode = "on",
) -> Any:
    """Mark a function as a gate.

    :param name: its tag, and its table in config. By default the file's or the entry point's name.
    :param on: the hook, if the function is not named after it.
    :param tools: call it only for these, by our name (`shell`) or the host's (`Bash`, `mcp__github__*`).
    :param order: lower runs earlier, and its advice comes first.
    :param budget: the seconds it may take, within the six that all gates share.
    :param guard: turn its own fault or timeout into `Ask`, where any other gate's is silent.
    :param settings: a dataclass, filled from `[gates.NAME]` in config and passed as `settings`.
    :param mode: what it is until config says otherwise.
    """
    options = Options(name, tool_patterns(tools), int(order), float(budget), guard, settings, mode)

    def mark(function: Function) -> Function:
        function.__dict__[GROUP] = options
        return hookimpl(specname=on)(function)

    return mark(function) if function else mark


def tool_patterns(tools: str | Iterable[str]) -> frozenset[str]:
    return frozenset(tool.strip().lower() for tool in (tools.split("|") if isinstance(tools, str) else tools))
