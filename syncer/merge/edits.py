"""Take a hunk apart into edits of single lines, insertions, deletions and rewrites."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from syncer.diff import Hunk, hunks, unchanged, words

_SAME_LINE = 0.5  # from this share of words on, a line is an edit of another
_REACH = 25  # how far from its expected place a line is looked for, which keeps the search linear
_WORDS = 300
_PADDING = re.compile(r"\s+|(?<=-)-+")


def is_insertion(edit: Hunk) -> bool:
    return edit.start == edit.end


def is_deletion(edit: Hunk) -> bool:
    return edit.new_start == edit.new_end


def is_one_line(edit: Hunk) -> bool:
    return edit.end - edit.start == 1 == edit.new_end - edit.new_start


def likeness(old: Sequence[str], new: Sequence[str]) -> float:
    """From 0 to 1, how much of two lists of words is the same, in order. Words that are only added count little."""
    from rapidfuzz.distance import LCSseq

    old, new = old[:_WORDS], new[:_WORDS]
    shared = LCSseq.similarity(old, new)
    return (shared / min(len(old), len(new)) + shared / max(len(old), len(new))) / 2 if shared else 0


def is_edit_of(old: str, new: str) -> bool:
    return _PADDING.sub("", old) == _PADDING.sub("", new) or likeness(words(old), words(new)) >= _SAME_LINE


def is_rewrite(edit: Hunk, old: Sequence[str], new: Sequence[str]) -> bool:
    return not is_one_line(edit) or not is_edit_of(old[edit.start], new[edit.new_start])


def edits(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """The hunk in pieces, each edited line by itself."""
    start, new_start = hunk.start, hunk.new_start
    for at, new_at in (*_pairs(old[start : hunk.end], new[new_start : hunk.new_end]), (-1, -1)):
        end, new_end = (hunk.start + at, hunk.new_start + new_at) if at >= 0 else (hunk.end, hunk.new_end)
        if start < end or new_start < new_end:
            yield Hunk(start, end, new_start, new_end)
        if at >= 0 and old[end] != new[new_end]:
            yield Hunk(end, end + 1, new_end, new_end + 1)
        start, new_start = end + 1, new_end + 1


def _pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """In order, the lines that stayed the same but for spacing, or similar."""
    gaps = hunks(*([_PADDING.sub("", line) for line in side] for side in (old, new)))
    pairs = list(unchanged(gaps, len(old)))
    for gap in gaps:
        similar = _similar(old[gap.start : gap.end], new[gap.new_start : gap.new_end])
        pairs += [(gap.start + at, gap.new_start + new_at) for at, new_at in similar]
    return sorted(pairs)


def _similar(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    if not old or not new:
        return []
    new_words = [words(line) for line in new]
    candidates = []
    for at, line in enumerate(map(words, old)):
        expected = at * len(new) // len(old)
        for new_at in range(max(0, expected - _REACH), min(len(new), expected + _REACH + 1)):
            if (score := likeness(line, new_words[new_at])) >= _SAME_LINE:
                candidates.append((-score, at, new_at))
    chosen = [(-1, -1), (len(old), len(new))]
    for _, at, new_at in sorted(candidates):
        place = bisect_left(chosen, (at, new_at))
        if chosen[place - 1][0] < at < chosen[place][0] and chosen[place - 1][1] < new_at < chosen[place][1]:
            chosen.insert(place, (at, new_at))
    return chosen[1:-1]
