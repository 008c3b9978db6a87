"""Evaluations as tables for the terminal."""

from collections.abc import Callable, Sequence
from itertools import groupby

import click
from rich.markup import escape

from agent_jev_hooks.display import plain, print_table
from agent_jev_hooks.judge.evaluation import ActionScore, Evaluation

SUMMARY: dict[str, Callable[[Evaluation], str]] = {
    "Model": lambda result: ", ".join(result.models),
    "Labels": lambda result: str(result.labels),
    "Unanswered": lambda result: str(result.unanswered),
    "Accuracy": lambda result: _number(result.accuracy, ".1%"),
    "Review rate": lambda result: _number(result.review_rate, ".1%"),
    "Calibration error": lambda result: _number(result.calibration_error, ".3f"),
    "Median ms": lambda result: _number(result.median_ms, ".0f"),
    "95th percentile ms": lambda result: _number(result.p95_ms, ".0f"),
    "Input tokens": lambda result: _number(result.input_tokens, ","),
    "Cost": lambda result: _number(result.cost, ".4f"),
}


def print_evaluations(evaluations: Sequence[Evaluation], max_error: float) -> None:
    judges = [escape(plain(result.judge)) for result in evaluations]
    print_table(["", *judges], ([title, *map(cell, evaluations)] for title, cell in SUMMARY.items()))
    suggested = f"Threshold for {max_error * 100:g}% error"
    for result in evaluations:
        for question, actions in groupby(result.actions, key=lambda action: action.question):
            click.secho("\n" + plain(f"{question} ({result.judge})"), bold=True)
            print_table(
                ["Action", "Labelled", "Threshold", "Coverage", "False triggers", suggested], map(_action_row, actions)
            )


def _action_row(action: ActionScore) -> list[str]:
    best = action.suggestion
    return [
        action.action,
        str(action.labelled),
        f"{action.threshold:g}",
        _number(action.coverage, ".0%"),
        f"{action.false_triggers}/{action.triggers}",
        f"{best.threshold:.2f} (covers {best.coverage:.0%}; error bound {best.error_bound:.0%})" if best else "none",
    ]


def _number(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)
