"""How alike two wordings are: the one measure, the one index, and every threshold.

Likeness may rank, group, pair an edit with its original, or turn a merge into a conflict. It never removes or sends.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from syncer.text import ascii_words

T = TypeVar("T")

REPLACED_IN_PLACE = 0.25  # one rule stands where another stood, and is taken for its rewording
SAME_LINE = 0.4  # a line with a date or a secret in it, in two versions of a template
EDITED = 0.5  # among several rules that came and went at one place, this one is an edit of that
EDITED_AND_MOVED = 0.75  # the same for a rule that stands elsewhere
SAME_SUBJECT = 0.6  # two new rules may be two wordings of one
SAME_SUBJECT_NAMED_APART = 0.8  # rows and terms that name different things share much of their wording anyway
NEARLY_THE_SAME = 0.7  # worth showing together, or calling a small fix
EDITED_LINE = 0.8  # of any file, by its characters in order, when a project's base is searched for
CONTAINED = 0.85  # the share of one wording that another must have to hold it
RECOGNISED = 0.6  # a sentence that a proposal's merge brought is the one that was sent
STILL_PRIVATE = 0.5  # the share of a `project` rule's words by which it is known after an edit

_RARE_WORDS, _MOST_PER_WORD, _CANDIDATES = 8, 50, 12  # these bound the work of one look-up
_COMPARED_WORDS = 2_000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\udc80-\udcff"  # kana, Chinese, and bytes that are not UTF-8
_WORD = f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+"  # slow to compile, so that waits until it is needed
_CODE_OR_STOP = re.compile(
    r"`[^`]*+`|\b(?:e\.g|i\.e|vs|etc|cf)\.|(?P<stop>[.!?][*_\")]*+(?=\s+[^\sa-z])|;(?=\s)|[。！？；][*_”）]*+"
    r"|\S(?= *\n\s*(?:@\S+ *(?:\n|$)|\*\*[^*\n]+(?:\*\*[:：]|[:：]\*\*))))"  # before an import, or a line with a label
)
_NEGATION = re.compile(
    r"(?i)\b(?:do(?:es)? not|not|no|never|cannot|without|avoid|forbid\w*)\b|\b\w+n['’]t\b"
    r"|禁止|严禁|禁用|避免|不要|不得|[不别勿]|[❌❎✖✗✘🚫⛔🛑🙅👎]|~~(?=\w)|:(?:x|no_entry\w*):"
)
_REVERSAL = re.compile(
    r"\b(?:after|disable|deny|exclude|optional|unless|skip|anti|bad\b|bann|block(?:ed|list)|danger|deprecat|disallow"
    r"|discourag|former|legacy|mistake|non\b|obsolete|old\b|outdated|pitfall|prohibit|removed|unsafe|unsupported|wrong)"
    r"|[后反旧]|危险|错误|[废弃]|过时"
)
_ARTICLES = ("a", "an", "the", "and", "的")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e?s|e)$")
_FILLER = re.compile(
    "a|an|the|all|any|each|every|always|never|not|no|do|does|don|must|should|can|may|you|your|we|our|it|its|is|are|be"
    "|to|of|in|on|at|by|for|from|with|and|or|so|if|as|that|this|when|before|after|use|only"
)
_NUMBERING = re.compile(
    r"^(?:(?:step|phase|part|第) ?)?(?:\d+(?:\.\d+)*[a-z]?|[一二三四五六七八九十]+(?=[、步]))[.:)、步]?", re.I
)
_MODALITY = re.compile(r"(?i)\b(?:always|do|must|should|may|only)\b|必须|总是|永远|可以|要|\d+")


def words(text: str) -> list[str]:
    """In lower case, without punctuation. Each Chinese character is one."""
    return ascii_words(text) if text.isascii() else re.findall(_WORD, text.casefold())


def sentences(text: str) -> list[str]:
    """Each with the space before it, so that together they are the text."""
    stops = [match.end() for match in _CODE_OR_STOP.finditer(text) if match["stop"]]
    return [text[start:end] for start, end in pairwise(sorted({0, *stops, len(text)}))]


@lru_cache(maxsize=20_000)
def _pieces(text: str) -> frozenset[str]:
    """Each word's letters in threes, so that endings matter little, and Chinese characters in twos."""
    found = words(text)[:_COMPARED_WORDS]
    pairs = (one + two for one, two in pairwise(found) if len(one + two) == 2)
    return frozenset([*(f" {word} "[at : at + 3] for word in set(found) for at in range(len(word))), *pairs])


def similarity(one: str, other: str) -> float:
    """From 0 to 1, whatever the word order and letter case."""
    if one == other:
        return 1.0
    first, second = _pieces(one), _pieces(other)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def is_an_edited_line(one: bytes, other: bytes) -> bool:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(one, other) >= EDITED_LINE


def share_of(part: str, whole: str) -> float:
    """From 0 to 1, how much of `part` is in `whole`."""
    return len(_pieces(part) & _pieces(whole)) / (len(_pieces(part)) or 1)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def polarity(text: str) -> tuple[int, frozenset[str]]:
    """Its negations, and the words that turn a rule into its opposite."""
    return len(_NEGATION.findall(text)), frozenset(_REVERSAL.findall(text.lower()))


def stance(text: str) -> tuple[int, frozenset[str]]:
    """What turns a rule into another, however alike the rest is: its polarity and its numbers."""
    negations, opposites = polarity(text)
    return negations, opposites.union(re.findall(r"\d+", text))


def same_subject(one: str, other: str, threshold: float = SAME_SUBJECT) -> bool:
    """Whether two rules seem to speak of one thing, be it to say the opposite."""
    subjects = [set(words(_MODALITY.sub(" ", _NEGATION.sub(" ", text)))) for text in (one, other)]
    return subjects[0] == subjects[1] or similarity(one, other) >= threshold


def is_a_swap(one: str, other: str) -> bool:
    """As "prefer tabs over spaces" is of "prefer spaces over tabs"."""
    first, second = words(one), words(other)
    moved = [at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]]
    return sorted(first) == sorted(second) and len(moved) == 2 and moved[1] - moved[0] > 1


def is_filler(word: str) -> bool:
    return bool(_FILLER.fullmatch(word))


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def stems(text: str) -> set[str]:
    """Of the words that say something."""
    return {stem(word) for word in words(text) if not is_filler(word)}


def without_numbering(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def _symbols(text: str) -> set[str]:
    """A red light in place of a green one is another word."""
    return {sign for sign in text if unicodedata.category(sign) == "So"}


def says_the_same(one: str, other: str) -> bool:
    """For headings and labels, where any word may decide: they differ in numbering, articles or an ornament at most."""
    one, other = without_numbering(one), without_numbering(other)
    first, second = ([stem(word) for word in words(text) if word not in _ARTICLES] for text in (one, other))
    signs = _symbols(one), _symbols(other)
    return first == second and stance(one) == stance(other) and (signs[0] <= signs[1] or signs[1] <= signs[0])


class Index(Generic[T]):
    """Finds the texts that may be like a given one, without comparing it with all of them.

    It is built faster, and much smaller, if it knows which texts it will be `asked` about.
    """

    def __init__(self, entries: Iterable[tuple[str, T]] = (), asked: Iterable[str] | None = None) -> None:
        self._wanted = None if asked is None else {term for text in asked for term in _terms(text)}
        self._entries: list[tuple[str, T]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for text, item in entries:
            self.add(text, item)

    def add(self, text: str, item: T) -> None:
        for term in _terms(text) if self._wanted is None else self._wanted.intersection(_terms(text)):
            self._holders[term].append(len(self._entries))
        self._entries.append((text, item))

    def nearest(self, text: str) -> list[tuple[float, T]]:
        """The few that share most of its rarest words, each with its similarity, the most alike first."""
        rare = sorted(filter(None, map(self._holders.get, _terms(text))), key=len)[:_RARE_WORDS]
        votes = Counter(number for holders in rare for number in holders[:_MOST_PER_WORD])
        found = (self._entries[number] for number, _ in votes.most_common(_CANDIDATES))
        return sorted(((similarity(text, other), item) for other, item in found), key=lambda hit: -hit[0])


def _terms(text: str) -> dict[str, None]:
    """Pairs of words stay rare where every single word is common."""
    found = words(text)[:_COMPARED_WORDS]
    return dict.fromkeys([*found, *map(" ".join, pairwise(found))])
