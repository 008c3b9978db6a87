"""Typed decisions: a judge proposes one of a closed set of actions, and code decides whether it may happen."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from agent_jev_hooks.errors import UserError
from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.core import Judge
from agent_jev_hooks.judge.errors import JudgeError
from agent_jev_hooks.judge.questions import MAX_OPTIONS, Choice, Noul, Question, Request, Text
from agent_jev_hooks.state import files

RECORD_VERSION = 1
ACTION = "action"
"""The id of the question that picks the action. A parameter's question is `ACTION_NAME.PARAMETER`."""
NOT_STATED = "(not stated)"
"""The catch-all of a parameter's question. It leaves the parameter out, so that none is made up."""

Outcome = Literal["allowed", "review", "blocked"]


@dataclass(frozen=True)
class Action:
    description: str
    """When this action is the right one. The judge reads it."""
    threshold: float | None = 0.9
    """The probability from which it needs no review. None: a person always reviews it."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """A JSON Schema of an object. The judge fills in each `enum` or boolean property that the caller leaves open."""

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"a threshold is a probability from 0 to 1, not {self.threshold}")


@dataclass(frozen=True)
class Proposal:
    action: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    probability: float = 1.0
    """The lowest of the judge's probabilities for the action and the parameters it filled in."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str
    proposal: Proposal | None = None
    """None when the judge gave no answer and no rule applied."""
    source: Literal["judge", "rule", "caller", "none"] = "caller"
    record: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The input, candidates, model and answer, as JSON. `Decider.replay` takes it."""

    @property
    def allowed(self) -> bool:
        """Whether to act. Nothing else means yes."""
        return self.outcome == "allowed"


@dataclass(frozen=True)
class Decider:
    """Turns proposals into decisions. Parameters are checked first, then authority, and only then confidence."""

    actions: Mapping[str, Action]
    authorize: Callable[[Proposal, Any], bool | str]
    """Given the proposal and the state. Only `True` permits; a string is the reason for refusing."""
    instructions: Text = "Which action should be taken?"
    judge: Judge | None = None
    rule: Callable[[Any], Proposal | None] | None = None
    """Proposes from the state when the judge gives no answer. Without a proposal, the outcome is review."""
    log: Path | None = None
    """A private JSON Lines file to which `decide` adds each record, input included."""

    def check(self, proposal: Proposal, state: Any = None) -> Decision:
        """Decide on a proposal from anywhere, such as a planner. No judge is asked."""
        if refusal := self._refusal(proposal, state):
            return Decision("blocked", refusal, proposal)
        threshold = self.actions[proposal.action].threshold
        if threshold is None:
            return Decision("review", f"{proposal.action} always needs a review", proposal)
        if proposal.probability >= threshold:
            return Decision("allowed", f"{proposal.action} is authorised and meets its threshold", proposal)
        reason = f"{proposal.action} has a probability of {proposal.probability:.2f} and needs {threshold:g}"
        return Decision("review", reason, proposal)

    def decide(self, state: Text, parameters: Mapping[str, Any] | None = None) -> Decision:
        """Have the judge propose, then check. An action takes those of `parameters` that its schema names."""
        known = dict(parameters or {})
        request = Request(state, self._questions(known))
        record = {
            "version": RECORD_VERSION,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "request": request.to_wire(),
            "parameters": known,
            "candidates": list(self.actions),
        } | self._consult(request)
        decision = self.replay(record)
        record |= {"outcome": decision.outcome, "reason": decision.reason, "source": decision.source}
        record["proposal"] = decision.proposal and vars(decision.proposal)
        if self.log:
            files.append(self.log, json.dumps(record).encode() + b"\n")
        return replace(decision, record=record)

    def replay(self, record: Mapping[str, Any]) -> Decision:
        """Decide again from a record's answer, without a call, under this decider's thresholds and authority."""
        if record.get("version") != RECORD_VERSION:
            raise UserError(f"cannot replay a decision record of version {record.get('version')}")
        request = Request.from_wire(record["request"])
        if "response" in record:
            proposal = self._proposal(Response.from_wire(record["response"], request), record["parameters"])
            return replace(self.check(proposal, request.state), source="judge", record=record)
        if self.rule and (fallback := self.rule(request.state)):
            return replace(self.check(fallback, request.state), source="rule", record=record)
        return Decision("review", f"no answer from the judge: {record['error']}", source="none", record=record)

    def _consult(self, request: Request) -> dict[str, Any]:
        if self.judge is None:
            return {"error": "none is set"}
        try:
            return {"response": self.judge.ask(request.state, request.questions).to_wire()}
        except JudgeError as error:
            return {"error": str(error)}

    def _questions(self, known: Mapping[str, Any]) -> dict[str, Question]:
        options = {name: action.description for name, action in self.actions.items()}
        questions: dict[str, Question] = {ACTION: Choice(self.instructions, options)}
        for action in self.actions:
            for name, schema in self._properties(action).items():
                if name not in known and (question := _closed_question(name, schema)):
                    questions[f"{action}.{name}"] = question
        return questions

    def _proposal(self, response: Response, known: Mapping[str, Any]) -> Proposal:
        picked = response.choice(ACTION)
        parameters, probability = {}, picked.probability
        for name, schema in self._properties(picked.choice).items():
            if name in known:
                parameters[name] = known[name]
            elif answer := response.answers.get(f"{picked.choice}.{name}"):
                values: dict[object, Any] = {str(value): value for value in schema.get("enum", ())}
                if answer.value != NOT_STATED:
                    parameters[name] = values.get(answer.value, answer.value)
                probability = min(probability, answer.probability)
        return Proposal(picked.choice, parameters, probability)

    def _properties(self, action: str) -> Mapping[str, Any]:
        return self.actions[action].parameters.get("properties", {}) if action in self.actions else {}

    def _refusal(self, proposal: Proposal, state: Any) -> str | None:
        if proposal.action not in self.actions:
            return f"{proposal.action!r} is not one of the actions"
        if fault := _parameter_fault(proposal.parameters, self.actions[proposal.action].parameters):
            return f"bad parameters for {proposal.action}: {fault}"
        try:
            permission = self.authorize(proposal, state)
        except Exception as error:  # A broken check must not read as a permission.
            return f"the authorisation check failed: {error!r}"
        if permission is True:
            return None
        return permission if isinstance(permission, str) and permission else f"{proposal.action} is not authorised"


def read_log(path: Path) -> Iterator[dict[str, Any]]:
    """The records that `Decider.log` holds, oldest first."""
    with path.open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _closed_question(name: str, schema: object) -> Question | None:
    if not isinstance(schema, Mapping):
        return None
    words = name.replace("_", " ")
    instructions = schema.get("description") or f"What is the {words}?"
    if 0 < len(schema.get("enum", ())) < MAX_OPTIONS:
        options = {str(value): f"The {words} is {value}" for value in schema["enum"]}
        return Choice(instructions, options | {NOT_STATED: f"Nothing is said about the {words}"})
    return Noul(schema.get("description") or f"Is {words} wanted?") if schema.get("type") == "boolean" else None


def _parameter_fault(parameters: Mapping[str, Any], schema: Mapping[str, Any]) -> str | None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    try:
        json.dumps(parameters, allow_nan=False)  # NaN would pass every `minimum` and `maximum`.
    except (TypeError, ValueError) as error:
        return str(error)
    validator = Draft202012Validator(schema or {"additionalProperties": False}, registry=Registry())
    fault = best_match(validator.iter_errors(parameters))
    return fault and ": ".join([*map(str, fault.absolute_path), fault.message])
