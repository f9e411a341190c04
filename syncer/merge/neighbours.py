"""Whether the two sides' edits of neighbouring lines can be trusted together."""

from typing import NamedTuple

from syncer.diff import Hunk
from syncer.merge.edits import is_deletion, is_insertion, is_one_line, is_rewrite
from syncer.merge.guards import cell_count, shape
from syncer.merge.outline import PARAGRAPH, WITHIN, Outline, Piece, marker
from syncer.merge.sentences import ends_sentence

REWORK = 3  # whoever rewrites or deletes more lines than this in a row may well have meant their neighbours too


class Edit(NamedTuple):
    hunk: Hunk
    base: Outline
    side: Outline

    @property
    def old(self) -> Piece:
        return Piece(self.base, self.hunk.start, self.hunk.end)

    @property
    def new(self) -> Piece:
        return Piece(self.side, self.hunk.new_start, self.hunk.new_end)


def can_follow(upper: Edit, lower: Edit) -> bool:
    """Whether one side's edit may stand directly above the other side's."""
    if any(not edit.old.filled and not edit.new.filled for edit in (upper, lower)):
        return True  # only blank lines
    base, lower_rank = upper.base, lower.side.rank_from(lower.hunk.new_start)
    stays_under_upper = bool(lower.new.filled) and (lower_rank > upper.old.rank or lower_rank >= WITHIN)
    if is_insertion(lower.hunk) and lower_rank < PARAGRAPH and not stays_under_upper:
        return True  # a new section
    if _is_mid_sentence(base, upper.hunk.end) or max(len(upper.old.filled), len(lower.old.filled)) > REWORK:
        return False
    if not is_deletion(upper.hunk) and not is_deletion(lower.hunk):
        return _tolerates(upper, lower.hunk) and _tolerates(lower, upper.hunk)
    if base.is_prose:
        return not (is_deletion(upper.hunk) and stays_under_upper)
    return not is_insertion(upper.hunk) and not is_insertion(lower.hunk)


def _is_mid_sentence(base: Outline, at: int) -> bool:
    if not 0 < at < len(base.lines) or base.kinds[at] not in ("paragraph", "item") or base.ranks[at] < WITHIN:
        return False
    starts_afresh = marker(base.lines[at]).strip() or base.lines[at].lstrip().startswith(("**", "|"))
    return not starts_afresh and not ends_sentence(base.lines[at - 1])


def _tolerates(edit: Edit, neighbour: Hunk) -> bool:
    """New text does not go beside a rewrite, nor beside a line that now follows another convention."""
    if is_insertion(edit.hunk) or is_one_line(neighbour):
        return True
    if is_rewrite(edit.hunk, edit.base.lines, edit.side.lines):
        return not is_insertion(neighbour)
    (old,), (new,) = edit.old.lines, edit.new.lines
    is_realigned = cell_count(old) > 0 and len(old) != len(new) and old.split() == new.split()
    return shape(old) == shape(new) and not is_realigned
