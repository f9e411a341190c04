"""Settle a clash of the line merge edit by edit, where the guards allow."""

from collections.abc import Iterable
from dataclasses import dataclass

from syncer.diff import Hunk
from syncer.merge.edits import edits, is_deletion, is_edit_of, is_one_line
from syncer.merge.guards import is_flawed, two_wordings
from syncer.merge.neighbours import REWORK, Edit, can_follow
from syncer.merge.outline import BLANK, ITEM, PARAGRAPH, WITHIN, Outline, Piece
from syncer.merge.regions import Region, regions
from syncer.merge.result import Part, assemble
from syncer.merge.sentences import covering, merge_row, merge_sentences
from syncer.merge.union import union
from syncer.merge.versions import Versions
from syncer.text import lines

_CONTEXT = 30  # the lines around a blend in which a doubled name or number is looked for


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
    if any(step.lines is None for step in steps) and (rewrapped := _as_sentences(versions, clash)):
        parts = [*lines(rewrapped)]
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
    if len(_content(old)) > REWORK and _content(mine) != _content(new):
        return _same_edit_and_more(versions, region)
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
    if any(_adopts_what_follows(piece) for piece in (mine, new)) and not mine.shares_a_line(new):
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
    line = None
    if kind == "row":
        line = merge_row(base, ours, theirs)
    elif kind in ("paragraph", "item", "quote", "heading") and is_edit_of(base, ours) and is_edit_of(base, theirs):
        line = (covering if kind == "heading" else merge_sentences)(base, ours, theirs)
    return None if line is None else [line]


def _same_edit_and_more(versions: Versions, region: Region) -> list[str] | None:
    """Both replaced the same lines by the same rule, and at least one put more beside it."""
    from rapidfuzz.distance import Postfix, Prefix

    if any((own[0].start, own[-1].end) != region[:2] or len(own) > 1 for own in (region.ours, region.theirs)):
        return None
    mine, new = _pieces(versions, region)
    one, two = _content(mine.lines), _content(new.lines)
    shared = max(Prefix.similarity(one, two), Postfix.similarity(one, two))
    replaced = len(Piece(versions.base, region.start, region.end).filled)
    return union(mine, new) if shared and shared >= min(replaced, len(one), len(two)) else None


def _as_sentences(versions: Versions, clash: Region) -> str | None:
    """The clash as running text, if it lies within one paragraph or item on every side."""
    pieces = (Piece(versions.base, clash.start, clash.end), *_pieces(versions, clash))
    for piece in pieces:
        ranks = piece.side.ranks[piece.start + 1 : piece.end]
        kinds = {*piece.side.kinds[piece.start : piece.end]}
        if not kinds or not kinds <= {"paragraph", "item"} or not all(WITHIN <= rank < BLANK for rank in ranks):
            return None
    base, (ours, theirs) = pieces[0].text, map("".join, versions.views(clash))
    return merge_sentences(base, ours, theirs) if is_edit_of(base, ours) and is_edit_of(base, theirs) else None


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
    upper, lower = before.region, after.region
    if any(mine == new for mine, new in map(versions.views, (upper, lower))):
        return True  # both sides have seen that edit
    base, ours, theirs = versions.base, versions.ours, versions.theirs
    if (
        upper.ours
        and lower.theirs
        and not can_follow(Edit(upper.ours[-1], base, ours), Edit(lower.theirs[0], base, theirs))
    ):
        return False
    return not (upper.theirs and lower.ours) or can_follow(
        Edit(upper.theirs[-1], base, theirs), Edit(lower.ours[0], base, ours)
    )


def _doubles_a_rule(versions: Versions, steps: list[_Step]) -> bool:
    """Whether one side added what the other wrote, in other words, at another place of the clash."""
    mine = [edit for step in steps if not step.region.theirs for edit in step.region.ours]
    new = [edit for step in steps if not step.region.ours for edit in step.region.theirs]
    ours, theirs = _written(versions.ours, mine), _written(versions.theirs, new)
    exact = {*ours} & {*theirs} if versions.base.is_prose else set()  # these are made to stand once afterwards
    for own, side, other, written in ((mine, versions.ours, new, theirs), (new, versions.theirs, mine, ours)):
        added = [line for line in _written(side, (edit for edit in own if not is_one_line(edit))) if line not in exact]
        replaced = [versions.base.lines[edit.start] for edit in other if is_one_line(edit)]
        if two_wordings(added, (line for line in written if line not in exact)) and not two_wordings(added, replaced):
            return True
    return False


def _written(side: Outline, own: Iterable[Hunk]) -> list[str]:
    return [line for edit in own for line in side.lines[edit.new_start : edit.new_end]]


def _is_flawed(versions: Versions, clash: Region, parts: list[Part]) -> bool:
    old = versions.base.lines
    before, after = old[max(0, clash.start - _CONTEXT) : clash.start], old[clash.end : clash.end + _CONTEXT]
    result = lines(assemble(parts, blended=True).side(for_template=False))
    return is_flawed(*([*before, *middle, *after] for middle in (result, *versions.views(clash))))
