"""Ranking skills for a request: BM25, joined with the embedded models where they can be had."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import bm25s  # type: ignore[import-untyped]
import numpy as np
import Stemmer  # type: ignore[import-not-found]
from bm25s.stopwords import STOPWORDS_CHINESE, STOPWORDS_EN_PLUS  # type: ignore[import-untyped]

from agent_jev_hooks.judge import Misconfigured
from agent_jev_hooks.judge.embedded import embedder, store
from agent_jev_hooks.skills.definition import Skill
from agent_jev_hooks.skills.registry import Match
from agent_jev_hooks.skills.text import passage, words
from agent_jev_hooks.skills.vectors import Floats, Space

STOPWORDS = frozenset((*STOPWORDS_EN_PLUS, *STOPWORDS_CHINESE))
ENGLISH_MODELS = (embedder.ENGLISH, embedder.ENGLISH_LARGE)
REQUEST_CHARACTERS = 10_000
SHORTLIST = 32
"""How many skills are matched token by token."""
BM25_WEIGHT = 0.07
BREADTH_WEIGHT = 0.5
SHARED_WORDS = 0.5
SHARED_MEANING = 0.75
"""The cosines, of weighted words and of sentence vectors, from which two skills overlap."""
SURE: dict[tuple[str, ...], tuple[float, float]] = {
    (): (0.42, 0.15),
    ENGLISH_MODELS: (0.48, 0.1),
    (embedder.MULTILINGUAL,): (0.58, 0.1),
}
"""For the models in use, the score and the lead over the runner-up from which a match is beyond much doubt."""


class Index:
    def __init__(self, skills: Sequence[Skill], *, models: bool, warn: Callable[[str], None]) -> None:
        self.download = True
        """False to use only the models that are there."""
        self.patience = math.inf
        """The seconds that one search may spend on embedding skills. The next one carries on from there."""
        self._skills = skills
        self._passages = [passage(skill) for skill in skills]
        self._models = models and store.has_libraries()
        self._warn = warn
        self._spaces: dict[str, Space] = {}
        self._terms = [terms(text) for text in self._passages]

    def find(self, request: str, k: int, among: Collection[str] | None = None) -> list[Match]:
        return self._rank(request, self.spaces(request), k, among)

    def sure_of(self, request: str) -> str | None:
        """The best skill, if it fits well and stands clear of the next."""
        spaces = self.spaces(request)
        best = self._rank(request, spaces, 2, None)
        if not best:
            return None
        lead = best[0].score - (best[1].score if best[1:] else 0)
        floor, margin = SURE[tuple(space.name for space in spaces)]
        return best[0].name if best[0].score >= floor and lead >= margin else None

    def overlaps(self) -> list[tuple[str, str]]:
        """The pairs whose descriptions say nearly the same, except a template and its variants, which are meant to."""
        if len(self._skills) < 2:
            return []
        close = self._word_cosines() >= SHARED_WORDS
        if spaces := self.spaces():
            close |= np.mean([space.means @ space.means.T for space in spaces], axis=0) >= SHARED_MEANING
        pairs = [(self._skills[a], self._skills[b]) for a, b in np.argwhere(np.triu(close, 1))]
        return sorted(
            (min(a.name, b.name), max(a.name, b.name))
            for a, b in pairs
            if (a.template or a.name) != (b.template or b.name)
        )

    def spaces(self, request: str = "") -> list[Space]:
        """The models that read both the request and the skills. Without them all, BM25 ranks alone."""
        if not self._models or not self._skills:
            return []
        in_english = self._in_english and embedder.default_for([request[:REQUEST_CHARACTERS]]) == embedder.ENGLISH
        names = ENGLISH_MODELS if in_english else (embedder.MULTILINGUAL,)
        deadline = time.monotonic() + self.patience
        try:
            for name in names:
                if name not in self._spaces:
                    if not (self.download or embedder.is_ready(name)):
                        return []
                    self._spaces[name] = Space(name, self._passages, deadline)
        except TimeoutError:
            return []
        except Misconfigured as error:
            self._warn(f"ranking by words alone: {error}")
            self._models = False
            return []
        return [self._spaces[name] for name in names]

    @cached_property
    def _in_english(self) -> bool:
        return embedder.default_for(self._passages) == embedder.ENGLISH

    @cached_property
    def _bm25(self) -> bm25s.BM25:
        bm25 = bm25s.BM25()
        bm25.index([found or ["-"] for found in self._terms], show_progress=False)
        return bm25

    def _rank(self, request: str, spaces: Sequence[Space], k: int, among: Collection[str] | None) -> list[Match]:
        request = request.strip()[:REQUEST_CHARACTERS]
        places = np.array([at for at, skill in enumerate(self._skills) if among is None or skill.name in among])
        if not request or not len(places):
            return []
        lexical = self._lexical(request)
        if spaces:
            scores = self._joined(request, spaces, lexical, places, k)
        else:
            scores = {at: float(lexical[at]) for at in places[lexical[places] > 0]}
        best = sorted(scores, key=lambda at: (-scores[at], self._skills[at].name))[:k]
        return [Match(self._skills[at].name, round(scores[at], 4)) for at in best]

    def _lexical(self, request: str) -> Floats:
        """BM25, squeezed into 0 to 1."""
        scores: Floats = self._bm25.get_scores(terms(request) or ["?"])
        return scores / (scores + 5)

    def _joined(
        self, request: str, spaces: Sequence[Space], lexical: Floats, places: Sequence[int] | np.ndarray, k: int
    ) -> dict[int, float]:
        encoded = [(space, space.encode(request)) for space in spaces]
        extra = BM25_WEIGHT * lexical + BREADTH_WEIGHT * np.mean([_breadth(space) for space in spaces], axis=0)
        # Sentence cosines spread twice as wide as token matches do.
        rough = np.mean([space.cosines(tokens) for space, tokens in encoded], axis=0) / 2 + extra
        shortlist = np.take(places, np.argsort(-rough[places], kind="stable")[: max(SHORTLIST, k)])
        return {
            at: float(sum(space.match(tokens, at) for space, tokens in encoded) / len(spaces) + extra[at])
            for at in shortlist.tolist()
        }

    def _word_cosines(self) -> Floats:
        """Between each two skills' sets of words, rare words counting most."""
        holders: dict[str, list[int]] = {}
        for at, found in enumerate(self._terms):
            for term in set(found):
                holders.setdefault(term, []).append(at)
        products = np.zeros((len(self._skills),) * 2, np.float32)
        for places in holders.values():
            products[np.ix_(places, places)] += math.log(1 + len(self._skills) / max(len(places), 2)) ** 2
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
        products /= np.outer(lengths, lengths)
        return products


def terms(text: str) -> list[str]:
    stems: list[str] = Stemmer.Stemmer("english").stemWords([word for word in words(text) if word not in STOPWORDS])
    return stems


def _breadth(space: Space) -> Floats:
    """How much nearer than average each skill is to the rest. A broad skill serves more requests than a niche one.

    A small library says little about that, so there the figure shrinks towards zero.
    """
    nearness: Floats = space.means @ space.means.sum(axis=0) / (len(space.means) + 100)
    nearness -= nearness.mean()
    return nearness
