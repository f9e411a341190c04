"""Find the texts that may be like a given one, without comparing it with all of them."""

from collections import defaultdict
from typing import Generic, TypeVar

from syncer.documents.diff import words

T = TypeVar("T")
_RARE_WORDS = 5
_MOST_PER_WORD = 200


class WordIndex(Generic[T]):
    def __init__(self) -> None:
        self._holders: defaultdict[str, list[T]] = defaultdict(list)
        self._twins: defaultdict[str, list[T]] = defaultdict(list)

    def add(self, text: str, item: T) -> None:
        own = words(text)
        self._twins[" ".join(own)].append(item)
        for word in set(own):
            self._holders[word].append(item)

    def with_same_words(self, text: str) -> list[T]:
        return self._twins.get(" ".join(words(text)), [])

    def sharing_rare_words(self, text: str) -> list[T]:
        rare = sorted(filter(None, map(self._holders.get, dict.fromkeys(words(text)))), key=len)[:_RARE_WORDS]
        groups = [self.with_same_words(text), *rare]
        return list(dict.fromkeys(item for holders in groups for item in holders[:_MOST_PER_WORD]))
