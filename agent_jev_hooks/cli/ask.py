"""`agent-jev ask`"""

import sys
from functools import cache
from typing import TYPE_CHECKING

import click

from agent_jev_hooks.cli import _judge as shared
from agent_jev_hooks.errors import UserError

if TYPE_CHECKING:
    from agent_jev_hooks.judge import Judge, Response
    from agent_jev_hooks.judge.records import Record


@click.command()
@click.argument("file", type=shared.INPUT)
@shared.judge_option
@shared.model_option
@shared.timeout_option
@shared.encoding_option
def command(file: str, where: str | None, model: str | None, timeout: float, encoding: str | None) -> None:
    """Put typed questions to the judge.

    FILE, or - for stdin, holds one request or one a line. Each response is printed on a line, in Jev's format.
    Among several, a failed one is printed as {"error": ...}, and the exit code is 1.

    \b
    {"state": {"comment": "It crashes when I save."},
     "questions": {"bug": {"type": "noul", "instructions": "Does `comment` report a fault?"}}}
    """
    from agent_jev_hooks.judge import InvalidRequest, JudgeError, Misconfigured, Request
    from agent_jev_hooks.judge.records import read_records

    @cache
    def judge_for(requested_model: str | None) -> "Judge":
        return shared.open_judge(where, model, timeout, requested_model=requested_model)

    def answer(record: "Record") -> "Response":
        if record.fault:
            raise InvalidRequest(record.fault)
        request = Request.from_wire(record.value)
        if not isinstance(record.value.get("model"), str | None):
            raise InvalidRequest('"model" must be a string')
        return judge_for(record.value.get("model")).ask(request.state, request.questions)

    records = list(read_records(file, "json", encoding))
    if not records:
        raise UserError(f"{file} holds no request")
    failed = 0
    with shared.show_progress("Asking") as progress:
        for record in records:
            if not sys.stdout.isatty():  # On a terminal, the answers are the progress.
                progress(record.number - 1, len(records))
            try:
                shared.write_json(answer(record).to_wire())
            except JudgeError as error:
                if len(records) == 1 or isinstance(error, Misconfigured):
                    raise
                failed += 1
                shared.write_json({"error": str(error)})
    if failed:
        raise UserError(f"{failed} of {len(records)} requests failed")
