import re
import tomllib
from re import _parser as parser

import pytest
from triage.calls import failed

from agent_jev_hooks.signals.diagnosis import MAX_ADVICE, Rule, diagnose
from agent_jev_hooks.signals.findings import built_in_findings
from agent_jev_hooks.signals.rulebook import TABLES, rules_cued_by

RULES = [
    pytest.param(Rule.from_table(entry), id=f"{table.stem}-{number}")
    for table in sorted(TABLES.glob("*.toml"))
    for number, entry in enumerate(tomllib.loads(table.read_text(encoding="utf-8"))["triage"], 1)
]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_decides_its_examples(rule):
    assert rule.example
    for example in rule.example:
        command, code, tool = (*rule.program, "./job")[0], (*rule.exit_code, None)[0], (*rule.tool, "shell")[0]
        event = failed(example, command, code, tool=tool)
        assert [finding.rule for finding in built_in_findings(event)][:1] == [rule], example
        diagnosis = diagnose(event)
        assert diagnosis.kind == rule.kind
        assert len(diagnosis.advice) <= MAX_ADVICE


@pytest.mark.parametrize("rule", RULES)
def test_the_index_finds_each_rule_by_each_cue(rule):
    for cue in rule.cue or [""]:
        assert (cue, rule) in rules_cued_by(f"so {cue} then")
        assert (cue, rule) in rules_cued_by(f"so {cue} then" + " so" * 200)


def repeats_nest(tree, inside=False):
    """Whether a repeat that can backtrack stands within another, as in `(a+)+`, which takes exponential time."""
    if not isinstance(tree, list | tuple | parser.SubPattern) or not len(tree):
        return False
    if tree[0] is parser.MAX_REPEAT or tree[0] is parser.MIN_REPEAT:
        least, most, body = tree[1]
        varies = most > max(least, 1)
        return (inside and varies and most == parser.MAXREPEAT) or repeats_nest(body, inside or varies)
    return any(repeats_nest(branch, inside) for branch in tree)


def test_the_check_for_nested_repeats_finds_them():
    assert [repeats_nest(parser.parse(each)) for each in ("x|(a+ ?)+$", "(a++ ?)+$", "(a+)?b*")] == [True, False, False]


@pytest.mark.parametrize("rule", RULES)
def test_no_pattern_can_blow_up_on_one_line(rule):
    """Patterns read a bounded excerpt, so this is all that stands between a rule and linear time."""
    assert not repeats_nest(parser.parse(rule.match))


@pytest.mark.parametrize("rule", RULES)
def test_no_advice_points_round_a_refusal(rule):
    assert not re.search(r"sudo|chmod|--force|--no-verify|--insecure|break-system", rule.advice)
