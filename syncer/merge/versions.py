"""The three versions of a text, and their plain line merge."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from syncer.documents.diff import Hunk, hunks, unchanged
from syncer.merge.outline import Outline
from syncer.merge.regions import Region, narrowed, regions
from syncer.merge.result import Merged, Part, assemble


@dataclass(frozen=True)
class Versions:
    base: Outline
    ours: Outline
    theirs: Outline

    @classmethod
    def of(cls, name: str, base: str, ours: str, theirs: str, *, is_prose: bool = False) -> "Versions":
        return cls(*(Outline(text, name, is_prose=is_prose) for text in (base, ours, theirs)))

    @cached_property
    def our_hunks(self) -> list[Hunk]:
        return hunks(self.base.lines, self.ours.lines)

    @cached_property
    def their_hunks(self) -> list[Hunk]:
        return hunks(self.base.lines, self.theirs.lines)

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

    def merged(self, settle: "Callable[[Versions, Region], Iterable[Part]]") -> Merged:
        """Merge as git does, where edits that touch each other clash, and leave each clash to `settle`."""
        parts: list[Part] = []
        at, has_clash = 0, False
        for region in regions(self.our_hunks, self.their_hunks):
            mine, new = self.views(region)
            parts += self.base.lines[at : region.start]
            if (region.ours and region.theirs and mine != new) or self.takes_claimed_lines(region):
                parts += settle(self, region)
                has_clash = True
            else:
                parts += mine if region.ours else new
            at = region.end
        return assemble([*parts, *self.base.lines[at:]], blended=has_clash)
