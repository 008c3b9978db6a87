"""One event's way: facts into the ledger, the event to the gates, and their verdicts into one decision."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from agent_jev_hooks.config.model import Config
from agent_jev_hooks.events import Event, ToolEvent
from agent_jev_hooks.facts import Entry, digest
from agent_jev_hooks.gates import Gate
from agent_jev_hooks.hosts.base import Delivery, Host, Payload
from agent_jev_hooks.registry import Registry
from agent_jev_hooks.runner import merge
from agent_jev_hooks.runner.dispatch import Dispatcher, Round, Said, guard_verdict
from agent_jev_hooks.runner.echoes import is_echo
from agent_jev_hooks.runner.observe import observe
from agent_jev_hooks.state.book import Book
from agent_jev_hooks.state.ledger import Ledger
from agent_jev_hooks.state.memory import Memory
from agent_jev_hooks.state.outcome import Outcome
from agent_jev_hooks.state.sessions import Sessions
from agent_jev_hooks.verdicts import PREFIX, Decision, Verdict

EVENT_SECONDS = 6.0
JUDGE_SECONDS = 2.5


class Runner:
    def __init__(
        self, config: Config, sessions: Sessions, *, registry: Registry | None = None, replay: bool = False
    ) -> None:
        """A runner for a `replay` of past events gives gates no judge, and no thread or budget."""
        self.config, self._sessions, self._replay = config, sessions, replay
        self.registry = registry or Registry(config)
        self.stuck = self.registry.stuck
        """Whether a gate overran. Its thread cannot be stopped, so a process that lasts should make way."""
        self._dispatcher = Dispatcher(self.registry.gates)
        self._told = not config.untrusted

    def answer(
        self,
        host: Host,
        payload: Payload,
        delivery: Delivery,
        deadline: float | None = None,
        standby: Callable[[Payload | None], None] = lambda reply: None,
    ) -> tuple[Payload | None, list[Outcome]]:
        """The host's reply to a payload, and what came of each new event in it."""
        events = host.events(payload, delivery)
        if not events:
            return None, []
        word = partial(_reply, host, events[-1])
        handled = [self.handle(event, deadline, lambda decision: standby(word(decision))) for event in events]
        outcomes = [outcome for outcome in handled if outcome and not outcome.again]
        decisions = [outcome.decision for outcome in handled if outcome]
        decision = merge.combine([*decisions, *self._untrusted_notice(host, events[-1])])
        if outcomes and not host.advises_before_tool:
            decision = self._carried_over(events[-1], decision)
        return word(decision), outcomes

    def handle(
        self, event: Event, deadline: float | None = None, standby: Callable[[Decision], None] = lambda decision: None
    ) -> Outcome | None:
        """What came of an event, or None if it is no news. `standby` is told what stands should the process die."""
        started = time.perf_counter()
        if event.hook == "before_tool" and not self._dispatcher.gates_for(event):
            return None
        guard_spoke = self._stand_guard(event, standby)
        event, entry = observe(event, self.config)
        book = self._sessions.book(event)
        with book.opened():
            again = is_echo(event, entry, book)
            if again and event.hook != "before_tool":  # A call is judged every time, so that no refusal gets lost.
                return None
            new_failure = entry.failure is not None and entry.failure.fingerprint not in book.fingerprints
            if not again:
                book.add(entry)
            ledger = Ledger(book.entries)
        if not self._dispatcher.gates_for(event):
            return Outcome(event, ledger, seconds=time.perf_counter() - started, new_failure=new_failure)

        deadline = None if self._replay else deadline or time.monotonic() + EVENT_SECONDS
        round = Round(partial(self._arguments, event, ledger, again), deadline, guard_spoke)
        said = self._dispatcher.call(event, round)
        self.stuck |= round.overran
        if again:
            refusals = [verdict for _, verdict in said if verdict.action != "advise"]
            return Outcome(event, ledger, decision=merge.decide(event.hook, refusals), again=True)
        entries, shown = _record(event, book, said, round.shadowed)
        decision = merge.decide(event.hook, shown)
        return Outcome(event, ledger, tuple(round.runs), entries, decision, time.perf_counter() - started, new_failure)

    def _arguments(self, event: Event, ledger: Ledger, again: bool, gate: Gate) -> Mapping[str, Any]:
        available = {"event": event, "ledger": ledger, "settings": gate.settings}
        if "memory" in gate.arguments:
            available["memory"] = self._memory(gate.name, event, again)
        if "judge" in gate.arguments:
            available["judge"] = self._judge(event)
        return {name: available[name] for name in gate.arguments}

    def _judge(self, event: Event) -> object:
        if self._replay or not self.config.judge.hooks:
            return None
        from agent_jev_hooks.judge.hooks import hook_judge

        return hook_judge(self.config.judge.url, self.config.judge.model, JUDGE_SECONDS, event.env)

    def _memory(self, owner: str, event: Event, read_only: bool = False) -> Memory:
        return Memory(owner, self._sessions.book(event), partial(self._sessions.project_book, event.project), read_only)

    def _stand_guard(self, event: Event, standby: Callable[[Decision], None]) -> Callable[[Gate, Verdict | None], None]:
        """A guard may take the process down or hold the GIL, so until it has spoken, its `Ask` stands by."""
        gates = self._dispatcher.gates_for(event) if event.hook == "before_tool" else []
        standing = {
            id(gate): guard_verdict(gate, "silence")
            for gate in gates
            if gate.options.guard and gate.options.mode == "on"
        }

        def spoke(gate: Gate | None, verdict: Verdict | None) -> None:
            if gate and id(gate) in standing:
                standing[id(gate)] = verdict and type(verdict)(verdict.text, verdict.tag or gate.name)
            if standing:
                standby(merge.decide(event.hook, filter(None, standing.values())))

        spoke(None, None)
        return spoke

    def _untrusted_notice(self, host: Host, event: Event) -> list[Decision]:
        """Tell the user of skipped files, once for each state of them."""
        if self._told:
            return []
        names = ", ".join(repr(path.name[:40]) for path in list(self.config.untrusted)[:5])
        notice = Decision(
            notice=f"{PREFIX}untrusted: Skipped this project's new or changed {names}. "
            "Run `agent-jev trust` in a terminal to read and allow them."
        )
        if not _reply(host, event, notice):
            return []
        self._told = True
        return [notice] if self._memory("", event).project.add(digest(*self.config.untrusted.values())) == 1 else []

    def _carried_over(self, event: Event, decision: Decision) -> Decision:
        """For a host that drops advice before a tool: hold it, and give it with the call's result."""
        if not isinstance(event, ToolEvent):
            return decision
        shelf, name = self._memory("", event).turn, f"held for {event.agent_id}"
        if event.status == "pending":
            if decision.action != "advise":
                return decision
            shelf.set(name, f"{shelf.get(name, '')}\n{decision.message}".strip()[: merge.MAX_MESSAGE])
            return Decision(notice=decision.notice)
        if not (held := shelf.get(name)):
            return decision
        shelf.set(name, None)
        return merge.combine([Decision("advise", held), decision])


def _reply(host: Host, event: Event, decision: Decision) -> Payload | None:
    return host.reply(event, decision) if decision.action or decision.notice else None


def _record(
    event: Event, book: Book, said: Sequence[Said], shadowed: Sequence[Said]
) -> tuple[tuple[Entry, ...], list[Verdict]]:
    """Write the verdicts to the ledger, and return their entries and those that the caps let through."""
    if not said and not shadowed:
        return (), []
    entries = [merge.verdict_entry(event, gate.name, verdict) for gate, verdict in (*said, *shadowed)]
    with book.opened():
        ledger = Ledger(book.entries)
        entries = [
            entry._replace(shown=number < len(said) and merge.within_caps(entry, ledger))
            for number, entry in enumerate(entries)
        ]
        book.add(*entries)
    if not book.complete:  # The evidence may be what went missing, and a block that is not on disk is never capped.
        entries = [entry._replace(shown=False) if entry.sent_back else entry for entry in entries]
    return tuple(entries), [verdict for (_, verdict), entry in zip(said, entries, strict=False) if entry.shown]
