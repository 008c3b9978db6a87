"""Sentence vectors for English and Chinese texts. Importing this is quick and needs no extra.

model = embedder.default_for([query, *documents])
if embedder.is_ready(model):
    vectors = embedder.load(model).embed([query, *documents])
    cosines = vectors[1:] @ vectors[0]
"""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from agent_jev_hooks.judge.embedded import store
from agent_jev_hooks.judge.embedded.language import needs_multilingual
from agent_jev_hooks.judge.embedded.store import is_ready
from agent_jev_hooks.judge.errors import Misconfigured

if TYPE_CHECKING:
    from agent_jev_hooks.judge.embedded.network import Floats

__all__ = ["ENGLISH", "ENGLISH_LARGE", "MULTILINGUAL", "Embedder", "default_for", "is_ready", "load"]

ENGLISH = store.ENGLISH_EMBEDDER
ENGLISH_LARGE = store.LARGE_ENGLISH_EMBEDDER
MULTILINGUAL = store.MULTILINGUAL_EMBEDDER
"""Reads Chinese, English and some fifty other languages into one space."""


class Embedder:
    """One model's vectors. Those of different models cannot be compared. Safe to share between threads."""

    def __init__(self, name: str, files: store.Prepared) -> None:
        from agent_jev_hooks.judge.embedded.network import Network

        self.name = name
        self._network = Network(files)
        if self._network.output == "logits":
            raise Misconfigured(f"{name} is a classifier, not a sentence embedder")
        pooling = files.folder / store.POOLING
        self._first_token = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

    def embed(self, texts: Iterable[str], max_tokens: int = 256) -> "Floats":
        """A row of unit length for each text, from its first `max_tokens` tokens."""
        import numpy as np

        rows = [self._pool(self._network.run(text, limit=max_tokens)) for text in texts]
        if not rows:
            return self.embed([""])[:0]
        vectors: Floats = np.stack(rows) / np.linalg.norm(rows, axis=1, keepdims=True)
        return vectors

    def tokens(self, text: str, max_tokens: int = 256) -> "Floats":
        """A row of unit length for each token of `text`, or one row if the model's graph pools them itself."""
        import numpy as np

        rows = np.atleast_2d(self._network.run(text, limit=max_tokens))
        vectors: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return vectors

    def _pool(self, tokens: "Floats") -> "Floats":
        if tokens.ndim == 1:
            return tokens
        vector: Floats = tokens[0] if self._first_token else tokens.mean(axis=0)
        return vector


def load(model: str = ENGLISH) -> Embedder:
    """Load a Hub name or a folder, fetching it first unless `is_ready(model)`. Raises `Misconfigured`."""
    return Embedder(model, store.prepare(model))


def default_for(texts: Iterable[str]) -> str:
    """The smallest default model that reads all of `texts`."""
    return MULTILINGUAL if any(map(needs_multilingual, texts)) else ENGLISH
