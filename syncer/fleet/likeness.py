"""Whether two changes to prose say nearly the same, and an index that finds such pairs without trying them all."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise

from syncer.diff import overlap, words

_FILLER = re.compile(
    "an?|the|all|any|each|every|always|please|first|do|does|don|t|not|never|must|should|you|your|we|our|it|its|is|are"
    "|be|to|of|in|on|for|and|that|this|[的了之先要请都再须必务]"
)
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=(\w))\1?(?:ing|ed)|e?s|e)$")
_STEM_LETTERS = 7
# Each of these turns a rule into another, however alike the rest is. So does a number.
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|cannot|without|avoid|forbid\w*)\b|n['’]t|禁止|避免|[不别勿]")
_REVERSAL = re.compile(r"(?i)\b(?:after|disable|deny|exclude|optional|unless|skip)|后")
_CODE = re.compile(r"`([^`\n]+)`")
# The share of words in common, where one only says more, and where each has a word that the other lacks.
_ELABORATED, _REWORDED = 0.7, 0.8
_KEYS_EACH, _HOLDERS_EACH, _COMPARED = 8, 16, 6  # these bound the work for one change


@dataclass(frozen=True, eq=False)
class Meaning:
    """Of an edit, only the words that it puts in or takes out count: two edits of one paragraph share all the rest."""

    stance: Hashable
    order: list[str]
    stems: Counter[str]
    code: frozenset[str]

    @classmethod
    def of(cls, removed: str, added: str) -> "Meaning":
        order = _stems(added)
        old, new = Counter(_stems(removed)), Counter(order)
        numbers = frozenset(number for word in words(added) for number in re.findall(r"\d+", word))
        stance = len(_NEGATION.findall(added)), frozenset(_REVERSAL.findall(added.lower())), numbers
        stems = new - old + Counter({f"-{stem}": count for stem, count in (old - new).items()})
        return cls(stance, order, stems, frozenset(_CODE.findall(added)))

    def terms(self) -> list[Hashable]:
        pairs = (pair for pair in pairwise(self.order) if pair[0] in self.stems)
        return [*self.stems, *dict.fromkeys(pairs)]

    def likeness(self, other: "Meaning") -> float:
        """From 0, for another rule, to 1."""
        if self.stance != other.stance or (self.code - other.code and other.code - self.code) or self._swaps(other):
            return 0
        shared = overlap(self.stems, other.stems)
        return shared * (
            shared >= (_REWORDED if self.stems - other.stems and other.stems - self.stems else _ELABORATED)
        )

    def _swaps(self, other: "Meaning") -> bool:
        """As "prefer tabs over spaces" does with "prefer spaces over tabs"."""
        moved = [at for at, (one, two) in enumerate(zip(self.order, other.order, strict=False)) if one != two]
        return self.stems == other.stems and len(moved) == 2 and moved[1] - moved[0] > 1


def _stems(text: str) -> list[str]:
    kept = (word for word in words(text) if not _FILLER.fullmatch(word))
    return [_ENDING.sub("", word)[:_STEM_LETTERS] for word in kept]


class Index:
    """Files each meaning under its rarest words and pairs of words."""

    def __init__(self, everything: Iterable[Meaning]) -> None:
        self._uses = Counter(key for meaning in everything for key in meaning.terms())
        self._holders: defaultdict[Hashable, deque[Meaning]] = defaultdict(lambda: deque(maxlen=_HOLDERS_EACH))

    def _rarest(self, meaning: Meaning) -> list[tuple[Hashable, Hashable]]:
        keys = sorted(meaning.terms(), key=lambda key: (self._uses[key], str(key)))
        return [(meaning.stance, key) for key in keys if self._uses[key] > 1][:_KEYS_EACH]

    def add(self, meaning: Meaning) -> None:
        for key in self._rarest(meaning):
            self._holders[key].append(meaning)

    def alike(self, meaning: Meaning) -> list[Meaning]:
        """Those added so far that say nearly the same, the nearest first."""
        met = Counter(other for key in self._rarest(meaning) for other in self._holders.get(key, ()))
        scores = {other: meaning.likeness(other) for other, _ in met.most_common(_COMPARED)}
        return sorted(filter(scores.__getitem__, scores), key=lambda other: -scores[other])
