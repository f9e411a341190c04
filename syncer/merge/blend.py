"""Settle a clash of the line merge edit by edit, where the guards allow."""

from dataclasses import dataclass
from itertools import chain

from syncer.documents.diff import Hunk
from syncer.merge.edits import edits, is_deletion, is_edit_of, is_insertion, is_one_line, is_rewrite
from syncer.merge.guards import is_flawed, shape, two_wordings
from syncer.merge.outline import BLANK, ITEM, MARKER, PARAGRAPH, WITHIN, Outline
from syncer.merge.regions import Region, regions
from syncer.merge.result import Part
from syncer.merge.sentences import covering, ends_sentence, merge_row, merge_sentences
from syncer.merge.union import Piece, union
from syncer.merge.versions import Versions

_CONTEXT = 30  # the lines around a blend in which a doubled name or number is looked for
_RUNNING_TEXT = {"paragraph", "item", "quote"}


@dataclass
class _Step:
    """Edits that must be settled together, and their lines if they could be."""

    region: Region
    lines: list[str] | None


def blend(versions: Versions, clash: Region) -> list[Part]:
    """The lines for a clash, with conflicts for what no rule settles."""
    if versions.takes_claimed_lines(clash):
        return list(versions.conflict(clash))
    old = versions.base.lines
    mine = [edit for hunk in clash.ours for edit in edits(hunk, old, versions.ours.lines)]
    new = [edit for hunk in clash.theirs for edit in edits(hunk, old, versions.theirs.lines)]
    steps = _guarded(versions, [_Step(each, _settle(versions, each)) for each in regions(mine, new, touching=False)])
    parts: list[Part] = []
    at = clash.start
    for step in steps:
        parts += old[at : step.region.start]
        parts += versions.conflict(step.region) if step.lines is None else step.lines
        at = step.region.end
    parts += old[at : clash.end]
    is_clean = all(isinstance(part, str) for part in parts)
    if not is_clean and (rewrapped := _as_sentences(versions, clash)):
        parts, is_clean = [*rewrapped], True
    if _doubles_a_rule(versions, steps) or _is_flawed(versions, clash, parts):
        return list(versions.conflict(clash))
    return parts


def _settle(versions: Versions, region: Region) -> list[str] | None:
    mine, new = versions.views(region)
    old = versions.base.lines[region.start : region.end]
    if not region.ours or not region.theirs or mine == new:
        return mine if region.ours else new
    if not old:
        return _both_inserted(versions, region)
    if all(map(is_deletion, region.ours + region.theirs)):
        gone = {at for edit in region.ours + region.theirs for at in range(edit.start, edit.end)}
        return [line for at, line in enumerate(old, region.start) if at not in gone]
    if len(old) == len(mine) == len(new) == 1:
        return _both_edited(versions, region)
    if _content(new) in (_content(old), _content(mine)):
        return mine
    if _content(mine) == _content(old):
        return new
    return _same_edit_and_more(versions, region)


def _content(text: list[str]) -> list[str]:
    return [line.rstrip() for line in text if line.strip()]


def _pieces(versions: Versions, region: Region) -> tuple[Piece, Piece]:
    mine, new = (
        Piece(side, own[0].new_start, own[-1].new_end)
        for side, own in ((versions.ours, region.ours), (versions.theirs, region.theirs))
    )
    return mine, new


def _both_inserted(versions: Versions, region: Region) -> list[str] | None:
    mine, new = _pieces(versions, region)
    # The text that follows would belong to whichever came last.
    if any(_adopts_what_follows(piece) for piece in (mine, new)) and not {*mine.lines} & {*new.lines} - {"\n"}:
        return None
    return union(mine, new)


def _adopts_what_follows(piece: Piece) -> bool:
    following = piece.side.rank_from(piece.end)
    return piece.rank < following and (piece.rank, following) != (PARAGRAPH, ITEM)


def _both_edited(versions: Versions, region: Region) -> list[str] | None:
    base, ((ours,), (theirs,)) = versions.base.lines[region.start], versions.views(region)
    kind = versions.base.kinds[region.start]
    if base.rstrip() in (ours.rstrip(), theirs.rstrip()) or ours.rstrip() == theirs.rstrip():
        return [theirs if base.rstrip() == ours.rstrip() else ours]
    if not (is_edit_of(base, ours) and is_edit_of(base, theirs)) and kind != "row":
        return None
    if kind == "row":
        line = merge_row(base, ours, theirs)
    elif kind in _RUNNING_TEXT:
        line = merge_sentences(base, ours, theirs)
    else:
        line = covering(base, ours, theirs) if kind == "heading" else None
    return None if line is None else [line]


def _same_edit_and_more(versions: Versions, region: Region) -> list[str] | None:
    """Both replaced the same lines by the same rule, and at least one put more beside it."""
    if any((own[0].start, own[-1].end) != region[:2] or len(own) > 1 for own in (region.ours, region.theirs)):
        return None
    mine, new = _pieces(versions, region)
    shorter, longer = sorted((_content(mine.lines), _content(new.lines)), key=len)
    if shorter and (longer[: len(shorter)] == shorter or longer[-len(shorter) :] == shorter):
        return union(mine, new)
    return None


def _as_sentences(versions: Versions, clash: Region) -> list[str] | None:
    """The clash as running text, if it lies within one paragraph or item on every side."""
    pieces = (Piece(versions.base, clash.start, clash.end), *_pieces(versions, clash))
    for piece in pieces:
        ranks = piece.side.ranks[piece.start + 1 : piece.end]
        kinds = {*piece.side.kinds[piece.start : piece.end]}
        if not kinds or not kinds <= {"paragraph", "item"} or not all(WITHIN <= rank < BLANK for rank in ranks):
            return None
    text = merge_sentences("".join(pieces[0].lines), *map("".join, versions.views(clash)))
    return None if text is None else [f"{line}\n" for line in text[:-1].split("\n")]


def _guarded(versions: Versions, steps: list[_Step]) -> list[_Step]:
    """The steps, with neighbours that cannot be trusted together joined into one conflict."""
    done: list[_Step] = []
    previous = None
    for step in steps:
        if previous and previous.region.end == step.region.start and not _are_independent(versions, previous, step):
            first = done.pop().region
            first.ours.extend(step.region.ours)
            first.theirs.extend(step.region.theirs)
            done.append(_Step(first._replace(end=step.region.end), None))
        else:
            done.append(_Step(step.region._replace(ours=[*step.region.ours], theirs=[*step.region.theirs]), step.lines))
        previous = step
    return done


def _are_independent(versions: Versions, before: _Step, after: _Step) -> bool:
    if before.lines is None and after.lines is None:
        return False
    for one, other, side, other_side in (
        (before.region.ours, after.region.theirs, versions.ours, versions.theirs),
        (before.region.theirs, after.region.ours, versions.theirs, versions.ours),
    ):
        is_shared = (before.region.ours and before.region.theirs) or (after.region.ours and after.region.theirs)
        if one and other and not is_shared and not _can_follow(versions.base, (one[-1], side), (other[0], other_side)):
            return False
    return True


def _can_follow(base: Outline, first: tuple[Hunk, Outline], second: tuple[Hunk, Outline]) -> bool:
    """Whether one side's edit may stand directly above the other side's."""
    (upper, upper_side), (lower, lower_side) = first, second
    above, below = Piece(upper_side, *upper[2:]), Piece(lower_side, *lower[2:])
    old_above, old_below = Piece(base, *upper[:2]), Piece(base, *lower[:2])
    if not (above.filled or old_above.filled) or not (below.filled or old_below.filled):
        return True  # only blank lines
    lower_rank = lower_side.rank_from(lower.new_start) if below.filled else BLANK
    if lower_rank < PARAGRAPH and lower_rank <= old_above.rank and is_insertion(lower):
        return True  # a new section
    if _is_mid_sentence(base, upper.end):
        return False
    if is_deletion(upper) or is_deletion(lower):
        if not base.is_prose:
            return not (is_insertion(upper) or is_insertion(lower))
        return not is_deletion(upper) or not below.filled or WITHIN > lower_rank <= old_above.rank
    return _tolerates(base, first, lower) and _tolerates(base, second, upper)


def _is_mid_sentence(base: Outline, at: int) -> bool:
    is_wrapped = 0 < at < len(base.lines) and base.kinds[at] in ("paragraph", "item") and base.ranks[at] >= WITHIN
    return (
        is_wrapped
        and not ends_sentence(base.lines[at - 1])
        and not MARKER.findall(base.lines[at])[0].strip()
        and not base.lines[at].lstrip().startswith(("**", "|"))
    )


def _tolerates(base: Outline, own: tuple[Hunk, Outline], neighbour: Hunk) -> bool:
    """New text does not go beside a rewrite, nor beside a line that now follows another convention."""
    edit, side = own
    if is_insertion(edit) or is_one_line(neighbour):
        return True
    if is_rewrite(edit, base.lines, side.lines):
        return not is_insertion(neighbour)
    return shape(base.lines[edit.start]) == shape(side.lines[edit.new_start])


def _doubles_a_rule(versions: Versions, steps: list[_Step]) -> bool:
    """Whether one side wrote anew what the other wrote at another place of the clash."""
    alone = [step.region for step in steps if not (step.region.ours and step.region.theirs)]
    written = []
    for side, own in ((versions.ours, [r.ours for r in alone]), (versions.theirs, [r.theirs for r in alone])):
        edited, added = [], []
        for edit in chain(*own):
            (edited if is_one_line(edit) else added).extend(side.lines[edit.new_start : edit.new_end])
        written.append((edited, added))
    (our_edited, our_added), (their_edited, their_added) = written
    return two_wordings(our_added, their_added + their_edited) or two_wordings(our_edited, their_added)


def _is_flawed(versions: Versions, clash: Region, parts: list[Part]) -> bool:
    old = versions.base.lines
    before, after = old[max(0, clash.start - _CONTEXT) : clash.start], old[clash.end : clash.end + _CONTEXT]
    if not all(isinstance(part, str) for part in parts):
        return False
    mine, new = versions.views(clash)
    return is_flawed(*([*before, *middle, *after] for middle in (map(str, parts), mine, new)))
