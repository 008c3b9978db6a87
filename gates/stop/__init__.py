"""Send back an agent that stops on a claim which its turn does not bear out.

Every worker imports this file, so each part is imported where it is first needed.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from agent_jev_hooks import Block, Ledger, Memory, PromptEvent, StopEvent, gate

if TYPE_CHECKING:
    from agent_jev_hooks import Judge


@dataclass(frozen=True)
class Settings:
    command: str = ""
    """The check that a block asks for, in place of the one found in the session or the project."""
    ignore: tuple[str, ...] = ()
    """Globs of paths whose changes need no check."""


@gate
def on_prompt(event: PromptEvent, memory: Memory) -> None:
    """Note a waiver now, since the prompt's text is never stored."""
    from .message import waiver

    if span := waiver(event.text):
        (memory.session if span == "session" else memory.turn).set("waived", True)


@gate(settings=Settings)
def on_stop(
    event: StopEvent, ledger: Ledger, memory: Memory, settings: Settings, judge: "Judge | None"
) -> Block | None:
    if event.agent_id or not event.message.strip():
        return None
    from .evidence import Evidence, latest, ran_earlier

    evidence = Evidence(latest(ledger), settings.ignore)
    if not (evidence.changed or evidence.checks):
        return None
    from .finding import find
    from .message import Message

    will_be_woken = event.background and any(
        step.outcome == "running" and step.kind != "run" for step in evidence.checks
    )
    excused = will_be_woken or evidence.was_refused or bool(memory.turn.get("waived") or memory.session.get("waived"))
    finding = find(evidence, Message(event.message), excused=excused, ran_earlier=partial(ran_earlier, ledger))
    if finding is None or (finding.doubtful and not (judge and _judge_sees_a_claim(judge, event.message))):
        return None
    from .suggestion import suggest
    from .wording import explain

    failed = finding.check.subject if finding.check and finding.check.outcome == "failed" else ""
    command = failed or settings.command or suggest(ledger, event.project, evidence.changed, finding.claim)
    return Block(explain(finding, evidence.changed, command), tag=finding.tag)


def _judge_sees_a_claim(judge: "Judge", message: str) -> bool:
    from .judging import claims_success

    return claims_success(judge, message)
