"""Merge three trees of data by key and item, keeping comments, order and layout."""

from dataclasses import dataclass, replace
from typing import TypeVar

from syncer.formats.data_items import is_command_line
from syncer.formats.data_tree import Node, laid_out
from syncer.merge.blend import blend
from syncer.merge.guards import two_wordings
from syncer.merge.identity import Entries, is_edit_of, numbered, sentences
from syncer.merge.order import interleave
from syncer.merge.versions import Versions

T = TypeVar("T")

_NOTHING = Node("value")


def _gentle(base: T, ours: T, theirs: T) -> T:
    """For layout, which is never worth a conflict."""
    return theirs if ours == base else ours


@dataclass(frozen=True)
class TreeMerge:
    """Settles every conflict for one side. Merging once for each side, and comparing, shows the conflicts."""

    name: str
    for_template: bool

    def _prefer(self, ours: T, theirs: T) -> T:
        return theirs if self.for_template else ours

    def _comment(self, base: str, ours: str, theirs: str) -> str:
        if base.strip() == ours.strip() or theirs.strip() in (base.strip(), ours.strip()):
            return theirs if ours == base or base.strip() == ours.strip() != theirs.strip() else ours
        if base.strip():
            return self._prefer(ours, theirs)
        return ours if theirs.strip() in ours else ours.rstrip() + theirs  # two new comments both fit on the line

    def entry(self, base: Node, ours: Node, theirs: Node) -> Node:
        lead, trail = _gentle(base.lead, ours.lead, theirs.lead), self._comment(base.trail, ours.trail, theirs.trail)
        return replace(self._body(base, ours, theirs), lead=lead, trail=trail)

    def _body(self, base: Node, ours: Node, theirs: Node) -> Node:
        if ours.text == base.text or theirs.text in (base.text, ours.text):
            return theirs if ours.text == base.text else ours
        if ours.is_container and (ours.kind, ours.bracketed) == (theirs.kind, theirs.bracketed):
            return self._container(base if base.kind == ours.kind else _NOTHING, ours, theirs)
        if _content(theirs) in (_content(base), _content(ours)):
            return ours
        if _content(ours) == _content(base):
            return theirs
        if all(node.kind == "value" and "\n" in node.head for node in (base, ours, theirs)):
            merged = Versions.of(self.name, *(f"{node.head}\n" for node in (base, ours, theirs))).merged(blend)
            return replace(ours, head=merged.side(for_template=self.for_template)[:-1], value=None)
        return self._prefer(ours, theirs)

    def _container(self, base: Node, ours: Node, theirs: Node) -> Node:
        layout = _layout(base, ours, theirs)
        children = self._children(*(laid_out(node, layout) for node in (base, ours, theirs)))
        if children is None:
            return self._prefer(ours, theirs)
        return replace(
            layout,
            head=_gentle(base.head, ours.head, theirs.head),
            note=self._comment(base.note, ours.note, theirs.note),
            children=tuple(children),
        )

    def _children(self, base: Node, ours: Node, theirs: Node) -> list[Node] | None:
        old = dict(enumerate(base.children))
        mine, new = numbered(base.children, ours.children, theirs.children)
        our_order, their_order = ([at for at in side if at in old and at in mine and at in new] for side in (mine, new))
        is_reordered = our_order != sorted(our_order)
        is_reordered_twice = is_reordered and their_order not in (sorted(their_order), our_order)
        if ours.kind == "list" and (is_reordered_twice or _items_disagree(ours, old, mine, new)):
            return None
        first, second = (new, mine) if their_order != our_order and not is_reordered else (mine, new)
        comments = {at for at, node in (new | mine).items() if node.kind == "comment"}
        order = interleave(list(first), list(second), old, comments)
        merged = (self._child(old.get(at), mine.get(at), new.get(at)) for at in order)
        return [child for child in merged if child]

    def _child(self, base: Node | None, ours: Node | None, theirs: Node | None) -> Node | None:
        if ours and theirs:
            if base and not _is_compatible(base, ours, theirs):
                return self._prefer(ours, theirs)
            return self.entry(base or _NOTHING, ours, theirs)
        kept = ours or theirs
        if not base or not kept or (base.kind == "value" and not is_edit_of(base, kept)):
            return kept
        is_untouched = kept.meaning == base.meaning and {*kept.comments} <= {*base.comments}
        return None if is_untouched else self._prefer(ours, theirs)


def _is_compatible(base: Node, ours: Node, theirs: Node) -> bool:
    """One side's edits of an item are not made to another item that has taken its place."""
    if not base.is_container or ours.meaning == theirs.meaning or base.meaning in (ours.meaning, theirs.meaning):
        return True
    return is_edit_of(base, ours) and is_edit_of(base, theirs)


def _content(node: Node) -> tuple[str, tuple[str, ...]]:
    return node.meaning, replace(node, trail="").comments


def _items_disagree(node: Node, old: Entries, mine: Entries, new: Entries) -> bool:
    """Whether what each side added to a list and took from it cannot be trusted together."""
    if is_command_line(node) and not _only_options_differ(old, mine, new):
        return True
    if _adds_among_removed(old, mine, new) or _adds_among_removed(old, new, mine):
        return True
    our_own = (item for at, item in mine.items() if at not in old and at not in new)
    their_own = (item for at, item in new.items() if at not in old and at not in mine)
    return two_wordings(sentences(our_own), sentences(their_own))


def _adds_among_removed(old: Entries, adder: Entries, remover: Entries) -> bool:
    """Whether one side added an item to a group of items that the other has taken out."""
    gone = {at for at in old if at not in remover}
    order = list(adder)
    for place, at in enumerate(order):
        if at not in old and at not in remover and place:
            around = [*order[max(0, place - 2) : place], *order[place + 1 : place + 2]]
            if order[place - 1] in gone and len(gone.intersection(around)) > 1:
                return True
    return False


def _only_options_differ(old: Entries, mine: Entries, new: Entries) -> bool:
    """Whether at most one side added or removed arguments, or both did so only to options that stand alone."""
    if old.keys() in (mine.keys(), new.keys()):
        return True
    known = old | new | mine
    differing = (known[at] for at in (mine.keys() ^ old.keys()) | (new.keys() ^ old.keys()))
    return all(node.kind == "comment" or (node.value or "").startswith("-") for node in differing)


def _layout(base: Node, ours: Node, theirs: Node) -> Node:
    """The side whose indentation, spacing and commas the result takes."""
    if not ours.children or not theirs.children:
        return ours if ours.children else theirs
    if (ours.indent is None) != (theirs.indent is None) and any(node.comments for node in (ours, theirs)):
        return theirs if ours.indent is None else ours
    old, mine = ((node.indent, node.pad, node.last_comma, node.close) for node in (base, ours))
    return theirs if mine == old else ours
