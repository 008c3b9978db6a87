"""Read one TOML file into the config."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_jev_hooks.config.model import Config, GateTable
from agent_jev_hooks.config.rules import RuleTable, rule_gate
from agent_jev_hooks.config.validation import spelled, validated
from agent_jev_hooks.hookspecs import Mode
from agent_jev_hooks.signals.rules import Rule


@dataclass
class _Judge:
    url: str | None = None
    model: str | None = None
    hooks: bool | None = None


@dataclass
class _Mode:
    mode: Mode | None = None


@dataclass
class _Checks:
    checks: list[str] = field(default_factory=list)


def read_tables(config: Config, path: Path, content: bytes) -> None:
    document: dict[str, Any] = {}
    with _noting_mistakes(config, str(path)):
        try:
            document = tomllib.loads(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise ValueError("is not UTF-8; save it with that encoding") from None
    for key, value in document.items():
        with _noting_mistakes(config, str(path)):
            _READERS[spelled("key", key, _READERS)](config, path, value)


@contextmanager
def _noting_mistakes(config: Config, place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        config.problems.append(f"{place}: {error}")


def _read_checks(config: Config, path: Path, value: Any) -> None:
    config.checks += validated({"checks": value}, _Checks).checks


def _read_judge(config: Config, path: Path, value: Any) -> None:
    with _noting_mistakes(config, f"{path}: [judge]"):
        given = {key: value for key, value in vars(validated(value, _Judge)).items() if value is not None}
        config.judge = config.judge._replace(**given)


def _read_gates(config: Config, path: Path, value: Any) -> None:
    if not isinstance(value, dict):
        raise ValueError("write each gate's table as [gates.NAME]")
    for name, table in value.items():
        place = f"{path}: [gates.{name}]"
        with _noting_mistakes(config, place):
            settings = dict(table) if isinstance(table, dict) else {"mode": table}
            mode = validated({key: settings.pop(key) for key in list(settings) if key.lower() == "mode"}, _Mode).mode
            earlier = config.tables.get(name, GateTable())
            config.tables[name] = GateTable(place, mode or earlier.mode, earlier.settings | settings)


def _read_rules(config: Config, path: Path, value: Any) -> None:
    names = set()
    for place, table in _array(path, "rule", value):
        with _noting_mistakes(config, place):
            rule = validated(table, RuleTable)
            if rule.name in names:
                raise ValueError(f"an earlier rule in this file is named `{rule.name}` too")
            names.add(rule.name)
            config.rules[rule.name] = rule_gate(rule, str(path))
            config.checks += [rule.require] if rule.require else []


def _read_triage(config: Config, path: Path, value: Any) -> None:
    rules = []
    for place, table in _array(path, "triage", value):
        with _noting_mistakes(config, place):
            rules.append(Rule.from_table(table))
    config.triage[:0] = rules  # The first to match wins, and a later file overrides.


def _array(path: Path, key: str, value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if not (isinstance(value, list) and all(isinstance(table, dict) for table in value)):
        raise ValueError(f"write each {key} under [[{key}]], with double brackets")
    for number, table in enumerate(value, 1):
        name = f" ({table['name']})" if "name" in table else ""
        yield f"{path}: [[{key}]] number {number}{name}", table


_READERS: dict[str, Callable[[Config, Path, Any], None]] = {
    "checks": _read_checks,
    "gates": _read_gates,
    "judge": _read_judge,
    "rule": _read_rules,
    "triage": _read_triage,
}
