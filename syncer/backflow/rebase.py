"""Move a change from the project's base onto the template's current text."""

from bisect import bisect_left
from dataclasses import replace

from syncer.backflow.refusal import AlreadyUpstream, Refused
from syncer.changes.change import Change, Splice, apply_changes
from syncer.diff import Hunk, hunks
from syncer.text import lines

MOVED_ON = "the template has changed the same text since; run `wf-sync pull` (--vcs-ref HEAD if that is not released)"
HAS_IT = "the template already has it"


def splices_between(old: list[str], new: list[str]) -> tuple[Splice, ...]:
    found = hunks(old, new)
    return tuple(
        Splice(h.start, h.new_start, tuple(old[h.start : h.end]), tuple(new[h.new_start : h.new_end])) for h in found
    )


class Rebase:
    def __init__(self, base: str, head: str) -> None:
        self._base, self._head = base, head
        self._head_lines = lines(head)
        self._hunks = hunks(lines(base), self._head_lines)
        self._ends = [hunk.end for hunk in self._hunks]

    def onto_head(self, change: Change) -> Change:
        starts = [self._start(splice) for splice in change.splices]
        moved = tuple(replace(s, start=at) for s, at in zip(change.splices, starts, strict=True) if at is not None)
        return replace(change, splices=moved if len(moved) == len(starts) else self._merged(change))

    def _start(self, splice: Splice) -> int | None:
        """None where the template's own edits are too close for positions alone to tell."""
        index = bisect_left(self._ends, splice.start)
        earlier = self._hunks[index - 1] if index else Hunk(0, 0, 0, 0)
        start = splice.start + earlier.new_end - earlier.end
        for hunk in self._hunks[index : index + 2]:
            if hunk.start > splice.end:
                break
            arrived = self._head_lines[hunk.new_start : hunk.new_end]
            overlaps = hunk.start < splice.end and splice.start < hunk.end
            anchor_gone = not splice.removed and hunk.end == splice.start and hunk.end - hunk.start > len(arrived) + 1
            has_it = any(line.strip() for line in set(splice.added) & set(arrived))
            if overlaps or anchor_gone or has_it:
                return None
            begins_a_block = hunk.start == hunk.end and not splice.removed and "\n" in arrived
            if hunk.end == splice.start and not begins_a_block:
                start = hunk.new_end
        return start

    def _merged(self, change: Change) -> tuple[Splice, ...]:
        from syncer.merge.text import merge_text

        merged = merge_text(change.path, self._base, apply_changes(self._base, [change]), self._head)
        if merged.outcome == "conflict":
            raise Refused(MOVED_ON)
        if merged.text == self._head:
            raise AlreadyUpstream(HAS_IT)
        return splices_between(self._head_lines, lines(merged.text))
