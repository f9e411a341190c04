"""Merge three trees of data by key and item, keeping comments, order and layout."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from syncer.formats.data_items import ListKind, Place, array_place, is_harmless_when_empty, list_kind, place_of
from syncer.formats.data_style import emptied, text_indent, unbracketed, with_text_indent
from syncer.formats.data_tree import Node, laid_out
from syncer.formats.registry import Format
from syncer.merge.agent_hooks import each_hook_once
from syncer.merge.identity import Entries, Matching
from syncer.merge.keyed import match_keyed
from syncer.merge.lines import merge_lines
from syncer.merge.order import interleave
from syncer.merge.pins import higher_pin
from syncer.merge.records import has_a_meant_order, mixes_subjects
from syncer.merge.relocations import contested_places
from syncer.merge.sequences import match_sequence

DISPUTE_EDGE = "\0"  # stands before and after each disputed entry; no text file has one

_NOTHING = Node("value")


class Sides(NamedTuple):
    """An entry with every dispute in it settled for the project, and for the template. None where it is absent."""

    ours: Node | None
    theirs: Node | None

    def changed(self, change: Callable[[Node], Node]) -> "Sides":
        ours = self.ours and change(self.ours)
        return Sides(ours, ours if self.theirs is self.ours else self.theirs and change(self.theirs))


def merge_trees(form: Format, base: Node, ours: Node, theirs: Node) -> Sides:
    return _TreeMerge(form, contested_places(base, ours, theirs)).entry((), base, ours, theirs)


def _both_changed(place: Place, base: Node, ours: Node, theirs: Node) -> Sides | None:
    """Of values that both sides changed, only text of several lines and version pins can be merged."""
    if any(node.kind != "value" for node in (base, ours, theirs)):
        return None
    if all("\n" in node.head for node in (base, ours, theirs)):
        return _long_value(base, ours, theirs)
    pin = higher_pin(place, base, ours, theirs)
    return _agreed(pin) if pin else None


def _agreed(node: Node | None) -> Sides:
    return Sides(node, node)


def _disputed(ours: Node | None, theirs: Node | None) -> Sides:
    def marked(node: Node) -> Node:
        if node.is_container:
            return replace(node, head=DISPUTE_EDGE + node.head, close=node.close + DISPUTE_EDGE)
        return replace(node, head=DISPUTE_EDGE + node.head + DISPUTE_EDGE)

    return Sides(ours and marked(ours), theirs and marked(theirs))


@dataclass(frozen=True)
class _TreeMerge:
    form: Format
    contested: set[Place]

    def entry(self, place: Place, base: Node, ours: Node, theirs: Node) -> Sides:
        trail = _comment(base.trail, ours.trail, theirs.trail)
        body = self._body(place, base, ours, theirs)
        if trail is None or body is None:
            return _disputed(ours, theirs)
        lead = theirs.lead if ours.lead == base.lead else ours.lead
        return body.changed(lambda node: replace(node, lead=lead, trail=trail))

    def _body(self, place: Place, base: Node, ours: Node, theirs: Node) -> Sides | None:
        """None for a dispute about the whole entry."""
        is_one_sided = ours.text == base.text or theirs.text in (base.text, ours.text)
        is_same_shape = ours.is_container and (ours.kind, ours.bracketed) == (theirs.kind, theirs.bracketed)
        if is_same_shape and (not is_one_sided or place in self.contested):
            return self._container(place, base if base.kind == ours.kind else _NOTHING, ours, theirs)
        if is_one_sided:
            return _agreed(theirs if ours.text == base.text else ours)
        if _content(theirs) in (_content(base), _content(ours)):
            return _agreed(ours)
        if _content(ours) == _content(base):
            return _agreed(theirs)
        if ours.is_container and ours.kind == theirs.kind and self.form == "yaml":
            model = theirs if ours.bracketed else ours
            return self._body(place, *(unbracketed(node, model) for node in (base, ours, theirs)))
        return _both_changed(place, base, ours, theirs)

    def _container(self, place: Place, base: Node, ours: Node, theirs: Node) -> Sides | None:
        note = _comment(base.note, ours.note, theirs.note)
        if note is None or (ours.tag != theirs.tag and base.tag not in (ours.tag, theirs.tag)):
            return None
        layout = _layout(base, ours, theirs)
        children = self._children(place, *(laid_out(node, layout) for node in (base, ours, theirs)))
        if children is None:
            return None
        headed = theirs if ours.head == base.head or ours.tag == base.tag != theirs.tag else ours
        shell = replace(layout, head=headed.head, tag=headed.tag, note=note)
        merged = self._filled(shell, children)
        if merged and all(_is_meant(place, base, ours, theirs, node) for node in merged if node):
            return merged
        return None

    def _filled(self, shell: Node, children: list[Sides]) -> Sides | None:
        mine = replace(shell, children=tuple(child.ours for child in children if child.ours))
        new = replace(shell, children=tuple(child.theirs for child in children if child.theirs))
        is_agreed = all(child.ours is child.theirs for child in children)
        if self.form == "yaml" and shell.head and not shell.bracketed and not (mine.entries and new.entries):
            return _agreed(emptied(mine)) if is_agreed and not mine.comments else None
        if is_agreed:
            return _agreed(mine)
        # A conflict is whole lines, and one that several entries share would mix the sides.
        return None if _shares_lines(mine) or _shares_lines(new) else Sides(mine, new)

    def _children(self, place: Place, base: Node, ours: Node, theirs: Node) -> list[Sides] | None:
        kind = list_kind(place, (base, ours, theirs)) if ours.kind == "list" else "set"
        matching = Matching.of(base, ours, theirs, kind)
        if kind in ("sequence", "command"):
            if not match_sequence(matching, kind):
                return None
        elif ours.kind == "list":
            match_keyed(matching, kind)
        else:
            _match_mapping(place, matching)
        children = [self._child(place, matching, at) for at in _order(matching)]
        if kind == "hooks" and all(child.ours is child.theirs for child in children):
            groups = each_hook_once([child.ours for child in children if child.ours], base, ours, theirs)
            return None if groups is None else list(map(_agreed, groups))
        return children

    def _child(self, parent: Place, matching: Matching, at: int) -> Sides:
        base, ours, theirs = matching.old.get(at), matching.mine.get(at), matching.new.get(at)
        if at in matching.disputed:
            return _disputed(ours, theirs)
        if ours and theirs:
            named = theirs if base and base.text == ours.text else ours
            return self.entry(place_of(named, parent), base or _NOTHING, ours, theirs)
        kept = ours or theirs
        assert kept
        if not base:
            return _disputed(ours, theirs) if place_of(kept, parent) in self.contested else _agreed(kept)
        is_untouched = kept.meaning == base.meaning and {*kept.comments} <= {*base.comments}
        return _agreed(None) if is_untouched else _disputed(ours, theirs)


def _is_meant(place: Place, base: Node, ours: Node, theirs: Node, merged: Node) -> bool:
    """Whether the entries, which were merged one by one, say together what the sides did."""
    if merged.kind == "list":
        is_emptied = ours.entries and theirs.entries and not merged.entries
        return not is_emptied or is_harmless_when_empty(place, (base, ours, theirs))
    return has_a_meant_order(base, ours, theirs, merged) and not mixes_subjects(ours, theirs, merged)


def _shares_lines(node: Node) -> bool:
    return node.bracketed and (node.pad is not None or any("\n" not in entry.lead for entry in node.entries))


def _match_mapping(place: Place, matching: Matching) -> None:
    """The items of TOML's arrays of tables stand among the keys, and each array is matched as a list of its own."""
    versions = matching.old, matching.mine, matching.new

    def array_of(node: Node) -> str:
        return node.tag if node.key is None else ""

    parts: dict[str, list[Entries]] = {}
    for index, version in enumerate(versions):
        for at, node in version.items():
            parts.setdefault(array_of(node), [{}, {}, {}])[index][at] = node
    renumbered: dict[int, int] = {}
    for array, (old, mine, new) in parts.items():
        part = Matching(old, mine, new)
        kind: ListKind = "set"
        if array:
            items = Node("list", children=tuple((old | mine | new).values()))
            kind = list_kind(array_place(items.children[0], place), [items])
        if kind != "sequence":
            match_keyed(part, kind)
        elif not match_sequence(part, kind):
            part.disputed = {*mine, *new}
        renumbered.update(zip(new, part.new, strict=True))
        matching.disputed |= part.disputed
    matching.join(renumbered)


def _order(matching: Matching) -> list[int]:
    """The project's order, unless only the template has moved entries."""
    mine, new = matching.shared_order(matching.mine), matching.shared_order(matching.new)
    first, second = (matching.new, matching.mine) if mine == sorted(mine) != new else (matching.mine, matching.new)
    comments = {at for at, node in (matching.new | matching.mine).items() if node.kind == "comment"}
    return interleave(list(first), list(second), matching.old, comments)


def _long_value(base: Node, ours: Node, theirs: Node) -> Sides:
    """A value of several lines is often a script, so it gets git's line merge and no more."""
    if (indent := text_indent(ours)) is not None:
        base, theirs = with_text_indent(base, indent), with_text_indent(theirs, indent)
    merged = merge_lines(*(f"{node.head}\n" for node in (base, ours, theirs)))
    mine, new = (replace(ours, head=merged.side(for_template=side)[:-1], value=None) for side in (False, True))
    return Sides(mine, new) if merged.outcome == "conflict" else _agreed(mine)


def _comment(base: str, ours: str, theirs: str) -> str | None:
    """The comment at the end of a line, or None if the sides changed it differently."""
    if base.strip() == ours.strip() or theirs.strip() in (base.strip(), ours.strip()):
        return theirs if ours == base or base.strip() == ours.strip() != theirs.strip() else ours
    if base.strip():
        return None
    return ours if theirs.strip() in ours else ours.rstrip() + theirs  # two new comments both fit on the line


def _content(node: Node) -> tuple[str, tuple[str, ...]]:
    return node.meaning, replace(node, trail="").comments


def _layout(base: Node, ours: Node, theirs: Node) -> Node:
    """The side whose indentation, spacing and commas the result takes."""
    if not ours.children or not theirs.children:
        return ours if ours.children else theirs
    if (ours.indent is None) != (theirs.indent is None):
        spread = theirs if ours.indent is None else ours
        known = {entry.meaning for entry in base.entries}
        has_long_addition = any("\n" in entry.text for entry in spread.entries if entry.meaning not in known)
        if has_long_addition or ours.comments or theirs.comments:
            return spread
    old, mine = ((node.indent, node.pad, node.last_comma, node.close) for node in (base, ours))
    return theirs if mine == old else ours
