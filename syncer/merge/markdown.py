"""Merge Markdown rule by rule, each in its scope and in the project's formatting.

The merge is made twice, with every dispute settled once for each side. Where the two results differ is a conflict.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from syncer.diff import hunks
from syncer.formats.document import Document, Piece, Rule, ScopeError
from syncer.formats.labels import is_label
from syncer.formats.markdown import opens_a_section
from syncer.formats.markdown_style import style_of
from syncer.formats.markdown_writer import Written, joined, write_markdown
from syncer.merge.disputes import find_disputes
from syncer.merge.lineage import Lineage, Lineages, Side
from syncer.merge.lines import merge_lines, side_by_side
from syncer.merge.order import interleave
from syncer.merge.regions import narrowed
from syncer.merge.result import Conflict, Merged, Part, assemble
from syncer.merge.sentences import merge_wordings
from syncer.text import lines

_log = logging.getLogger(__name__)


def merge_markdown(base: Document, ours: Document, theirs: Document, *, is_join: bool = False) -> Merged:
    """With `is_join`, all of both is wanted, however alike two rules are."""
    lineages = Lineages(base, ours, theirs)
    disputed, style = find_disputes(lineages, is_join=is_join), style_of(ours, lineages.kept)
    like = ours if ours.root.name or not theirs.root.name else theirs
    try:
        mine = _Resolution(lineages, disputed, "ours")
        if not disputed and not mine.had_to_choose:
            text = joined(write_markdown(mine.root, style, like), mine.root)
            return assemble([text], blended=text != merge_lines(base.text, ours.text, theirs.text).text)
        style = replace(style, counts_steps=False)  # which there will be is not known yet
        roots = mine.root, _Resolution(lineages, disputed, "theirs").root
        parts = _with_conflicts(*(write_markdown(root, style, like) for root in roots))
        return assemble([*parts, mine.root.rule.tail], blended=True)
    except ScopeError as error:
        _log.debug("the whole file conflicts: %s", error)
        by_lines = merge_lines(base.text, ours.text, theirs.text)
        return by_lines if by_lines.outcome == "conflict" else side_by_side(ours.text, theirs.text)


class _Resolution:
    """The merged tree, with whatever is disputed as the side has it."""

    def __init__(self, lineages: Lineages, disputed: set[Lineage], side: Side) -> None:
        self._lineages, self._disputed, self._side = lineages, disputed, side
        self.had_to_choose = False
        self._parents = {lineage: parent for lineage in lineages.all if (parent := self._parent(lineage))}
        self._unplaced = set(self._parents)
        self.root = self._piece(lineages.root)
        if any(not self._is_under_a_dispute(lineage) for lineage in self._unplaced):
            raise ScopeError("each side moved a section into one that the other moved or removed")

    def _is_under_a_dispute(self, lineage: Lineage) -> bool:
        rule = lineage.ours or lineage.theirs
        return rule is not None and any(self._lineages.of[outer] in self._disputed for outer in rule.ancestors())

    def _parent(self, lineage: Lineage) -> Lineage | None:
        """What the rule stands under in the result; None if it is not there."""
        lineages = self._lineages
        if lineage in self._disputed:
            return lineages.parent(lineage.on(self._side))
        if lineage.base and not lineage.is_on_both and not _is_own_title(lineage.base, lineage.ours):
            if lineage.ours:
                _log.debug("project's line %d is dropped: the template removed it", lineage.ours.start + 1)
            return None
        moved = lineages.is_moved(lineage, "theirs") or not lineage.ours
        parent = lineages.parent(lineage.theirs if moved else lineage.ours)
        if parent in self._disputed and not parent.on(self._side):  # the side's version of the rule is not lost with it
            return lineages.parent(lineage.on(self._side))
        return parent

    def _piece(self, lineage: Lineage) -> Piece:
        self._unplaced.discard(lineage)
        piece = Piece(self._text(lineage), lineage.ours, lineage.theirs)
        if (lineage.ours and lineage.ours.children) or (lineage.theirs and lineage.theirs.children):
            piece.children = self._each_once([self._piece(child) for child in self._order(lineage)], piece)
        return piece

    def _each_once(self, children: list[Piece], parent: Piece) -> list[Piece]:
        """One side may have edited or moved a rule into just what the other added."""
        if len({child.rule.key for child in children}) == len(children):
            return children
        labels_over = self._lineages.labels_over
        said = {child: (labels_over(child.own or child.other or child.rule), child.rule.key) for child in children}
        own, other = (
            Counter((labels_over(rule), rule.key) for rule in (side.children if side else ()))
            for side in (parent.own, parent.other)
        )
        surplus = Counter(said.values()) - (own | other)
        kept = []
        for child in children:
            if surplus[said[child]] and not child.children and not (child.own and child.other):
                surplus[said[child]] -= 1
            else:
                kept.append(child)
        return kept

    def _choose(self, lineage: Lineage) -> Rule:
        self.had_to_choose = True
        rule = lineage.on(self._side)
        assert rule
        return rule

    def _text(self, lineage: Lineage) -> Rule:
        base, ours, theirs = lineage.base, lineage.ours, lineage.theirs
        if lineage in self._disputed:
            return self._choose(lineage)
        if not ours or not theirs:
            return ours or theirs or self._choose(lineage)
        if base and base.text == ours.text:
            return ours if theirs.text == ours.text else theirs
        if theirs.key == ours.key or (base and theirs.key == base.key):
            return ours
        if base and ours.key == base.key:
            return theirs
        if ours.role == "title":  # it is no rule, and the project knows best what it is called
            return ours
        return merge_wordings(base or replace(ours, text="", wording=""), ours, theirs) or self._choose(lineage)

    def _order(self, parent: Lineage) -> list[Lineage]:
        """The project's order, but for what only the template has moved. Of two additions, the project's is first."""
        old = self._lineages.children(parent.base)
        mine, new = self._staying(parent, parent.ours), self._staying(parent, parent.theirs)
        if mine == new:
            return mine
        known, common = set(old), set(mine) & set(new)
        # A section that the project had first stays where the project has it.
        ours_to_place = {child for child in common - known if _is_heading(child.ours)}
        orders = (_among(side, common & known) for side in (old, mine, new))
        placed = common - ours_to_place
        if self._follows_theirs(*orders) and _among(mine, placed) != _among(new, placed):
            return interleave([child for child in new if child not in ours_to_place], mine, known, (), _goes_above)
        openers = {child for child in new if _opens_a_block(child.theirs)}
        titles = [child for child in new if child not in common and _is_title(child.theirs)]
        arriving = [child for child in new if child not in ours_to_place or openers]
        return interleave(titles + mine, arriving, known, openers, _goes_above)

    def _staying(self, parent: Lineage, version: Rule | None) -> list[Lineage]:
        return [child for child in self._lineages.children(version) if self._parents.get(child) is parent]

    def _follows_theirs(self, base: list[Lineage], ours: list[Lineage], theirs: list[Lineage]) -> bool:
        if base not in (ours, theirs) and ours != theirs:
            self.had_to_choose = True
            return self._side == "theirs"
        return ours == base


def _goes_above(arriving: Lineage, own: Lineage) -> bool:
    """Of two additions at one place. An item stays with its list, and nothing comes under the other's label."""
    new, mine = (lineage.ours or lineage.theirs for lineage in (arriving, own))
    assert new and mine
    if opens_a_section(mine):
        return True
    if is_label(new) or new.kind == "heading":
        return False
    return is_label(mine) or (new.kind == "item" and mine.kind in ("paragraph", "quote"))


def _opens_a_block(rule: Rule | None) -> bool:
    return rule is not None and rule.role == "marker" and bool(rule.level)


def _is_heading(rule: Rule | None) -> bool:
    return rule is not None and rule.kind == "heading"


def _is_title(rule: Rule | None) -> bool:
    return rule is not None and rule.role == "title"


def _is_own_title(base: Rule, ours: Rule | None) -> bool:
    return ours is not None and ours.role == "title" and ours.key != base.key


def _among(order: list[Lineage], wanted: set[Lineage]) -> list[Lineage]:
    return [item for item in order if item in wanted]


def _with_conflicts(mine: list[Written], new: list[Written]) -> Iterator[Part]:
    """A conflict holds whole rules; only within a block of code is it narrowed to lines."""
    at = 0
    for hunk in hunks(*([_mark(one) for one in side] for side in (mine, new))):
        yield from (one.gap + one.text for one in mine[at : hunk.start])
        left, right = mine[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        ours, theirs = ("".join(one.gap + one.text for one in side) for side in (left, right))
        if len(left) == len(right) == 1 and left[0].piece.rule.kind == right[0].piece.rule.kind in ("code", "html"):
            yield from narrowed(lines(ours), lines(theirs))
        elif left and right and left[0].gap == right[0].gap:
            yield from (left[0].gap, Conflict(ours.removeprefix(left[0].gap), theirs.removeprefix(left[0].gap)))
        else:
            yield Conflict(ours, theirs)
        at = hunk.end
    yield from (one.gap + one.text for one in mine[at:])


def _mark(written: Written) -> str:
    """The same where both results have one rule in the same words, whatever number it got."""
    piece = written.piece
    return f"{id(piece.own)} {id(piece.other)} {piece.rule.level} {piece.rule.wording or piece.rule.text}"
