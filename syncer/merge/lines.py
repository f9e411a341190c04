"""The line merge, as git does it: edits that touch each other conflict."""

from syncer.diff import Hunk, hunks
from syncer.merge.regions import narrowed, regions
from syncer.merge.result import Merged, Part, assemble
from syncer.text import lines


def merge_lines(base: str, ours: str, theirs: str) -> Merged:
    old, mine, new = map(lines, (base, ours, theirs))
    parts: list[Part] = []
    at = 0
    for region in regions(_changes(old, mine), _changes(old, new)):
        left, right = region.view(region.ours, old, mine), region.view(region.theirs, old, new)
        parts += old[at : region.start]
        parts += narrowed(left, right) if region.ours and region.theirs else left if region.ours else right
        at = region.end
    return assemble([*parts, *old[at:]], blended=False)


def _changes(old: list[str], new: list[str]) -> list[Hunk]:
    """An insertion or deletion that could stand at several places takes the last, as in git."""
    found: list[Hunk] = []
    for hunk in reversed(hunks(old, new)):
        shift = 0
        if hunk.start == hunk.end or hunk.new_start == hunk.new_end:
            items, first, last = (old, *hunk[:2]) if hunk.start < hunk.end else (new, *hunk[2:])
            room = (found[-1].start if found else len(old)) - hunk.end
            while shift < room and items[first + shift] == items[last + shift]:
                shift += 1
        found.append(Hunk(*(place + shift for place in hunk)))
    return found[::-1]


def join_lines(ours: str, theirs: str) -> Merged:
    """For two texts with no base: the one that has all the other's lines in their order, or else a conflict."""
    short, long = sorted((ours, theirs), key=len)
    rest = iter(lines(long))
    if all(line in rest for line in lines(short) if line.strip()):
        return assemble([long], blended=True)
    return side_by_side(ours, theirs)


def side_by_side(ours: str, theirs: str) -> Merged:
    """A conflict wherever the two texts differ."""
    return assemble(narrowed(lines(ours), lines(theirs)), blended=True)
