"""Which entries of two versions of a mapping or list are the same entry."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

from syncer.diff import Hunk, hunks, unchanged, words
from syncer.formats.data_items import name_of
from syncer.formats.data_tree import Node
from syncer.merge.edits import edits, likeness

Entries = dict[int, Node]

_SENTENCE = re.compile(r"(?:[^\s(]++ +){3}|[^(\u3400-\u9fff]*+[\u3400-\u9fff]{4}")
_SAME_ITEM = 0.7


def is_edit_of(old: Node, new: Node) -> bool:
    """Whether an entry is an edited `old`, rather than another one in its place."""
    if old.key is not None or old.meaning == new.meaning:
        return True
    return name_of(old) == name_of(new) is not None or likeness(words(old.text), words(new.text)) >= _SAME_ITEM


def sentences(items: Iterable[Node]) -> list[str]:
    """The list items that read like a rule or a command, and so could be one thing in two wordings."""
    values = (item.value for item in items if item.kind == "value" and item.value)
    return [value for value in values if _SENTENCE.match(value) and "::" not in value]


def numbered(base: Sequence[Node], ours: Sequence[Node], theirs: Sequence[Node]) -> tuple[Entries, Entries]:
    """Each side's entries under numbers that are equal for one entry: its place in the base, or a higher one."""
    mine, new = _descendants(base, ours), _descendants(base, theirs)
    our_fresh, their_fresh = _fresh(base, ours, mine), _fresh(base, theirs, new)
    for theirs_at, ours_at in _same_entries([ours[at] for at in our_fresh], [theirs[at] for at in their_fresh]).items():
        one, other = our_fresh[ours_at], their_fresh[theirs_at]
        if one not in mine or mine[one] != new.get(other):
            mine[one] = new[other] = len(base) + one
    return (
        {mine.get(at, len(base) + at): node for at, node in enumerate(ours)},
        {new.get(at, len(base) + len(ours) + at): node for at, node in enumerate(theirs)},
    )


def _fresh(base: Sequence[Node], side: Sequence[Node], origins: dict[int, int]) -> list[int]:
    """The places of new entries, and of plain list items that were changed, perhaps into one that the other added."""
    return [
        at
        for at, node in enumerate(side)
        if at not in origins or (node.key is None and node.kind == "value" and node.value != base[origins[at]].value)
    ]


def _same_entries(one: Sequence[Node], other: Sequence[Node], found: dict[int, int] | None = None) -> dict[int, int]:
    """For places in `other`, the place in `one` of the entry with the same key, else data, else name."""
    found = dict(found or {})
    marks: Iterable[Callable[[Node], str | None]] = (
        lambda node: node.key,
        lambda node: node.meaning if node.key is None else None,
        lambda node: name_of(node) if node.key is None else None,
    )
    for mark in marks:
        taken = set(found.values())
        free: defaultdict[str | None, deque[int]] = defaultdict(deque)
        for place, node in enumerate(one):
            if place not in taken and (own := mark(node)) is not None:
                free[own].append(place)
        for place, node in enumerate(other):
            if place not in found and (places := free.get(mark(node))):
                found[place] = places.popleft()
    return found


def _descendants(base: Sequence[Node], side: Sequence[Node]) -> dict[int, int]:
    """For places in `side`, the place in `base` of the entry that it was, or that it has replaced."""
    old, new = ([node.meaning if node.key is None else f"key {node.key}" for node in nodes] for nodes in (base, side))
    changed = hunks(old, new)
    found = _same_entries(base, side, {new_at: at for at, new_at in unchanged(changed, len(old))})
    taken = set(found.values())
    for hunk in changed:
        for is_comment in (True, False):
            gone = [at for at in range(*hunk[:2]) if at not in taken and _is_loose(base[at], is_comment)]
            come = [at for at in range(*hunk[2:]) if at not in found and _is_loose(side[at], is_comment)]
            whole = Hunk(0, len(gone), 0, len(come))
            pieces = edits(whole, [base[at].text for at in gone], [side[at].text for at in come])
            for piece in pieces:
                found.update(zip(come[piece.new_start : piece.new_end], gone[piece.start : piece.end], strict=False))
    return found


def _is_loose(node: Node, is_comment: bool) -> bool:
    return node.key is None and (node.kind == "comment") == is_comment
