"""Which passages answer a question. Each idea counts once, by its rarity and by where a passage has it."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from syncer.recall.index import IndexedPassage, PassageIndex
from syncer.recall.question import Idea, Phrase

_SYNONYM = 0.95
_LENGTH_MATTERS = 0.3
_HEADING = 1.5
_IN_BOTH = 0.75  # what the weaker of text and heading adds
_AROUND = 0.3  # in an outer heading, the file's name, or a neighbouring passage of the section
_NEIGHBOURS = 3
_USUAL_LENGTH = 35
_CANDIDATES = 250
# Of equal passages, the project's own is shown.
_ORIGINS = {"project": 1.0, "tag": 1.0, "upstream": 0.99, "memory": 0.99, "page": 0.99, "history": 1.0}


@dataclass(frozen=True)
class Ranked:
    row: IndexedPassage
    score: float
    share: float  # of the question's weight, how much the passage and its heading have
    telling: int  # how many of the ideas that they have are neither everyday words nor frequent in the project
    on_topic: bool  # the file's name, an outer heading or the lead-in has one of the ideas


@dataclass(frozen=True)
class _Occurrences:
    """The passages that have some words."""

    text: set[int]
    heading: set[int]
    above: set[int]

    @cached_property
    def anywhere(self) -> set[int]:
        return self.text | self.heading

    def strength(self, row: IndexedPassage, brevity: float) -> float:
        text = brevity if row.id in self.text else 0
        heading = _HEADING if row.id in self.heading else 0
        if text or heading:
            return max(text, heading) + _IN_BOTH * min(text, heading)
        near = range(max(row.first, row.id - _NEIGHBOURS), min(row.last, row.id + _NEIGHBOURS) + 1)
        return _AROUND if row.id in self.above or not self.text.isdisjoint(near) else 0


@dataclass(frozen=True)
class _IdeaMatches:
    idea: Idea
    own: _Occurrences
    any_word: _Occurrences  # its own or a related one
    own_weight: float
    any_weight: float


class Ranking:
    def __init__(self, index: PassageIndex) -> None:
        self._index, self._size = index, index.size()
        self.unique_word = math.log(1 + (self._size + 1) / 2)  # what a word scores that only one passage has
        self._found: dict[frozenset[Phrase], _Occurrences] = {}

    def _find(self, phrases: frozenset[Phrase]) -> _Occurrences:
        if phrases not in self._found:
            columns = (self._index.matching(column, phrases) for column in ("text", "heading", "above"))
            self._found[phrases] = _Occurrences(*columns)
        return self._found[phrases]

    def _rarity(self, found: _Occurrences) -> float:
        return math.log(1 + (self._size + 1) / (len(found.anywhere) + 1))

    def _evidence(self, idea: Idea) -> _IdeaMatches:
        own, any_word = self._find(frozenset([idea.own])), self._find(idea.related | {idea.own})
        rarity = self._rarity(any_word)
        # A word that is rare only because the documents prefer its synonym is not all that telling.
        return _IdeaMatches(idea, own, any_word, idea.weight * (self._rarity(own) + rarity) / 2, idea.weight * rarity)

    def rank(self, ideas: list[Idea]) -> list[Ranked]:
        """The best first."""
        evidence = [self._evidence(idea) for idea in ideas]
        ranked = [self._ranked(row, evidence) for row in self._index.rows(_candidates(evidence))]
        return sorted(ranked, key=lambda one: -one.score)

    def _ranked(self, row: IndexedPassage, evidence: list[_IdeaMatches]) -> Ranked:
        brevity = 1 / (1 + _LENGTH_MATTERS * (min(row.length / _USUAL_LENGTH, 10) - 1))
        score = sum(
            max(one.own_weight * one.own.strength(row, brevity), _SYNONYM * one.any_weight * strength)
            for one in evidence
            if (strength := one.any_word.strength(row, brevity))
        )
        words = [one for one in evidence if not one.idea.guessed and one.idea.weight > 0.5]
        present = [one for one in words if row.id in one.any_word.anywhere]
        share = sum(one.any_weight for one in present) / (sum(one.any_weight for one in words) or 1)
        on_topic = any(row.id in one.any_word.above for one in words if not one.idea.everyday)
        return Ranked(row, score * _ORIGINS[row.origin], share, self._telling(row, present), on_topic)

    def _telling(self, row: IndexedPassage, present: list[_IdeaMatches]) -> int:
        frequent = max(self._size // 4, 10)
        rare = [one for one in present if not one.idea.everyday and len(one.any_word.anywhere) <= frequent]
        return sum(len(one.idea.own) if row.id in one.own.heading else 1 for one in rare)


def _candidates(evidence: list[_IdeaMatches]) -> list[int]:
    """A first, rough choice, so that a large project costs little more than a small one."""
    words = [one for one in evidence if not one.idea.guessed]
    votes: Counter[int] = Counter()
    for one in sorted(words, key=lambda one: len(one.any_word.anywhere)):
        for found, weight in ((one.own, one.own_weight / 4), (one.any_word, one.any_weight)):
            rows = found.anywhere
            for row in rows & votes.keys() if len(votes) > 5 * _CANDIDATES < len(rows) else rows:
                votes[row] = votes.get(row, 0) + round(100 * weight)
    return [row for row, _ in votes.most_common(_CANDIDATES)]
