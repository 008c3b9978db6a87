"""A gate as the runner knows it, and how one is found in a module."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, get_args

import pluggy

from agent_jev_hooks.errors import unknown
from agent_jev_hooks.hookspecs import ARGUMENTS, GROUP, HOOKS, Mode, Options

_MARKS = pluggy.PluginManager(GROUP)


class Gate(NamedTuple):
    """One implementation of one hook. Those that share a name share their config and their memory."""

    name: str
    hook: str
    source: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    options: Options
    settings: object = None
    instant: bool = False
    """It is our own code and cannot wait on anything, so it needs no thread."""
    wrapper: Literal["", "wrapper", "hookwrapper"] = ""
    rank: int = 0
    """-1 for pluggy's `tryfirst`, 1 for `trylast`."""


def gates_in(plugin: object, name: str, source: str, problems: list[str]) -> Iterator[Gate]:
    """The gates in a module or an object, as they stand in the source. Mistakes are added to `problems`."""
    for attribute in dict.fromkeys([*getattr(plugin, "__dict__", ()), *dir(plugin)]):
        marks = _MARKS.parse_hookimpl_opts(plugin, attribute)
        if marks is None and attribute not in HOOKS:
            continue
        function = getattr(plugin, attribute)
        hook = (marks and marks.get("specname")) or attribute
        if marks and marks.get("optionalhook") and hook not in HOOKS:
            continue
        try:
            if marks is None:
                raise ValueError("it is never called: put `@gate` above it")
            options: Options = getattr(function, GROUP, Options())
            yield Gate(
                options.name or name,
                hook,
                source,
                function,
                _arguments(function, hook, options),
                options,
                wrapper="wrapper" if marks.get("wrapper") else "hookwrapper" if marks.get("hookwrapper") else "",
                rank=bool(marks.get("trylast")) - bool(marks.get("tryfirst")),
            )
        except ValueError as error:
            code = getattr(function, "__code__", None)
            place = f"{code.co_filename}:{code.co_firstlineno}" if code else source
            problems.append(f"{place}: {attribute}(): {error}")


def _arguments(function: Callable[..., Any], hook: str, options: Options) -> tuple[str, ...]:
    if hook not in HOOKS:
        raise ValueError(unknown("hook", hook, HOOKS))
    if options.mode not in get_args(Mode):
        raise ValueError(unknown("mode", str(options.mode), get_args(Mode)))
    if inspect.iscoroutinefunction(function):
        raise ValueError("a gate cannot be `async`; call `asyncio.run` inside a plain function")
    if options.tools and "tool" not in hook:
        raise ValueError(f"`tools` filters tool calls, and {hook} is not about one")
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        needed = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
        if needed and name not in ARGUMENTS:
            raise ValueError(unknown("argument", name, ARGUMENTS))
    if "settings" in parameters and options.settings is None:
        raise ValueError("it takes `settings`, so give their dataclass: `@gate(settings=...)`")
    return tuple(name for name in parameters if name in ARGUMENTS)
