"""What turns a blend back into a conflict. An agent obeys a rule that is silently wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from syncer.diff import overlap, wording, words
from syncer.merge.outline import indent, marker

_SAME_RULE = 0.6
_SAME_RULE_RENAMED = 0.8  # rows and terms that name different things share much of their wording anyway
_CANDIDATES = 50  # a rule is compared with at most this many of the other side's, those that share its rarest words
_NEGATIONS = frozenset(
    words("always never not no don t do must should may only 不 要 别 勿 禁 止 必 须 总 是 永 远 可 以")
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_NUMBERED_HEADING = re.compile(r"(#{1,6} +(?:[^\W\d]+[ -]?)?\d+(?:\.\d+)*[a-z]?)(?![\d.]*\d)")
_NUMBERED_ITEM = re.compile(r"([ \t]*\d{1,9})[.)] ")
_NAME = re.compile(
    r"""\s*+(
      \|[^|]++(?=\|)                                              # the first cell of a row
    | [-*+]\ +(?:\*\*[^*]++(?<=[:：])\*\*                        # a term that opens an item
              | (?:\*\*[^*]++\*\*|`[^`]++`)(?=\ ?[:：—–]|\ -\ ))
    | \[[^\]]++\]:                                               # a link's label
    | [\w."-]++\ ?[:=](?!/)                                      # a key
    )""",
    re.VERBOSE,
)
_FENCES = ("```", "~~~")


class _Statement(NamedTuple):
    words: list[str]
    wording: Counter[str]
    name: set[str]

    @classmethod
    def of(cls, rule: str) -> "_Statement":
        named = _NAME.match(rule)
        return cls(
            words(rule), wording(rule), {word for word in words(named[1]) if not word.isdigit()} if named else set()
        )


def two_wordings(ours: Iterable[str], theirs: Iterable[str], alike: float = _SAME_RULE) -> bool:
    """Whether a rule of ours and one of theirs seem to speak of the same thing."""
    others = list(map(_Statement.of, theirs))
    having: defaultdict[str, list[int]] = defaultdict(list)
    for index, other in enumerate(others):
        for word in set(other.words):
            having[word].append(index)
    for own in map(_Statement.of, ours if others else ()):
        candidates: set[int] = set()
        for word in sorted(set(own.words), key=lambda word: (len(having[word]), word)):
            candidates.update(having[word][: _CANDIDATES - len(candidates)])
        if any(_same_subject(own, others[index], alike) for index in candidates):
            return True
    return False


def _same_subject(one: _Statement, two: _Statement, alike: float) -> bool:
    if all(word in _NEGATIONS or word.isdigit() for word in {*one.words} ^ {*two.words}):
        return True
    is_named_apart = one.name - two.name and two.name - one.name
    return overlap(one.wording, two.wording) >= (max(alike, _SAME_RULE_RENAMED) if is_named_apart else alike)


def shape(line: str) -> tuple[int, str, int]:
    """The conventions that a line follows: its indentation, its kind of marker, and its number of cells."""
    return indent(line), re.sub(r"\d+|\s", "", marker(line)), cell_count(line)


def cell_count(line: str) -> int:
    return len(_CELL_EDGE.findall(line)) if line.lstrip().startswith("|") else 0


def is_flawed(blend: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether the lines double a name or number, or break a table or a fence, as neither side's lines do."""
    allowed = _flaws(ours) | _flaws(theirs)
    if _flaws(blend) - allowed:
        return True
    labels = _labels(ours) | _labels(theirs)
    return any(count > 1 >= labels[label] for label, count in _labels(blend).items())


def _flaws(text: Sequence[str]) -> Counter[str]:
    cells = list(map(cell_count, text))
    fences = sum(line.lstrip().startswith(_FENCES) for line in text)
    ragged = sum(0 < one != two > 0 for one, two in pairwise(cells))
    return Counter({"ragged": ragged, f"fences {fences % 2}": 1})


def _labels(text: Sequence[str]) -> Counter[tuple[str, ...]]:
    """The names and numbers that the lines give, each within the line that it stands under."""
    labels: Counter[tuple[str, ...]] = Counter()
    heading, parents = "", [(-1, "")]
    for line in filter(str.strip, text):
        while parents[-1][0] >= indent(line):
            parents.pop()
        if numbered := _NUMBERED_HEADING.match(line):
            labels[numbered[1],] += 1
        elif (named := _NUMBERED_ITEM.match(line) or _NAME.match(line)) and words(named[1]):
            labels[heading, parents[-1][1], "".join(named[1].split()).casefold()] += 1
        heading = line if line.startswith("#") else heading
        parents.append((indent(line), line))
    return labels
