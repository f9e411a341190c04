"""Recall: was this solved before?"""

import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from syncer.errors import SyncError
from syncer.project.root import find_root
from syncer.recall import words
from syncer.recall.corpus import Corpus, Origin
from syncer.recall.index import PassageIndex, using_index
from syncer.recall.overwritten import UNCOMMITTED, OverwrittenContext
from syncer.recall.passages import PassageLocation, without_secrets
from syncer.recall.project_files import ProjectFiles, TagReasons
from syncer.recall.question import ideas
from syncer.recall.ranking import Ranked, Ranking
from syncer.recall.unpulled import UnpulledRules, template_documents

_QUESTION_CHARACTERS = 2000
_SHOWN_CHARACTERS = 1200
_SAME_SECTION = 0.75  # each further passage of a section counts for less, so that the first few differ
_NOT_ASKED = re.compile(r"(?s)```.*?(?:```|\Z)")
_SENTENCE_END = re.compile(r"[.?!;]\s|[。？！；\n]")
_SENTENCES = 4  # from each end of a long prompt
_PROMPT_SECONDS = 2
_PROMPT_HITS = 3
_PROMPT_CANDIDATES = 8
_STRIKING_SCORE = 18  # such as two rare words that are both in a heading and in the text under it


@dataclass(frozen=True)
class Hit:
    path: str
    line: int
    heading: str
    text: str
    origin: Origin
    note: str  # where it is, if not in the file as it stands


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    unread: list[str]  # what could not be searched, and why


def _todays_corpora(root: Path) -> list[Corpus]:
    return [ProjectFiles(root, template_documents(root)), TagReasons(root)]


def prepare(root: Path) -> None:
    """Index ahead of the first prompt, which has no time for a large project."""
    UnpulledRules(root)
    using_index(root, lambda index: [index.update(corpus, math.inf) for corpus in _todays_corpora(root)], patience=10)


def recall(start: Path, question: str, limit: int) -> SearchResult:
    root = find_root(start)
    unpulled = UnpulledRules(root)
    corpora: list[Corpus] = [*_todays_corpora(root), OverwrittenContext(root), unpulled]
    question = question[:_QUESTION_CHARACTERS]

    def search(index: PassageIndex) -> SearchResult:
        unread = [problem for corpus in corpora for problem in index.update(corpus, math.inf)]
        hits = _hits(_varied(Ranking(index).rank(ideas(question))), corpora, question)
        return SearchResult(list(islice(hits, limit)), list(dict.fromkeys(unread)))

    return using_index(root, search, patience=10)


def bearing_on(root: Path, prompt: str) -> list[Hit]:
    """The few passages that clearly bear on a prompt, from what the project holds today."""
    questions = [found for found in map(ideas, _parts(prompt)) if sum(len(i.own) for i in found if not i.everyday) > 1]
    if not questions:
        return []
    corpora = _todays_corpora(root)
    origins = {corpus.origin for corpus in corpora}
    deadline = time.monotonic() + _PROMPT_SECONDS

    def search(index: PassageIndex) -> list[Hit]:
        for corpus in corpora:
            index.update(corpus, deadline)
        ranking = Ranking(index)
        ranked = ([one for one in ranking.rank(question) if one.row.origin in origins] for question in questions)
        clear = sorted((one for answers in ranked for one in _clear(answers)), key=lambda one: -one.score)
        close = [one for one in clear if one.score >= 0.45 * clear[0].score]
        return list(islice(_hits(_varied(close), corpora, prompt[:_QUESTION_CHARACTERS]), _PROMPT_HITS))

    return using_index(root, search, patience=0.5)


def _parts(prompt: str) -> list[str]:
    """Its sentences, and the whole if that is short. A long prompt matches something by chance."""
    if len(prompt) > 10 * _QUESTION_CHARACTERS:
        prompt = f"{prompt[:_QUESTION_CHARACTERS]}\n{prompt[-_QUESTION_CHARACTERS:]}"
    sentences = [one[:400] for one in _SENTENCE_END.split(_NOT_ASKED.sub("\n", prompt)) if one.strip()]
    whole = [" ".join(sentences)] if len(sentences) <= _SENTENCES else []
    return list(dict.fromkeys([*whole, *sentences[:_SENTENCES], *sentences[-_SENTENCES:]]))


def _clear(ranked: list[Ranked]) -> list[Ranked]:
    """Nothing, unless one of the best has several telling words and a good part of the question."""
    best = [one for one in ranked[:_PROMPT_CANDIDATES] if one.telling >= 2]
    is_clear = (one.share >= (0.4 if one.telling > 2 or one.score > _STRIKING_SCORE else 0.55) for one in best)
    return best if any(is_clear) else []


def _varied(ranked: list[Ranked]) -> list[Ranked]:
    seen: Counter[int] = Counter()
    scores = []
    for one in ranked:
        scores.append(one.score * _SAME_SECTION ** min(seen[one.row.first], 2))
        seen[one.row.first] += 1
    return [ranked[at] for at in sorted(range(len(ranked)), key=lambda at: -scores[at])]


def _hits(ranked: Iterable[Ranked], corpora: list[Corpus], question: str) -> Iterator[Hit]:
    """Each with its text, read now. What an earlier hit has already said is left out."""
    by_origin = {corpus.origin: corpus for corpus in corpora}
    texts: dict[tuple[str, ...], list[str]] = {}
    said: set[str] = set()
    for one in ranked:
        origin, (name, place) = one.row.origin, one.row.source_and_place
        if (key := (origin, name, place.path)) not in texts:
            try:
                texts[key] = by_origin[origin].lines(name, place)
            except (SyncError, OSError):  # changed under our hands
                texts[key] = []
        own = [line.strip() for line in texts[key][place.start : place.end]]
        if not said.issuperset(own):
            said.update(own)
            text = _excerpt("".join(texts[key][place.start : place.end]).rstrip(), question)
            yield Hit(place.path, place.start + 1, _heading(texts[key], place), text, origin, _note(origin, name))


def _heading(document: list[str], place: PassageLocation) -> str:
    title = "" if place.heading is None else document[place.heading]
    if place.blob:  # only the overwritten lines were read when it was indexed
        above = next((line for line in reversed(document[: place.start + 1]) if line.startswith("#")), "")
        title = "".join(without_secrets(above))
    return title.strip().lstrip("#").strip()[:200]


def _note(origin: Origin, name: str) -> str:
    if origin == "history":
        return "overwritten since the last commit" if name == UNCOMMITTED else f"overwritten in commit {name[:7]}"
    return {"upstream": "upstream, not pulled yet", "tag": "the reason for a tag"}.get(origin, "")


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
