"""The three versions of a text, and their plain line merge."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from syncer.diff import Hunk, hunks, unchanged
from syncer.merge.outline import Outline, Piece
from syncer.merge.regions import Region, narrowed, regions
from syncer.merge.result import Merged, Part, assemble

Settle = Callable[["Versions", Region], Iterable[Part]]


@dataclass(frozen=True)
class Versions:
    base: Outline
    ours: Outline
    theirs: Outline

    @classmethod
    def of(cls, name: str, base: str, ours: str, theirs: str, *, is_prose: bool = False) -> "Versions":
        return cls(*(Outline(text, name, is_prose=is_prose) for text in (base, ours, theirs)))

    @cached_property
    def _hunks(self) -> tuple[list[Hunk], list[Hunk]]:
        mine, new = hunks(self.base.lines, self.ours.lines), hunks(self.base.lines, self.theirs.lines)
        mine = _meeting(self.ours, mine, self.theirs, new)
        return mine, _meeting(self.theirs, new, self.ours, mine)

    @property
    def our_hunks(self) -> list[Hunk]:
        return self._hunks[0]

    @property
    def their_hunks(self) -> list[Hunk]:
        return self._hunks[1]

    @cached_property
    def _claimed(self) -> set[int]:
        """The lines of the base that the project has put into a project block."""
        if not self.ours.private:
            return set()
        kept = unchanged(self.our_hunks, len(self.base.lines))
        return {at for at, new_at in kept if new_at in self.ours.private} - self.base.private

    def takes_claimed_lines(self, region: Region) -> bool:
        return any(not self._claimed.isdisjoint(range(hunk.start, hunk.end)) for hunk in region.theirs)

    def views(self, region: Region) -> tuple[list[str], list[str]]:
        """The region as the project has it, and as the template has it."""
        old = self.base.lines
        return region.view(region.ours, old, self.ours.lines), region.view(region.theirs, old, self.theirs.lines)

    def conflict(self, region: Region) -> Iterator[Part]:
        return narrowed(*self.views(region))

    def merged(self, settle: Settle) -> Merged:
        """Merge as git does, where edits that touch each other clash, and leave each clash to `settle`."""
        merged = self._merged(settle, set())
        if merged.outcome == "merged":
            return merged
        # A line that one side moved into a conflict would be lost by settling for the other, unless it also stays.
        counts = Counter(self.base.lines)
        common = {line for line in {*self.ours.lines} & {*self.theirs.lines} if counts[line] == 1 and line.strip()}
        lost = common - merged.certain_lines()
        return self._merged(settle, lost) if lost else merged

    def _merged(self, settle: Settle, disputed: set[str]) -> Merged:
        parts: list[Part] = []
        at, has_clash = 0, False
        for region in regions(self.our_hunks, self.their_hunks):
            mine, new = self.views(region)
            parts += self.base.lines[at : region.start]
            if not disputed.isdisjoint(mine + new):
                parts += self.conflict(region)
            elif (region.ours and region.theirs and mine != new) or self.takes_claimed_lines(region):
                parts += settle(self, region)
                has_clash = True
            else:
                parts += mine if region.ours else new
            at = region.end
        return assemble([*parts, *self.base.lines[at:]], blended=has_clash)


def _meeting(side: Outline, own: list[Hunk], other_side: Outline, other: list[Hunk]) -> list[Hunk]:
    """The hunks, with an insertion put on the other side of a blank line if the same text was inserted there."""
    edges = {place: hunk for hunk in other for place in (hunk.start, hunk.end)}
    taken = {place for hunk in own for place in (hunk.start, hunk.end)}
    moved = []
    for hunk in own:
        shift = 0
        for step in (-1, 1) if hunk.start == hunk.end and hunk.start not in edges else ():
            passed = [at + min(step, 0) for at in (hunk.new_start, hunk.new_end)]
            met = edges.get(hunk.start + step) if hunk.start + step not in taken else None
            if met and all(side.lines[at] == "\n" for at in passed):
                shift = step if Piece(side, *hunk[2:]).shares_a_line(Piece(other_side, *met[2:])) else shift
        moved.append(Hunk(*(place + shift for place in hunk)))
        taken.add(moved[-1].start)
    return moved
