"""A question as the ideas in it, each with the other words that a document might use for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache as once
from itertools import groupby, pairwise
from pathlib import Path

from syncer import cache
from syncer.recall.words import is_unspaced, pairs, stems, tokens
from syncer.stamps import stamp

Phrase = tuple[str, ...]  # stems
_LONGEST = 4  # words of an English phrase, or characters of a Chinese word
_MOST_IDEAS = 60
QUESTION_CHARACTERS = 2000
_WORD_LIST = Path(__file__).with_name("vocabulary.txt")


@dataclass(frozen=True)
class Idea:
    own: Phrase
    related: frozenset[Phrase] = frozenset()
    weight: float = 1
    everyday: bool = False
    guessed: bool = False  # Chinese characters that are probably no word: they can only reorder what others found


@dataclass(frozen=True)
class _WordList:
    filler: set[str]
    everyday: set[Phrase]
    groups: dict[Phrase, list[list[Phrase]]]  # the lines of synonyms that each is on

    def has(self, word: str) -> bool:
        return (word,) in self.groups or (word,) in self.everyday

    def idea(self, own: Phrase, weight: float = 1) -> Idea:
        related = frozenset(phrase for group in self.groups.get(own, ()) for phrase in group)
        return Idea(own, related - {own}, weight, own in self.everyday)


@once
def _vocabulary() -> _WordList:
    return cache.remember("vocabulary", stamp(str(_WORD_LIST)), _read_vocabulary)


def _read_vocabulary() -> _WordList:
    sections: defaultdict[str, list[list[str]]] = defaultdict(list)
    section = ""
    for line in _WORD_LIST.read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        else:
            sections[section].append(line.split())
    entries = [entry for name in ("everyday", "synonyms") for line in sections[name] for entry in line]
    words = [word for entry in entries for word in entry.split("-")]
    stem_of = dict(zip(words, stems(words), strict=True))
    phrases = {entry: tuple(stem_of[word] for word in entry.split("-")) for entry in entries}
    groups: defaultdict[Phrase, list[list[Phrase]]] = defaultdict(list)
    for synonyms in sections["synonyms"]:
        group = [phrases[entry] for entry in synonyms]
        for member in group:
            groups[member].append(group)
    filler = {word for line in sections["filler"] for word in line}
    return _WordList(filler, {phrases[entry] for line in sections["everyday"] for entry in line}, dict(groups))


def ideas(question: str) -> list[Idea]:
    found: dict[Phrase, Idea] = {}
    words = tokens(question)
    for unspaced, run in groupby(words, is_unspaced):
        for idea in (idea for one in run for idea in _chinese(one)) if unspaced else _english(list(run)):
            if idea.own not in found or found[idea.own].guessed:
                found[idea.own] = idea
    if all(idea.guessed for idea in found.values()):  # nothing but filler, so the filler must be meant
        found = {(stem,): Idea((stem,), everyday=True) for stem in stems(words)}
    return sorted(found.values(), key=lambda idea: idea.guessed)[:_MOST_IDEAS]


def _english(words: list[str]) -> Iterator[Idea]:
    vocabulary, stemmed = _vocabulary(), stems(words)
    at = 0
    while at < len(words):
        candidates = (tuple(stemmed[at : at + size]) for size in range(_LONGEST, 1, -1))
        own = next((phrase for phrase in candidates if phrase in vocabulary.groups), (stemmed[at],))
        content = [stemmed[i] for i in range(at, at + len(own)) if words[i] not in vocabulary.filler]
        if own[1:]:
            yield vocabulary.idea(own)
        yield from (vocabulary.idea((stem,), 0.4 if own[1:] else 1) for stem in content)
        at += len(own)


def _chinese(run: str) -> Iterator[Idea]:
    """Known words are taken whole. What lies between them is searched in pairs of characters, and singly."""
    vocabulary = _vocabulary()
    parts = list(_segments(run))
    for known, group in groupby(parts, lambda part: len(part) > 1 or part in vocabulary.filler):
        if known:
            yield from (vocabulary.idea((word,)) for word in group if word not in vocabulary.filler)
            continue
        stretch = "".join(group)
        yield from (Idea((pair,), weight=1 if len(stretch) == 2 else 0.6) for pair in pairs(stretch))
        for character in stretch:
            is_word = vocabulary.has(character) or character == run
            yield vocabulary.idea((character,), 0.6) if is_word else Idea((character,), weight=0.2, guessed=True)
    for left, right in pairwise(parts):  # a word that the vocabulary cut in two
        if not {left, right} <= vocabulary.filler:
            yield Idea((left[-1] + right[0],), weight=0.4, guessed=len(left + right) > 2)


def _segments(run: str) -> Iterator[str]:
    """The longest known word at each place, else one character."""
    vocabulary = _vocabulary()
    at = 0
    while at < len(run):
        candidates = (run[at : at + size] for size in range(_LONGEST, 1, -1))
        word = next((word for word in candidates if word in vocabulary.filler or vocabulary.has(word)), run[at])
        yield word
        at += len(word)
