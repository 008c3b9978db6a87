"""Reduce an event to the facts that the ledger keeps."""

from dataclasses import replace

from agent_jev_hooks.config.model import Config
from agent_jev_hooks.events import Event, PromptEvent, SessionStartEvent, ToolEvent
from agent_jev_hooks.facts import Entry, digest, one_line
from agent_jev_hooks.signals.fingerprint import call_digest, identify
from agent_jev_hooks.signals.redaction import redact
from agent_jev_hooks.signals.work import steps

MAX_TEXT = 200


def observe(event: Event, config: Config) -> tuple[Event, Entry]:
    """The event as gates should see it, which for a failure has its diagnosis, and its entry."""
    if isinstance(event, ToolEvent):
        return _observe_call(_diagnosed(event, config) if event.status == "failed" else event, config)
    key = digest(event.hook, repr(event.raw))
    if isinstance(event, SessionStartEvent):
        return event, Entry("start", event.time, event.agent_id, key, text=event.source[:20])
    return event, Entry("prompt" if isinstance(event, PromptEvent) else "stop", event.time, event.agent_id, key)


def _diagnosed(event: ToolEvent, config: Config) -> ToolEvent:
    from agent_jev_hooks.signals.diagnosis import diagnose

    diagnosis = diagnose(event, config.triage)
    if diagnosis.counts:
        return replace(event, diagnosis=diagnosis)
    return replace(event, status="ok" if diagnosis.kind == "benign" else "interrupted")


def _observe_call(event: ToolEvent, config: Config) -> tuple[Event, Entry]:
    finished = event.status != "pending"
    subject = event.command or " ".join(map(str, event.paths))
    # One call's result may come in two payloads. A background call's id may be a name that is used again.
    identity = event.call_id if event.call_id and event.status != "running" else repr(event.raw)
    return event, Entry(
        "tool" if finished else "before",
        event.time,
        event.agent_id,
        digest(str(finished), event.agent_id, identity, subject),
        tool=event.tool[:100],
        call=call_digest(event) if finished else "",
        call_id=event.call_id[:100],
        status=event.status,
        text=one_line(redact(subject[: MAX_TEXT * 20]), MAX_TEXT),
        steps=steps(event, config.checks) if finished else (),
        failure=identify(event, event.diagnosis) if event.diagnosis else None,
    )
