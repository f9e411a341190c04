"""Recall: was this solved before?"""

import math
from dataclasses import dataclass
from pathlib import Path

from syncer.project.root import find_root
from syncer.recall.corpus import Corpus
from syncer.recall.first_index import indexing_meanwhile
from syncer.recall.hits import Hit, best_hits
from syncer.recall.index import PassageIndex, using_index
from syncer.recall.memories import AgentMemories
from syncer.recall.overwritten import OverwrittenContext
from syncer.recall.pages import TemplatePages
from syncer.recall.project_files import project_corpora
from syncer.recall.question import QUESTION_CHARACTERS, ideas
from syncer.recall.ranking import Ranking
from syncer.recall.unpulled import UnpulledRules


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    unread: list[str]  # what could not be searched, and why


def prepare(root: Path) -> None:
    """Index ahead of the first prompt, which has no time for a large project."""
    UnpulledRules(root)
    corpora: list[Corpus] = [*project_corpora(root), TemplatePages(root)]
    using_index(root, lambda index: [index.update(corpus, math.inf) for corpus in corpora], patience=10)


def recall(start: Path, question: str, limit: int) -> SearchResult:
    root = find_root(start)
    with indexing_meanwhile(root):
        unpulled, memories = UnpulledRules(root), AgentMemories(root)
    corpora: list[Corpus] = [*project_corpora(root), OverwrittenContext(root), unpulled, TemplatePages(root), memories]
    question = question[:QUESTION_CHARACTERS]

    def search(index: PassageIndex) -> SearchResult:
        unread = [problem for corpus in corpora for problem in index.update(corpus, math.inf)]
        hits = best_hits(Ranking(index).rank(ideas(question)), corpora, question, limit)
        return SearchResult(hits, list(dict.fromkeys([*unread, *memories.skipped])))

    return using_index(root, search, patience=10)
