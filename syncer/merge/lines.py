"""The line merge, as git does it: edits that touch each other conflict."""

from syncer.diff import hunks
from syncer.merge.regions import narrowed, regions
from syncer.merge.result import Merged, Part, assemble
from syncer.text import lines


def merge_lines(base: str, ours: str, theirs: str) -> Merged:
    old, mine, new = map(lines, (base, ours, theirs))
    parts: list[Part] = []
    at = 0
    for region in regions(hunks(old, mine), hunks(old, new)):
        left, right = region.view(region.ours, old, mine), region.view(region.theirs, old, new)
        parts += old[at : region.start]
        parts += narrowed(left, right) if region.ours and region.theirs else left if region.ours else right
        at = region.end
    return assemble([*parts, *old[at:]], blended=False)
