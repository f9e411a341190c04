"""Merge a Markdown file: its front matter by key, and its body by rule."""

import logging
from collections import Counter
from collections.abc import Sequence

from syncer.formats.document import Document
from syncer.formats.labels import conditions_of
from syncer.formats.markdown import front_matter_end, read_markdown
from syncer.merge.lineage import SIDES, Lineages
from syncer.merge.lines import side_by_side
from syncer.merge.markdown import merge_markdown
from syncer.merge.result import Conflict, Merged, assemble, one_sided
from syncer.text import lines

_log = logging.getLogger(__name__)


def merge_prose(name: str, base: str, ours: str, theirs: str, *, is_join: bool = False) -> Merged:
    """With `is_join`, all of both is wanted, however alike two rules are."""
    fronts, bodies = zip(*map(_split, (base, ours, theirs)), strict=True)
    body = one_sided(*bodies) or merge_markdown(*_read(name, *bodies), is_join=is_join)
    return _joined(_front_matter_over(name, fronts, bodies), body)


def merge_unrelated_prose(name: str, ours: str, theirs: str) -> Merged:
    """Two documents with one name are one if either has all the rules of the other. Else a person must choose."""
    (our_front, mine), (their_front, new) = map(_split, (ours, theirs))
    documents = _read(name, "", mine, new)
    own, other = (Counter((rule.scope, rule.key) for rule in document.rules) for document in documents[1:])
    if other <= own:
        body = assemble([mine], blended=True)
    else:
        body = merge_markdown(*documents) if own <= other else side_by_side(mine, new)
    return _joined(_front_matter_over(name, ("", our_front, their_front), ("", mine, new)), body)


def _front_matter_over(name: str, fronts: Sequence[str], bodies: Sequence[str]) -> Merged:
    """A conflict if one side changed where the file applies, and the other added a rule to it."""
    _, ours, theirs = fronts
    merged = merge_front_matter(*fronts)
    for (side, _), own in zip(SIDES, (ours, theirs), strict=True):
        result = merged.side(for_template=side == "theirs")
        is_changed = result != own and _conditions(result, name) != _conditions(own, name)
        if is_changed and Lineages(*_read(name, *bodies)).has_new_rules(side):
            _log.debug("the front matter conflicts: one side changed where it applies, and the other added a rule")
            return side_by_side(ours, theirs)
    return merged


def _conditions(front: str, name: str) -> object:
    return conditions_of(read_markdown(front, name))


def _read(name: str, base: str, ours: str, theirs: str) -> tuple[Document, Document, Document]:
    old = read_markdown(base, name)
    return old, read_markdown(ours, name, like=old), read_markdown(theirs, name, like=old)


def _split(text: str) -> tuple[str, str]:
    end, source = front_matter_end(text), lines(text)
    return "".join(source[:end]), "".join(source[end:])


def _joined(front: Merged, body: Merged) -> Merged:
    return assemble(front.parts + body.parts, blended="blended" in (front.outcome, body.outcome))


def merge_front_matter(base: str, ours: str, theirs: str) -> Merged:
    """Each text has its `---` fences, or is empty where the file has no front matter."""
    if merged := one_sided(base, ours, theirs):
        return merged
    if not ours or not theirs:
        return assemble([Conflict(ours, theirs)], blended=False)
    from syncer.merge.data import merge_data  # slow to import, and seldom needed

    insides = ["".join(lines(text)[1:-1]) for text in (base, ours, theirs)]
    merged = merge_data("The front matter", "yaml", *insides, lenient=True)
    return assemble([lines(ours)[0], *merged.parts, lines(ours)[-1]], blended=merged.outcome == "blended")
