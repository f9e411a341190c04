"""Ranked passages as hits: which to show, in what order, and with their text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.recall import words
from syncer.recall.corpus import Corpus, Origin, PassageLocation
from syncer.recall.ranking import Ranked

_SHOWN_CHARACTERS = 1200
_SAME_SECTION = 0.75  # each further passage of a section counts for less, so that the first few differ
_PAST = 0.85
_FIRST_FEW = 3
_SAME_MATTER = 0.45  # with this share of the best score, a passage is taken to speak of the same thing


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    heading: str
    text: str
    origin: Origin
    note: str  # where it is, if not in the file as it stands


def best_hits(ranked: list[Ranked], corpora: list[Corpus], question: str, limit: int) -> list[Hit]:
    found = list(islice(_with_text(_varied(ranked), corpora, question), max(limit, _FIRST_FEW)))
    first = [(one, hit) for one, hit in found[:_FIRST_FEW] if is_close(one, found[0][0])]
    others = [hit for one, hit in found if (one, hit) not in first]
    return [*(hit for _, hit in sorted(first, key=lambda pair: _age(pair[0]))), *others][:limit]


def is_close(one: Ranked, best: Ranked) -> bool:
    return one.score >= _SAME_MATTER * best.score


def _age(one: Ranked) -> tuple[bool, bool, int]:
    """What holds today comes first, then context.md's entries from the latest back, then what was overwritten."""
    _, place = one.row.source_and_place
    return place.is_past, bool(place.blob), -place.start if place.is_past and place.path == CONTEXT_FILE else 0


def _varied(ranked: list[Ranked]) -> list[Ranked]:
    """All of the past counts as one section, so that a matter that was often discussed cannot crowd out its outcome."""
    seen: Counter[int | None] = Counter()
    scores = []
    for one in ranked:
        section = None if one.row.source_and_place[1].is_past else one.row.first
        scores.append(one.score * (_PAST if section is None else 1) * _SAME_SECTION ** min(seen[section], 2))
        seen[section] += 1
    return [ranked[at] for at in sorted(range(len(ranked)), key=lambda at: -scores[at])]


def _with_text(ranked: Iterable[Ranked], corpora: list[Corpus], question: str) -> Iterator[tuple[Ranked, Hit]]:
    """The text is read now. What an earlier hit has already said is left out, and so is more of the same page."""
    by_origin = {corpus.origin: corpus for corpus in corpora}
    texts: dict[tuple[str, ...], list[str]] = {}
    said = {""}
    for one in ranked:
        corpus, (name, place) = by_origin[one.row.origin], one.row.source_and_place
        if (key := (corpus.origin, name, place.path)) not in texts:
            texts[key] = _document(corpus, name, place)
        elif corpus.origin == "page":
            continue
        own = texts[key][place.start : place.end]
        if not said.issuperset(map(str.strip, own)):
            said.update(map(str.strip, own))
            heading, text = _heading(texts[key], place), _excerpt("".join(own).rstrip(), question)
            yield one, Hit(place.path, place.start + 1, heading, text, corpus.origin, corpus.note(name))


def _document(corpus: Corpus, name: str, place: PassageLocation) -> list[str]:
    try:
        return corpus.lines(name, place)
    except (SyncError, OSError):  # changed under our hands
        return []


def _heading(document: list[str], place: PassageLocation) -> str:
    title = "" if place.heading is None else document[place.heading]
    if place.blob:  # only the overwritten lines were read when it was indexed
        title = next((line for line in reversed(document[: place.start + 1]) if line.startswith("#")), "")
    return title.strip().lstrip("#").strip()[:200]


def _excerpt(text: str, question: str) -> str:
    """Of a very long line, the part around the question's rarest word."""
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    lowered = text.lower()
    asked = [
        piece
        for word in words.tokens(question)[:20]
        for piece in (words.is_unspaced(word) and words.pairs(word)) or [word]
    ]
    rarest = min((piece for piece in asked if piece in lowered), key=lowered.count, default="")
    start = max(0, lowered.find(rarest) - _SHOWN_CHARACTERS // 4)
    end = start + _SHOWN_CHARACTERS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
