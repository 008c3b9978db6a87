"""Tell whether two failures, or two calls, are the same."""

from hashlib import blake2b

from agent_jev_hooks.events import ToolEvent
from agent_jev_hooks.facts import Diagnosis, Failure
from agent_jev_hooks.signals.redaction import redact

SCHEME = 1
"""Raised whenever a release changes the fingerprint of a failure."""


def identify(event: ToolEvent, diagnosis: Diagnosis) -> Failure:
    line = diagnosis.line or event.output.strip().rpartition("\n")[2] or event.command
    signature = " ".join(redact(line[:2000]).split())[:160]
    return Failure(diagnosis.kind, _digest(f"{diagnosis.kind} {signature}"), signature)


def call_digest(event: ToolEvent) -> str:
    return _digest(f"{event.tool} {' '.join(event.command.split()) or event.paths or event.input}")


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
