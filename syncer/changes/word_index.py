"""Find the texts that may be like a given one, without comparing it with all of them."""

from collections import Counter, defaultdict
from typing import Generic, TypeVar

from syncer.diff import words

T = TypeVar("T")
_RARE_WORDS = 8
_MOST_PER_WORD = 1000
_CANDIDATES = 16


class WordIndex(Generic[T]):
    def __init__(self) -> None:
        self._items: list[T] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._twins: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, text: str, item: T) -> None:
        own = words(text)
        self._twins[" ".join(own)].append(len(self._items))
        for word in set(own):
            self._holders[word].append(len(self._items))
        self._items.append(item)

    def has(self, text: str) -> bool:
        """Whether some text has just these words."""
        return " ".join(words(text)) in self._twins

    def sharing_rare_words(self, text: str) -> list[T]:
        """The few that share most of its rarest words."""
        rare = sorted(filter(None, map(self._holders.get, dict.fromkeys(words(text)))), key=len)[:_RARE_WORDS]
        votes = Counter(number for holders in rare for number in holders[:_MOST_PER_WORD])
        numbers = [*self._twins.get(" ".join(words(text)), [])[:_CANDIDATES], *dict(votes.most_common(_CANDIDATES))]
        return [self._items[number] for number in dict.fromkeys(numbers)]
