"""When one side has moved some text, carry the other side's edits of it to the new place."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from syncer.diff import Hunk, words
from syncer.merge.outline import Outline
from syncer.merge.regions import applied
from syncer.merge.versions import Versions

_DISTINCTIVE = 3  # with fewer words, the same text at another place is as likely chance as a move


def following_moves(versions: Versions) -> Versions:
    """The versions with each such edit made in all three, so that the line merge no longer sees it."""
    if carried := _carried(versions.base, versions.ours, versions.our_hunks, versions.theirs, versions.their_hunks):
        versions = Versions(*carried, versions.theirs)
    if carried := _carried(versions.base, versions.theirs, versions.their_hunks, versions.ours, versions.our_hunks):
        versions = Versions(carried[0], versions.ours, carried[1])
    return versions


def _carried(
    base: Outline, mover: Outline, moves: list[Hunk], editor: Outline, changes: list[Hunk]
) -> tuple[Outline, Outline] | None:
    starts = [move.start for move in moves]
    counts, remaining = Counter(base.lines) + Counter(mover.lines), set(editor.lines)
    places = {line: at for at, line in enumerate(mover.lines) if counts[line] == 2}
    in_base, in_mover, taken = [], [], set[int]()
    for change in changes:
        context = _context(base.lines, change)
        move = moves[bisect_right(starts, context.start) - 1] if moves else None
        if not move or not move.start <= context.start < context.stop <= move.end:
            continue
        old = base.lines[context.start : context.stop]
        anchor = next((at for at in context if base.lines[at] in places), None)
        if anchor is None or len(words("".join(old))) < _DISTINCTIVE:
            continue
        shift = places[base.lines[anchor]] - anchor
        there = range(context.start + shift, context.stop + shift)
        is_moved_by_both = change.start <= anchor < change.end and base.lines[anchor] in remaining
        if mover.lines[there.start : there.stop] != old or is_moved_by_both:
            continue
        if taken.isdisjoint(there) and mover.private.isdisjoint(there) and _fits(base, mover, change.end, shift):
            new = editor.lines[change.new_start : change.new_end]
            in_base.append((change.start, change.end, new))
            in_mover.append((change.start + shift, change.end + shift, new))
            taken.update(there)
    if not in_base:
        return None
    return base.rewritten(applied(base.lines, in_base)), mover.rewritten(applied(mover.lines, in_mover))


def _context(base: Sequence[str], change: Hunk) -> range:
    """The lines that must have moved as they were: those changed, or the two above an insertion."""
    start, missing = change.start, 2 * (change.start == change.end)
    while missing and start:
        start -= 1
        missing -= bool(base[start].strip())
    return range(start, change.end)


def _fits(base: Outline, mover: Outline, end: int, shift: int) -> bool:
    """Whether nothing has come to belong under the moved lines at their new place."""
    return mover.rank_from(end + shift) <= max(base.rank_from(end), base.ranks[end - 1])
