"""Stretches of a base that one side or both have changed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from syncer.diff import Hunk, hunks
from syncer.merge.result import Conflict, Part


class Region(NamedTuple):
    """A stretch of the base, and each side's hunks within it."""

    start: int
    end: int
    ours: list[Hunk]
    theirs: list[Hunk]

    def view(self, own: list[Hunk], base: Sequence[str], side: Sequence[str]) -> list[str]:
        """The stretch with only the hunks `own`, which lead to `side`, applied."""
        if not own:
            return list(base[self.start : self.end])
        first, last = own[0], own[-1]
        return [*base[self.start : first.start], *side[first.new_start : last.new_end], *base[last.end : self.end]]


def regions(ours: Iterable[Hunk], theirs: Iterable[Hunk], *, touching: bool = True) -> list[Region]:
    """The hunks of both sides, grouped where they overlap or insert at one place, or else if merely `touching`."""
    found: list[Region] = []
    for hunk, is_theirs in sorted([*((hunk, False) for hunk in ours), *((hunk, True) for hunk in theirs)]):
        last = found[-1] if found else None
        if last and (hunk.start < last.end + touching or last.start == hunk.end):
            found[-1] = last._replace(end=max(last.end, hunk.end))
        else:
            found.append(Region(hunk.start, hunk.end, [], []))
        (found[-1].theirs if is_theirs else found[-1].ours).append(hunk)
    return found


def narrowed(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Part]:
    """Two texts as conflicts on just the lines that differ. Blank lines and brackets alone do not split one."""
    joined: list[Hunk] = []
    for hunk in hunks(ours, theirs):
        if joined and not any(map(str.isalnum, "".join(ours[joined[-1].end : hunk.start]))):
            joined[-1] = joined[-1]._replace(end=hunk.end, new_end=hunk.new_end)
        else:
            joined.append(hunk)
    at = 0
    for hunk in joined:
        yield from ours[at : hunk.start]
        yield Conflict("".join(ours[hunk.start : hunk.end]), "".join(theirs[hunk.new_start : hunk.new_end]))
        at = hunk.end
    yield from ours[at:]


def applied(base: Sequence[str], edits: Iterable[tuple[int, int, Sequence[str]]]) -> list[str]:
    """The items with each `base[start:end]` replaced. The edits do not overlap."""
    result: list[str] = []
    at = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        result += [*base[at:start], *new]
        at = end
    return [*result, *base[at:]]
