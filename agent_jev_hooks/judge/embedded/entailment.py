"""How strongly a text supports a claim, by a model trained for natural language inference."""

import numpy as np

from agent_jev_hooks.judge.embedded import store
from agent_jev_hooks.judge.embedded.network import Network
from agent_jev_hooks.judge.errors import Misconfigured


class Entailment:
    """Safe to share between threads."""

    def __init__(self, name: str) -> None:
        self.network = Network(store.prepare(name))
        labels = self.network.config.get("id2label", {})
        entailed = [int(index) for index, label in labels.items() if label.lower().startswith("entail")]
        if self.network.output != "logits" or len(entailed) != 1:
            raise Misconfigured(f'{name} is not an entailment (NLI) model: its config.json has no label "entailment"')
        self._entailed = entailed[0]

    def log_odds(self, text: str, claim: str) -> float:
        logits = self.network.run(text, claim)
        return float(logits[self._entailed] - np.logaddexp.reduce(np.delete(logits, self._entailed)))
