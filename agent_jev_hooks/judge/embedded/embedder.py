"""Sentence vectors for English and Chinese texts. Importing this is quick and needs no extra.

model = embedder.default_for([query, *documents])
if embedder.is_ready(model):
    vectors = embedder.load(model).embed([query, *documents])
    cosines = vectors[1:] @ vectors[0]
"""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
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
        self._read_phrase = lru_cache(maxsize=1024)(self._read)

    def embed(self, texts: Iterable[str], max_tokens: int = 256) -> "Floats":
        """A row of unit length for each text, from its first `max_tokens` tokens."""
        import numpy as np

        rows = [self._read(text, max_tokens)[0] for text in texts]
        return np.stack(rows) if rows else self.embed([""])[:0]

    def tokens(self, text: str, max_tokens: int = 256) -> "Floats":
        """A row of unit length for each token of `text`, or one row if the model's graph pools them itself."""
        return self._read(text, max_tokens)[1]

    def nearness(self, text: str, phrases: Sequence[str]) -> list[float]:
        """For each phrase, the mean of two cosines: with the whole text, and of its tokens with their nearest there.

        The second keeps one telling word from being averaged away.
        """
        vector, tokens = self._read(text, 512)
        return [
            float(whole @ vector + (_words(parts) @ _words(tokens).T).max(axis=1).mean()) / 2
            for whole, parts in map(self._read_phrase, phrases)
        ]

    def _read(self, text: str, max_tokens: int = 128) -> tuple["Floats", "Floats"]:
        """The text's vector, and its tokens'."""
        rows = self._network.run(text, limit=max_tokens)
        rows = rows.reshape(-1, rows.shape[-1])
        return _unit(rows[0] if self._first_token else rows.mean(axis=0)), _unit(rows)


def _unit(rows: "Floats") -> "Floats":
    scaled: Floats = rows / (rows**2).sum(axis=-1, keepdims=True) ** 0.5
    return scaled


def _words(tokens: "Floats") -> "Floats":
    """Without the marks of start and end, if there is more."""
    return tokens[1:-1] if len(tokens) > 2 else tokens


def load(model: str = ENGLISH) -> Embedder:
    """Load a Hub name or a folder, fetching it first unless `is_ready(model)`. Raises `Misconfigured`."""
    return Embedder(model, store.prepare(model))


def default_for(texts: Iterable[str]) -> str:
    """The smallest default model that reads all of `texts`."""
    return MULTILINGUAL if any(map(needs_multilingual, texts)) else ENGLISH
