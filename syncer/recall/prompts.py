"""The few passages that clearly bear on a prompt. benchmarks/recall_hook.py measures the weights."""

import re
import time
from pathlib import Path

from syncer.recall.corpus import Corpus
from syncer.recall.hits import Hit, best_hits, is_close
from syncer.recall.index import PassageIndex, using_index
from syncer.recall.pages import TemplatePages
from syncer.recall.project_files import project_corpora
from syncer.recall.question import QUESTION_CHARACTERS, ideas
from syncer.recall.ranking import Ranked, Ranking

_NOT_ASKED = re.compile(r"(?s)```.*?(?:```|\Z)")
_SENTENCE_END = re.compile(r"[.?!;]\s|[。？！；\n]")
_SENTENCES = 4  # from each end of a long prompt
_INDEXING_SECONDS = 2
_HITS = 3
_CANDIDATES = 8
_CLEAR = 4.55  # the confidence from which the hook speaks
_KIND_OF_PROMPT = 0.75
_ASKS = re.compile(
    r"(?i)[?？]|\b(?:how|why|where|which|what|should we)\b|吗|怎么|为什么|哪|如何|多少|[会能要]不[会能要]"
)
_POINTS_AT_CODE = re.compile(
    r"(?i)\b(?:this(?! project| repo)|these|here)\b|这(?:个(?!项目)|[段两几里些])|那[个段]|刚才"
)


def bearing_on(root: Path, prompt: str) -> list[Hit]:
    """From what the project holds today, and the pages that it has pulled."""
    questions = [found for found in map(ideas, _parts(prompt)) if sum(len(i.own) for i in found if not i.everyday) > 1]
    if not questions:
        return []
    pages, needed = TemplatePages(root), _confidence_needed(prompt[:QUESTION_CHARACTERS])
    corpora: list[Corpus] = [*project_corpora(root), pages]
    origins = {corpus.origin for corpus in corpora}
    deadline = time.monotonic() + _INDEXING_SECONDS

    def may_quote(one: Ranked) -> bool:
        return one.row.source_and_place[0] in pages.pulled if one.row.origin == "page" else one.row.origin in origins

    def search(index: PassageIndex) -> list[Hit]:
        for corpus in corpora:
            index.update(corpus, deadline)
        ranking = Ranking(index)
        ranked = (list(filter(may_quote, ranking.rank(question))) for question in questions)
        clear = [one for answers in ranked for one in _clear(answers, ranking.unique_word, needed)]
        clear.sort(key=lambda one: -one.score)
        return best_hits(
            [one for one in clear if is_close(one, clear[0])], corpora, prompt[:QUESTION_CHARACTERS], _HITS
        )

    return using_index(root, search, patience=0)


def _parts(prompt: str) -> list[str]:
    """Its sentences, and the whole if that is short. A long prompt matches something by chance."""
    if len(prompt) > 10 * QUESTION_CHARACTERS:
        prompt = f"{prompt[:QUESTION_CHARACTERS]}\n{prompt[-QUESTION_CHARACTERS:]}"
    sentences = [one[:400] for one in _SENTENCE_END.split(_NOT_ASKED.sub("\n", prompt)) if one.strip()]
    whole = [" ".join(sentences)] if len(sentences) <= _SENTENCES else []
    return list(dict.fromkeys([*whole, *sentences[:_SENTENCES], *sentences[-_SENTENCES:]]))


def _confidence_needed(prompt: str) -> float:
    """A document is more likely to answer a question than a request about the code in view."""
    needed = _CLEAR
    if _ASKS.search(prompt):
        needed -= _KIND_OF_PROMPT
    if _POINTS_AT_CODE.search(prompt):
        needed += _KIND_OF_PROMPT
    return needed


def _clear(ranked: list[Ranked], unique_word: float, needed: float) -> list[Ranked]:
    """Nothing, unless one of the best is clear."""
    best = [one for one in ranked[:_CANDIDATES] if one.telling]
    return best if any(_confidence(one, unique_word) >= needed for one in best if one.telling >= 2) else []


def _confidence(one: Ranked, unique_word: float) -> float:
    """One point for each telling word, and others that are worth about as much."""
    return min(one.telling, 4) + one.score / unique_word / 2 + one.share + (1 if one.on_topic else 0)
