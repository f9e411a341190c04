"""Merge a Markdown file: its front matter by key, and its body by rule."""

from collections import Counter

from syncer.formats.document import Document
from syncer.formats.markdown import front_matter_end, read_markdown
from syncer.merge.markdown import merge_markdown
from syncer.merge.regions import narrowed
from syncer.merge.result import Merged, assemble, one_sided
from syncer.text import lines


def merge_prose(name: str, base: str, ours: str, theirs: str, *, is_join: bool = False) -> Merged:
    """With `is_join`, all of both is wanted, however alike two rules are."""
    fronts, bodies = zip(*map(_split, (base, ours, theirs)), strict=True)
    body = one_sided(*bodies) or merge_markdown(*_read(name, *bodies), is_join=is_join)
    return _joined(_front_matter(*fronts), body)


def merge_unrelated_prose(name: str, ours: str, theirs: str) -> Merged:
    """Two documents with one name are one if either has all the rules of the other. Else a person must choose."""
    (our_front, mine), (their_front, new) = map(_split, (ours, theirs))
    documents = _read(name, "", mine, new)
    own, other = (Counter((rule.scope, rule.key) for rule in document.rules) for document in documents[1:])
    if other <= own:
        body = assemble([mine], blended=True)
    else:
        body = merge_markdown(*documents) if own <= other else assemble(narrowed(lines(mine), lines(new)), blended=True)
    return _joined(_front_matter("", our_front, their_front), body)


def _front_matter(base: str, ours: str, theirs: str) -> Merged:
    if trivial := one_sided(base, ours, theirs):
        return trivial
    from syncer.merge.front_matter import merge_front_matter  # it brings in all the merging of data

    return merge_front_matter(base, ours, theirs)


def _read(name: str, base: str, ours: str, theirs: str) -> tuple[Document, Document, Document]:
    old = read_markdown(base, name)
    return old, read_markdown(ours, name, like=old), read_markdown(theirs, name, like=old)


def _split(text: str) -> tuple[str, str]:
    end, source = front_matter_end(text), lines(text)
    return "".join(source[:end]), "".join(source[end:])


def _joined(front: Merged, body: Merged) -> Merged:
    return assemble(front.parts + body.parts, blended="blended" in (front.outcome, body.outcome))
