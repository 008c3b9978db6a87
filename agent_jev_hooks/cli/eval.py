"""`agent-jev eval`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from agent_jev_hooks.cli import _judge as shared
from agent_jev_hooks.errors import UserError

if TYPE_CHECKING:
    from agent_jev_hooks.judge.evaluation import Evaluation, Policy
    from agent_jev_hooks.judge.labelled import Case

PROBABILITY = click.FloatRange(0, 1)


def _thresholds(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    pairs = (value.rpartition("=") for value in values)
    return {action: PROBABILITY(number, option, context) for action, _, number in pairs}


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=shared.INPUT)
@click.option("--questions", "-q", "questions_file", type=shared.INPUT, help="JSON: {id: question}, for all items.")
@click.option("--judge", "judges", metavar="WHERE", multiple=True, help=f"{shared.WHERE} Repeat it to compare judges.")
@click.option(
    "--threshold",
    "thresholds",
    metavar="[ACTION=]P",
    multiple=True,
    callback=_thresholds,
    help="Less probable answers go to review. Repeat it for single actions.  [default: 0.8]",
)
@click.option(
    "--max-error",
    type=PROBABILITY,
    default=0.05,
    show_default=True,
    metavar="RATE",
    help="Suggest thresholds at which at most this share of triggers is false.",
)
@click.option("--price", type=click.FloatRange(0), metavar="AMOUNT", help="Of a million input tokens, for the cost.")
@click.option("--json", "as_json", is_flag=True, help="Print a list, with one evaluation for each judge.")
@shared.model_option
@shared.timeout_option
@shared.jobs_option
@shared.fresh_option
@shared.format_option
@shared.encoding_option
def command(
    files: tuple[str, ...], judges: tuple[str, ...], thresholds: dict[str, float], as_json: bool, **options: Any
) -> None:
    """Measure judges on labelled files.

    Each line of FILE is {"state", "question", "label"}. With --questions, FILE holds items as for `batch`, and each
    has its labels in fields named after the questions. Answers are kept, so trying other thresholds costs nothing.
    """
    from agent_jev_hooks.cli._evaluation import print_evaluations
    from agent_jev_hooks.judge.evaluation import Policy, unknown_actions
    from agent_jev_hooks.judge.items import read_questions
    from agent_jev_hooks.judge.labelled import read_cases

    questions = read_questions(options["questions_file"]) if options["questions_file"] else None
    cases = [
        case
        for file in files
        for case in read_cases(file, questions, options["format"], options["encoding"])
        if case.labels
    ]
    if not cases:
        raise UserError(f"{', '.join(files)} holds no labelled items")
    policy = Policy(thresholds.pop("", Policy.threshold), thresholds, options["max_error"], options["price"])
    if unknown := unknown_actions(policy, cases):
        raise click.BadParameter(f"no question has the answer {min(unknown)!r}", param_hint="--threshold")
    evaluations = [_measure(where, cases, policy, options) for where in judges or [None]]
    if as_json:
        shared.write_json([asdict(evaluation) for evaluation in evaluations])
    else:
        print_evaluations(evaluations, policy.max_error)
    if any(evaluation.unanswered for evaluation in evaluations):
        raise UserError("some requests failed, and count as wrong. Run it again to retry only those.")


def _measure(where: str | None, cases: list["Case"], policy: "Policy", options: dict[str, Any]) -> "Evaluation":
    from agent_jev_hooks.judge.batch import run_batch
    from agent_jev_hooks.judge.evaluation import evaluate

    judge = shared.open_judge(where, options["model"], options["timeout"], breaker=False)
    items = (case.item for case in cases)
    with shared.show_progress(judge.backend.name) as progress:
        results = list(run_batch(judge, items, jobs=options["jobs"], fresh=options["fresh"], progress=progress))
    if failed := next((result for result in results if result.error), None):
        shared.say(f"Item {failed.id}: {failed.error}")
    return evaluate(judge.backend.name, cases, results, policy)
