"""Ranking skills for a request: BM25, joined with the embedded models where they can be had."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from agent_jev_hooks.judge import Misconfigured
from agent_jev_hooks.judge.embedded import embedder, store
from agent_jev_hooks.skills.definition import Skill
from agent_jev_hooks.skills.lexicon import MAX_CHARACTERS, Floats, Lexicon
from agent_jev_hooks.skills.registry import Match, Meter
from agent_jev_hooks.skills.text import passage
from agent_jev_hooks.skills.vectors import Space

ENGLISH = (embedder.ENGLISH, embedder.ENGLISH_LARGE)
MULTILINGUAL = (embedder.MULTILINGUAL,)
SHORTLIST = 32
"""How many skills are matched token by token."""
BM25_WEIGHT = 0.07
BREADTH_WEIGHT = 0.5
SHARED_WORDS = 0.5
SHARED_MEANING = 0.75
"""The cosines, of weighted words and of sentence vectors, from which two skills overlap."""
BLOCK = 256
"""How many skills are compared with all the others at a time."""


class Index:
    def __init__(self, skills: Sequence[Skill], *, models: bool, warn: Callable[[str], None], meter: Meter) -> None:
        self.download = True
        """False to use only the models that are there."""
        self._skills = skills
        self._passages = [passage(skill) for skill in skills]
        self._lexicon = Lexicon(self._passages)
        self._models = models and store.has_libraries()
        self._warn = warn
        self._meter = meter
        self._spaces: dict[str, Space] = {}
        self._foreign = {
            skill.name for skill, text in zip(skills, self._passages, strict=True) if not _suits_english(text)
        }

    def find(self, request: str, k: int, among: Collection[str] | None = None) -> list[Match]:
        request = request.strip()[:MAX_CHARACTERS]
        places = [at for at, skill in enumerate(self._skills) if among is None or skill.name in among]
        if not request or not places:
            return []
        if not _suits_english(request):
            return self._rank(request, self._load(MULTILINGUAL), places, k)
        best = self._rank(request, self.spaces(), places, k)
        english = [at for at in places if self._skills[at].name not in self._foreign] if self._foreign else []
        if not english or not (spaces := self._load(ENGLISH)):
            return best
        # Only the multilingual model can place the other skills, but the English models order the English ones better.
        better = iter(self._rank(request, spaces, english, k))
        return [match if match.name in self._foreign else Match(next(better).name, match.score) for match in best]

    def overlaps(self) -> list[tuple[str, str]]:
        """The pairs whose descriptions say nearly the same, except a template and its variants, which are meant to."""
        pairs = ((self._skills[a], self._skills[b]) for a, b in self._close_pairs())
        return sorted(
            (min(a.name, b.name), max(a.name, b.name))
            for a, b in pairs
            if (a.template or a.name) != (b.template or b.name)
        )

    def spaces(self) -> list[Space]:
        """The models that read every skill."""
        return self._load(MULTILINGUAL if self._foreign else ENGLISH)

    def _load(self, names: Sequence[str]) -> list[Space]:
        """All of these models or none, in which case BM25 ranks alone."""
        if not (self._models and self._skills and (self.download or all(map(embedder.is_ready, names)))):
            return []
        try:
            for name in names:
                if name not in self._spaces:
                    self._spaces[name] = Space(name, self._passages, self._meter)
        except Misconfigured as error:
            self._warn(f"ranking by words alone: {error}")
            self._models = False
            return []
        return [self._spaces[name] for name in names]

    def _rank(self, request: str, spaces: Sequence[Space], places: Sequence[int], k: int) -> list[Match]:
        lexical = self._lexicon.scores(request)
        if spaces:
            scores = _joined(request, spaces, lexical, np.array(places), k)
        else:
            scores = {at: score for at, score in zip(places, lexical[places].tolist(), strict=True) if score}
        best = sorted(scores, key=lambda at: (-scores[at], self._skills[at].name))[:k]
        return [Match(self._skills[at].name, round(scores[at], 4)) for at in best]

    def _close_pairs(self) -> Iterator[tuple[int, int]]:
        count = len(self._skills)
        spaces = self.spaces() if count > 1 else []
        for start in range(0, count, BLOCK):
            rows = range(start, min(start + BLOCK, count))
            close = np.array([self._lexicon.cosines(at) >= SHARED_WORDS for at in rows])
            if spaces:
                close |= np.mean([space.means[rows] @ space.means.T for space in spaces], axis=0) >= SHARED_MEANING
            yield from ((start + a, b) for a, b in np.argwhere(np.triu(close, start + 1)).tolist())


def _suits_english(text: str) -> bool:
    return embedder.default_for([text]) == embedder.ENGLISH


def _joined(request: str, spaces: Sequence[Space], lexical: Floats, places: np.ndarray, k: int) -> dict[int, float]:
    encoded = [(space, space.encode(request)) for space in spaces]
    extra = BM25_WEIGHT * lexical + BREADTH_WEIGHT * np.mean([space.breadth for space in spaces], axis=0)
    # Sentence cosines spread twice as wide as token matches do.
    rough = np.mean([space.cosines(tokens) for space, tokens in encoded], axis=0) / 2 + extra
    shortlist = places[np.argsort(-rough[places], kind="stable")[: max(SHORTLIST, k)]]
    return {
        at: float(sum(space.match(tokens, at) for space, tokens in encoded) / len(spaces) + extra[at])
        for at in shortlist.tolist()
    }
