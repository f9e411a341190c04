"""Memory first: does the template already have this rule, or nearly?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from syncer.changes.change import Change
from syncer.changes.word_index import WordIndex
from syncer.diff import similarity, words
from syncer.disk import File
from syncer.formats.registry import is_markdown

_NEARLY = 0.6
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Precedent:
    path: str
    line: int
    text: str
    exact: bool


def _rules(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if len(words(line)) >= _FEWEST_WORDS]


def find_precedents(changes: Sequence[Change], files: Mapping[str, File]) -> dict[str, Precedent]:
    """By change. It is `exact` if the change only adds, and the template has every line that it adds."""
    prose = [change for change in changes if is_markdown(change.path) and _rules(change.added)]
    leaving = {line for change in changes for line in _rules(change.removed)}
    index: WordIndex[tuple[str, int, str]] = WordIndex()
    for path, file in files.items() if prose else ():
        for number, line in enumerate(file.data.decode("utf-8", "replace").split("\n") if is_markdown(path) else (), 1):
            if line.strip() and line.strip() not in leaving:
                index.add(line, (path, number, line.strip()))
    found = {}
    for change in prose:
        added = [line for line in change.added.split("\n") if line.strip()]
        exact = change.kind == "edit" and not change.removed.strip() and all(map(index.has, added))
        alike = (
            (similarity(rule, held[2]), held)
            for rule in _rules(change.added)
            for held in index.sharing_rare_words(rule)
        )
        score, nearest = max(alike, key=lambda pair: (pair[0], pair[1][0] == change.path), default=(0, ("", 0, "")))
        if score >= _NEARLY:
            found[change.id] = Precedent(*nearest, exact)
    return found
