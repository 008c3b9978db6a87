"""Skills as one model sees them: a vector for each token, kept on disk so that a search starts quickly."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np

from agent_jev_hooks import paths
from agent_jev_hooks.judge.embedded import embedder, store
from agent_jev_hooks.skills.lexicon import Floats
from agent_jev_hooks.skills.registry import Meter
from agent_jev_hooks.state import files

REQUEST_TOKENS = 64
"""A model's time grows with the request. BM25 reads on beyond this."""
SPARE_FILES = 2000
"""How many vectors of other projects' or older skills stay in the cache."""


class Space:
    """Each passage is cached as soon as it is embedded, so work that is cut short is not lost."""

    def __init__(self, model: str, passages: Sequence[str], meter: Meter) -> None:
        self._model = embedder.load(model)
        self._width = self._model.tokens("").shape[1]
        self._passages = passages
        self._folder = paths.cache_dir() / "skill-vectors-1" / store.PINNED[model].revision
        self._files = [self._folder / hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in passages]
        self._tokens = lru_cache(maxsize=256)(self._read_tokens)
        self.means: Floats = np.zeros((len(passages), self._width), np.float32)
        """A row of unit length for each passage."""
        missing = []
        for index in range(len(passages)):
            if (rows := self._read(index, 1)) is None:
                missing.append(index)
            else:
                self.means[index] = rows[0]
        if missing:
            with meter(f"Indexing skills with {model.rpartition('/')[2]}") as update:
                for done, index in enumerate(missing, 1):
                    self.means[index] = self._embed(index)[0]
                    update(done, len(missing))
            self._prune()

    @cached_property
    def breadth(self) -> Floats:
        """How much nearer than average each skill is to the rest. A broad skill serves more requests than a niche one.

        A small library says little about that, so there the figure shrinks towards zero.
        """
        nearness: Floats = self.means @ self.means.sum(axis=0) / (len(self.means) + 100)
        nearness -= nearness.mean()
        return nearness

    def encode(self, request: str) -> Floats:
        return self._model.tokens(request, REQUEST_TOKENS)

    def cosines(self, request: Floats) -> Floats:
        """A rough score for every passage, from one vector a side."""
        return _dots(self.means, _unit_mean(request))

    def match(self, request: Floats, index: int) -> float:
        """Pair each token with its nearest on the other side, so that one telling word is not averaged away.

        That the skill covers the request counts twice as much as the reverse.
        """
        cosines = _dots(request[:, None], self._tokens(index))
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


def _dots(one: Floats, other: Floats) -> Floats:
    """Not `@`: BLAS would share these small products among threads, which takes ten times as long on a busy machine."""
    products: Floats = np.vecdot(one, other)
    return products


def _unit_mean(tokens: Floats) -> Floats:
    mean: Floats = tokens.mean(axis=0)
    return mean / np.linalg.norm(mean)
