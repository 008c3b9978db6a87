"""Evaluations as tables for the terminal."""

from collections.abc import Callable, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Column, Table

from agent_jev_hooks.cli._judge import printable
from agent_jev_hooks.judge.evaluation import ActionScore, Evaluation

SUMMARY: dict[str, Callable[[Evaluation], str]] = {
    "Model": lambda result: printable(", ".join(result.models)),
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
ACTION_COLUMNS = ("Labelled", "Threshold", "Coverage", "False\ntriggers")


def print_evaluations(evaluations: Sequence[Evaluation], max_error: float) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    summary = _table("", *(printable(result.judge) for result in evaluations))
    for title, cell in SUMMARY.items():
        summary.add_row(title, *map(cell, evaluations))
    console.print(summary)
    for result in evaluations:
        for question, actions in groupby(result.actions, key=lambda action: action.question):
            table = _table(
                "Action", *ACTION_COLUMNS, f"For {max_error * 100:g}% error: threshold\n(coverage, error bound)"
            )
            for action in actions:
                table.add_row(*_action_row(action))
            console.print(printable(f"{question} ({result.judge})"), style="bold")
            console.print(table)


def _table(first: str, *others: str) -> Table:
    columns = (Column(title, justify="right", overflow="fold") for title in others)
    return Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _action_row(action: ActionScore) -> list[str]:
    best = action.suggestion
    return [
        printable(action.action),
        str(action.labelled),
        f"{action.threshold:g}",
        _number(action.coverage, ".0%"),
        f"{action.false_triggers}/{action.triggers}",
        f"{best.threshold:.2f} ({best.coverage:.0%}, <{best.error_bound:.0%})" if best else "none",
    ]


def _number(value: float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)
