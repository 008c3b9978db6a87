"""Skills by their words alone: BM25 for a request, and how alike two descriptions are."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import bm25s  # type: ignore[import-untyped]
import numpy as np
import snowballstemmer  # type: ignore[import-untyped]
from bm25s.stopwords import STOPWORDS_CHINESE, STOPWORDS_EN_PLUS  # type: ignore[import-untyped]
from numpy.typing import NDArray

from agent_jev_hooks.skills.text import words

Floats = NDArray[np.float32]

STOPWORDS = frozenset((*STOPWORDS_EN_PLUS, *STOPWORDS_CHINESE))
MAX_CHARACTERS = 10_000


class Lexicon:
    def __init__(self, passages: Sequence[str]) -> None:
        self.terms = [terms(text) for text in passages]

    def scores(self, request: str) -> Floats:
        """BM25 for each passage, squeezed into 0 to 1."""
        scores: Floats = self._bm25.get_scores(terms(request) or ["?"])
        return scores / (scores + 5)

    def cosines(self, index: int) -> Floats:
        """Between one passage's set of words and each other's, rare words counting most."""
        products = np.zeros(len(self.terms), np.float32)
        for term in dict.fromkeys(self.terms[index]):
            holders, weight = self._postings[term]
            products[holders] += weight
        products /= self._lengths * self._lengths[index]
        return products

    @cached_property
    def _bm25(self) -> bm25s.BM25:
        bm25 = bm25s.BM25()
        bm25.index([found or ["-"] for found in self.terms], show_progress=False)
        return bm25

    @cached_property
    def _postings(self) -> dict[str, tuple[NDArray[np.intp], float]]:
        """For each term, the passages that hold it and the square of its weight."""
        holders = defaultdict(list)
        for index, found in enumerate(self.terms):
            for term in dict.fromkeys(found):
                holders[term].append(index)
        return {
            term: (np.array(places), math.log(1 + len(self.terms) / max(len(places), 2)) ** 2)
            for term, places in holders.items()
        }

    @cached_property
    def _lengths(self) -> Floats:
        squares = np.full(len(self.terms), 1e-9, np.float32)
        for holders, weight in self._postings.values():
            squares[holders] += weight
        return np.sqrt(squares)


def terms(text: str) -> list[str]:
    return [_stem(word) for word in words(text[:MAX_CHARACTERS]) if word not in STOPWORDS]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """A stemmer has state, so threads cannot share one."""
    stem: str = snowballstemmer.stemmer("english").stemWord(word)
    return stem
