"""Gates written as `[[rule]]` tables, with no Python."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from agent_jev_hooks.events import Event, PromptEvent, StopEvent, ToolEvent
from agent_jev_hooks.gates import Gate
from agent_jev_hooks.hookspecs import Mode, Options, tool_patterns
from agent_jev_hooks.signals import patterns
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.shell import parse
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.verdicts import Advise, Ask, Block, Verdict

Hook = Literal["on_session_start", "on_prompt", "before_tool", "after_tool", "on_tool_failure", "on_stop"]
Condition = Callable[[Any], object]
JUDGED = 4000  # Characters of each text that a `question` sends.
_TOOL_HOOKS = ("before_tool", "after_tool", "on_tool_failure")
_NEEDS = {
    "tool": _TOOL_HOOKS,
    "command": _TOOL_HOOKS,
    "path": _TOOL_HOOKS,
    "output": ("after_tool", "on_tool_failure"),
    "text": ("on_prompt", "on_stop"),
    "changed": ("on_stop",),
    "require": ("on_stop",),
    "question": (*_TOOL_HOOKS, "on_prompt", "on_stop"),
    "ask": ("before_tool",),
    "block": ("before_tool", "on_prompt", "on_stop"),
}


@dataclass
class RuleTable:
    name: str
    on: Hook | None = None
    tool: str | list[str] = ""
    command: str | list[str] = ""
    path: str | list[str] = ""
    output: str = ""
    text: str = ""
    changed: str | list[str] = ""
    require: str = ""
    question: str = ""
    threshold: float = 0.9
    advise: str = ""
    ask: str = ""
    block: str = ""
    mode: Mode = "on"
    order: int = 0


def rule_gate(rule: RuleTable, source: str) -> Gate:
    """Raises ValueError for a rule that could never do what it says."""
    hook = _hook(rule)
    verdict = _verdict(rule)
    conditions = _conditions(rule)

    def decide(event: Event, ledger: Ledger, judge: Any) -> Verdict | None:
        for condition in conditions:
            if not condition(event):
                return None
        if (rule.changed or rule.require) and not _unchecked_change(rule, ledger):
            return None
        if rule.question and not (judge and _judge_agrees(rule, event, judge)):
            return None
        return verdict

    options = Options(tools=tool_patterns(rule.tool or ()), order=rule.order, mode=rule.mode)
    return Gate(rule.name, hook, source, decide, ("event", "ledger", "judge"), options, instant=not rule.question)


def _hook(rule: RuleTable) -> str:
    likely = "on_stop" if rule.changed or rule.require else "on_tool_failure" if rule.output else "before_tool"
    hook = rule.on or likely
    for key, hooks in _NEEDS.items():
        if getattr(rule, key) and hook not in hooks:
            raise ValueError(f"`{key}` does not work on {hook}; set `on` to one of {', '.join(hooks)}")
    if hook == "before_tool" and not (rule.tool or rule.command or rule.path or rule.question):
        raise ValueError("this would match every call; give a `tool`, a `command` or a `path`, or set `on`")
    return hook


def _verdict(rule: RuleTable) -> Verdict:
    if not rule.name.strip():
        raise ValueError("`name` is the message's tag, so it cannot be empty")
    given = [kind(text) for kind, text in ((Advise, rule.advise), (Ask, rule.ask), (Block, rule.block)) if text]
    if rule.require and not given:
        return Block(f"This turn's changes need `{rule.require}` to pass. Run it, and fix what it reports.")
    if len(given) != 1:
        raise ValueError("give exactly one of `advise`, `ask` and `block`, with the message as its value")
    return given[0]


def _conditions(rule: RuleTable) -> list[Condition]:
    commands, paths = _several(rule.command), _several(rule.path)
    for pattern in commands:
        patterns.command_pattern(pattern)
    patterns.path_pattern(paths)
    patterns.path_pattern(_several(rule.changed))
    if not 0 < rule.threshold <= 1:
        raise ValueError("`threshold` is a probability, above 0 and at most 1")
    output, text = _regex("output", rule.output), _regex("text", rule.text)
    candidates: list[tuple[object, Condition]] = [
        (commands, lambda event: event.runs(*commands)),
        (paths, lambda event: event.touches(*paths)),
        (rule.output, lambda event: output.search(event.output)),
        (rule.text, lambda event: text.search(_words(event))),
    ]
    return [condition for given, condition in candidates if given]


def _unchecked_change(rule: RuleTable, ledger: Ledger) -> bool:
    """Whether a named path changed in this turn, with the required check not passing since."""
    globs = _several(rule.changed)
    passed = None
    for step in reversed(ledger.steps):
        if step.kind == "change":
            if not globs or patterns.path_matches(step.subject, globs):
                return not passed
        elif passed is None and rule.require and _is_run_of(step.subject, rule.require):
            passed = step.outcome in ("passed", "running")
    return False


def _is_run_of(ran: str, required: str) -> bool:
    wanted = parse(required)[-1].argv
    return any(command.argv[: len(wanted)] == wanted for command in parse(ran))


def _judge_agrees(rule: RuleTable, event: Event, judge: Any) -> bool:
    from agent_jev_hooks.judge import Noul

    state: dict[str, Any] = {"text": _end(_words(event))}
    if isinstance(event, ToolEvent):
        state = {"tool": event.tool, "command": redact(event.command[: 2 * JUDGED])[:JUDGED]}
        state |= {"output": _end(event.output), "paths": [str(path) for path in event.paths]}
    return bool(judge.ask(state, {"rule": Noul(rule.question)}).noul("rule").noul >= rule.threshold)


def _end(text: str) -> str:
    return redact(text[-2 * JUDGED :])[-JUDGED:]  # Cut first, and half a secret would no longer look like one.


def _words(event: Event) -> str:
    return event.text if isinstance(event, PromptEvent) else event.message if isinstance(event, StopEvent) else ""


def _several(value: str | list[str]) -> tuple[str, ...]:
    return tuple(filter(None, [value] if isinstance(value, str) else value))


def _regex(key: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise ValueError(f"`{key}` is not a regular expression ({error}): {pattern!r}") from None
