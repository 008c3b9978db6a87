"""Skills as one model sees them: a vector for each token, kept on disk so that a search starts quickly."""

import hashlib
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from agent_jev_hooks import paths
from agent_jev_hooks.judge.embedded import embedder, store
from agent_jev_hooks.state import files

Floats = NDArray[np.float32]

REQUEST_TOKENS = 64
"""A model's time grows with the request. BM25 reads on beyond this."""
SPARE_FILES = 2000
"""How many vectors of other projects' or older skills stay in the cache."""


class Space:
    """Raises `TimeoutError` at `deadline`, a `time.monotonic()`; what was embedded by then stays in the cache."""

    def __init__(self, model: str, passages: Sequence[str], deadline: float = math.inf) -> None:
        self.name = model
        self._model = embedder.load(model)
        self._width = self._model.tokens("").shape[1]
        self._passages = passages
        self._folder = paths.cache_dir() / "skill-vectors-1" / store.PINNED[model].revision
        self._files = [self._folder / hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in passages]
        self._tokens = lru_cache(maxsize=256)(self._read_tokens)
        means, grown = [], False
        for index in range(len(passages)):
            rows = self._read(index, 1)
            if rows is None:
                if time.monotonic() > deadline:
                    raise TimeoutError
                rows, grown = self._embed(index), True
            means.append(rows[0].copy())
        self.means: Floats = np.stack(means)
        """A row of unit length for each passage."""
        if grown:
            self._prune()

    def encode(self, request: str) -> Floats:
        return self._model.tokens(request, REQUEST_TOKENS)

    def cosines(self, request: Floats) -> Floats:
        """A rough score for every passage, from one vector a side."""
        return self.means @ _unit_mean(request)

    def match(self, request: Floats, index: int) -> float:
        """Pair each token with its nearest on the other side, so that one telling word is not averaged away.

        That the skill covers the request counts twice as much as the reverse.
        """
        cosines = request @ self._tokens(index).T
        return float(2 * cosines.max(axis=1).mean() + cosines.max(axis=0).mean()) / 3

    def _read_tokens(self, index: int) -> Floats:
        rows = self._read(index)
        return (self._embed(index) if rows is None or len(rows) < 2 else rows)[1:]

    def _read(self, index: int, count: int = -1) -> Floats | None:
        """A file holds the mean, then the tokens. None if it is missing or damaged."""
        with suppress(OSError, ValueError), self._files[index].open("rb") as file:
            data = file.read(max(count * self._width * 2, -1))
            rows = np.frombuffer(data, "<f2").reshape(-1, self._width).astype(np.float32)
            if len(rows) and abs(rows[0] @ rows[0] - 1) < 0.01:
                return rows
        return None

    def _embed(self, index: int) -> Floats:
        tokens = self._model.tokens(self._passages[index])
        rows = np.vstack([_unit_mean(tokens), tokens]).astype("<f2")
        with suppress(OSError):
            files.replace(self._files[index], rows.tobytes())
        return rows.astype(np.float32)

    def _prune(self) -> None:
        with suppress(OSError):
            others = sorted(set(self._folder.iterdir()) - set(self._files), key=lambda file: file.stat().st_mtime)
            for file in others[:-SPARE_FILES]:
                file.unlink()


def _unit_mean(tokens: Floats) -> Floats:
    mean: Floats = tokens.mean(axis=0)
    return mean / np.linalg.norm(mean)
