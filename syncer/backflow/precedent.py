"""Memory first: does the template already have this rule, or nearly?"""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from syncer import likeness
from syncer.changes.change import Change
from syncer.disk import File
from syncer.formats.document import Rule
from syncer.formats.markdown import rules
from syncer.formats.registry import is_markdown
from syncer.text import text_of

_FEWEST_WORDS = 3
_SHOWN = 3
_MOST_COMPARED = 2_000  # of more rules than that, only those that share rare words with the change


@dataclass(frozen=True)
class Precedent:
    path: str
    rule: Rule

    def __str__(self) -> str:
        return f"{self.path}:{self.rule.start + 1}"


def find_precedents(changes: Sequence[Change], files: Mapping[str, File]) -> dict[str, Precedent]:
    """By change, the template's nearest rule, other than one that is being edited or removed."""
    prose = [one for one in changes if is_markdown(one.path) and len(likeness.words(one.added)) >= _FEWEST_WORDS]
    leaving = {change.removed for change in changes}
    held = _rules_in(files) if prose else []
    entries = ((one.rule.wording, one) for one in held if one.rule.text not in leaving)
    index = likeness.Index(entries, asked=[change.added for change in prose])
    found = {}
    for change in prose:
        near = [hit for hit in index.nearest(change.added) if hit[0] >= likeness.SAME_SUBJECT]
        if near:
            found[change.id] = max(near, key=lambda hit: (hit[0], hit[1].path == change.path))[1]
    return found


def nearest_rules(changes: Sequence[Change], files: Mapping[str, File]) -> dict[str, list[Precedent]]:
    """By change, the three that are most like it, however little: whoever shares it judges their meaning."""
    held = [
        one for one in _rules_in(files) if one.rule.role == "rule" and one.rule.kind in ("item", "paragraph", "row")
    ]
    distinct = list({one.rule.wording: one for one in reversed(held)}.values())
    if len(distinct) > _MOST_COMPARED:
        index = likeness.Index(((one.rule.wording, one) for one in distinct), asked=[one.added for one in changes])
        distinct = list({one: None for change in changes for _, one in index.nearest(change.added)})
    return {change.id: heapq.nlargest(_SHOWN, distinct, key=partial(_nearness, change.added)) for change in changes}


def _nearness(text: str, one: Precedent) -> float:
    """A long rule is as near as its nearest sentence."""
    return max((likeness.similarity(text, sentence) for sentence in likeness.sentences(one.rule.wording)), default=0)


def _rules_in(files: Mapping[str, File]) -> list[Precedent]:
    texts = {path: text_of(file, path) or "" for path, file in files.items() if is_markdown(path)}
    return [Precedent(path, rule) for path, text in texts.items() for rule in rules(text, path)]
