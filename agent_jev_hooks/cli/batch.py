"""`agent-jev batch`"""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from agent_jev_hooks.cli import _judge as shared
from agent_jev_hooks.display import plain
from agent_jev_hooks.errors import UserError

if TYPE_CHECKING:
    from agent_jev_hooks.judge import Answer
    from agent_jev_hooks.judge.journal import Result

MAX_REMARKS = 10
RESUME = "Run the same command again to go on; answers so far are kept."


@click.command()
@click.argument("items_file", metavar="ITEMS", type=shared.INPUT)
@click.option("--questions", "-q", "questions_file", required=True, type=shared.INPUT, help="JSON: {id: question}.")
@click.option("--id", "id_field", metavar="FIELD", help='Names each item. By default "id", else its number.')
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.6,
    show_default=True,
    metavar="P",
    help="Mark less probable conclusions with a question mark.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, with probabilities.")
@shared.judge_option
@shared.model_option
@shared.timeout_option
@shared.jobs_option
@shared.fresh_option
@shared.format_option
@shared.encoding_option
def command(items_file: str, questions_file: str, threshold: float, as_json: bool, **options: Any) -> None:
    """Ask the same questions of many items.

    ITEMS is JSON, JSON Lines, CSV or text with an item a line, or - for stdin. Only ids and conclusions are printed,
    separated by tabs. A failed item costs only itself, and makes the exit code 1. Running the command again asks only
    what has no answer yet.
    """
    from agent_jev_hooks.judge import JudgeError
    from agent_jev_hooks.judge.batch import run_batch
    from agent_jev_hooks.judge.items import read_items, read_questions

    questions = read_questions(questions_file)
    items = read_items(items_file, questions, options["id_field"], options["format"], options["encoding"])
    judge = shared.open_judge(options["where"], options["model"], options["timeout"], breaker=False)
    try:
        with shared.show_progress("Judging") as progress:
            results = run_batch(judge, items, jobs=options["jobs"], fresh=options["fresh"], progress=progress)
            counts = _print(results, list(questions), threshold, as_json)
    except KeyboardInterrupt:
        shared.say(f"Interrupted. {RESUME}")
        raise SystemExit(130) from None
    except JudgeError as error:
        raise UserError(f"{error}\n{RESUME}") from None
    if not counts["items"]:
        raise UserError(f"{items_file} holds no items")
    if counts["failed"]:
        raise UserError(f"{counts['failed']} of {counts['items']} items failed. Run it again to retry only those.")
    shared.say(f"{counts['items']}/{counts['items']} judged by {judge.backend.name}")


def _print(results: Iterable["Result"], names: list[str], threshold: float, as_json: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for result in results:
        if as_json:
            shared.write_json(_as_json(result))
        else:
            if not counts["items"]:
                _write_row(["id", *names])
            answers = result.response.answers.values() if result.response else ()
            _write_row([str(result.id), *([_conclusion(a, threshold) for a in answers] or ["error"] * len(names))])
        counts["items"] += 1
        counts["failed"] += result.response is None
        for remark in result.response.notes if result.response else [result.error]:
            kind = "notes" if result.response else "errors"
            counts[kind] += 1
            if counts[kind] <= MAX_REMARKS:
                shared.say(f"Item {result.id}: {remark}")
            elif counts[kind] == MAX_REMARKS + 1:
                shared.say(f"More {kind} are left out here; --json has them all.")
    return counts


def _as_json(result: "Result") -> dict[str, Any]:
    if result.response is None:
        return {"id": result.id, "error": result.error}
    answers = result.response.answers
    line = {
        "id": result.id,
        "answers": {name: answer.value for name, answer in answers.items()},
        "probabilities": {name: round(answer.probability, 3) for name, answer in answers.items()},
    }
    return line | {"notes": result.response.notes} if result.response.notes else line


def _conclusion(answer: "Answer", threshold: float) -> str:
    from agent_jev_hooks.judge.answers import spell

    return spell(answer.value) + ("?" if answer.probability < threshold else "")


def _write_row(cells: list[str]) -> None:
    """A spreadsheet must not take an id for a formula."""
    cells = [f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@", '"')) else cell for cell in map(plain, cells)]
    shared.write_line("\t".join(cells))
