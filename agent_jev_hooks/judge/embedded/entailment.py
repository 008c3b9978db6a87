"""How strongly a text supports a claim, by a model trained for natural language inference (NLI)."""

from agent_jev_hooks.judge.embedded import store
from agent_jev_hooks.judge.embedded.network import LONGEST_TOKEN, Network
from agent_jev_hooks.judge.errors import Misconfigured, Refused

CLAIM_TOKENS = 124
"""What a sequence keeps free for the claim. With the usual 512 positions, the text gets 382."""


class Entailment:
    """Safe to share between threads."""

    def __init__(self, name: str, callers: int) -> None:
        self._network = Network(store.prepare(name), callers)
        labels = {label.lower(): int(index) for index, label in self._network.config.get("id2label", {}).items()}
        against = labels.get("contradiction", labels.get("not_entailment"))
        if self._network.output != "logits" or "entailment" not in labels or against is None:
            raise Misconfigured(
                f'{name} is not an NLI model: its config.json needs the label "entailment", '
                'and "contradiction" or "not_entailment"'
            )
        self.labels = len(labels)
        self._for, self._against = labels["entailment"], against
        self._room = self._network.capacity - 4
        """Special tokens take up to four places."""

    def fit(self, text: str) -> str:
        """`text`, or if it is too long, its start and its end."""
        limit = max(self._room - CLAIM_TOKENS, self._room // 2)
        half, kept = limit * LONGEST_TOKEN // 2, text
        while True:
            if 2 * half < len(text):
                kept = f"{text[:half]} … {text[len(text) - half :]}"
            if (tokens := self._network.count(kept)) <= limit:
                return kept
            half = min(half - 1, len(kept) * limit // tokens // 2 - 2)

    def score(self, text: str, claim: str) -> float:
        """The log-odds that a text which fits entails the claim, and not the opposite."""
        if self._network.count(text) + self._network.count(claim) > self._room:
            raise Refused(f"the embedded judge has no room for {claim[:40]!r}…; keep a question and option to 80 words")
        logits = self._network.run(text, claim)
        return float(logits[self._for] - logits[self._against])
