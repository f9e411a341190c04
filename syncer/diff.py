"""Where two sequences of lines or words differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from syncer.text import lines

_CONTEXT = 3
_ANCHOR_ROUNDS = 4  # a bound on rounds keeps the worst case linear
_WINDOW = 4_000  # RapidFuzz aligns in quadratic time and memory, so it sees this many items at once

_Match = tuple[int, int, int]  # position in old, position in new, length


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The differences in order, with at least one equal item between any two."""
    found = []
    at = new_at = 0
    matches = _matches(old, new, Hunk(0, len(old), 0, len(new)), _ANCHOR_ROUNDS)
    for start, new_start, length in (*(match for match in matches if match[2]), (len(old), len(new), 0)):
        if (at, new_at) != (start, new_start):
            found.append(Hunk(at, start, new_at, new_start))
        at, new_at = start + length, new_start + length
    return _slid(found, old, new)


def unchanged(found: Sequence[Hunk], length: int) -> Iterator[tuple[int, int]]:
    """The old and new place of each item that no hunk touches, given the number of old items."""
    at = new_at = 0
    for hunk in (*found, Hunk(length, length, 0, 0)):
        yield from zip(range(at, hunk.start), count(new_at))
        at, new_at = hunk.end, hunk.new_end


def _matches(old: Sequence[str], new: Sequence[str], gap: Hunk, rounds: int) -> Iterator[_Match]:
    start, end, new_start, new_end = gap
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    yield gap.start, gap.new_start, start - gap.start
    if start < end and new_start < new_end and not set(old[start:end]).isdisjoint(new[new_start:new_end]):
        inner = Hunk(start, end, new_start, new_end)
        if anchors := _anchors(old, new, inner) if rounds else []:
            for at, new_at in anchors:
                if start < at and new_start < new_at:
                    yield from _matches(old, new, Hunk(start, at, new_start, new_at), rounds - 1)
                yield at, new_at, 1
                start, new_start = at + 1, new_at + 1
            yield from _matches(old, new, Hunk(start, end, new_start, new_end), rounds - 1)
        else:
            yield from _aligned(old, new, inner)
    yield end, new_end, gap.end - end


def _anchors(old: Sequence[str], new: Sequence[str], gap: Hunk) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of items that each side has exactly once."""
    old_count, new_count = Counter(old[gap.start : gap.end]), Counter(new[gap.new_start : gap.new_end])
    places = {new[at]: at for at in range(gap.new_start, gap.new_end)}
    tails: list[int] = []
    previous: dict[int, tuple[int, int]] = {}
    for at in range(gap.start, gap.end):
        item = old[at]
        if old_count[item] == 1 == new_count.get(item) and item.strip():
            length = bisect_left(tails, places[item])
            tails[length : length + 1] = [places[item]]
            previous[places[item]] = at, tails[length - 1] if length else -1
    run = []
    new_at = tails[-1] if tails else -1
    while new_at >= 0:
        at, earlier = previous[new_at]
        run.append((at, new_at))
        new_at = earlier
    return run[::-1]


def _aligned(old: Sequence[str], new: Sequence[str], gap: Hunk) -> Iterator[_Match]:
    from rapidfuzz.distance import Indel

    start, end, new_start, new_end = gap
    numbers: dict[str, int] = {}  # RapidFuzz would compare the items by their hashes alone
    while start < end and new_start < new_end:
        left, right = (
            [numbers.setdefault(item, len(numbers)) for item in items]
            for items in (old[start : min(end, start + _WINDOW)], new[new_start : min(new_end, new_start + _WINDOW)])
        )
        is_last = (start + len(left), new_start + len(right)) == (end, new_end)
        step = len(left), len(right)
        for block in Indel.opcodes(left, right):
            if not is_last and max(block.src_start, block.dest_start) > _WINDOW // 2:
                step = block.src_start, block.dest_start  # the rest is aligned again, with more in view
                break
            if block.tag == "equal":
                yield start + block.src_start, new_start + block.dest_start, block.src_end - block.src_start
        start, new_start = start + step[0], new_start + step[1]


def _slid(found: list[Hunk], old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Move each insertion or deletion that could stand at several places to a neighbour, else to a natural boundary."""
    done: list[Hunk] = []
    for index, original in enumerate(found):
        hunk = original
        floor = done[-1].end if done else 0
        ceiling = found[index + 1].start if index + 1 < len(found) else len(old)
        if hunk.start == hunk.end or hunk.new_start == hunk.new_end:
            items, first, last = (old, *hunk[:2]) if hunk.start < hunk.end else (new, *hunk[2:])
            up = down = 0
            while hunk.start + up > floor and items[first + up - 1] == items[last + up - 1]:
                up -= 1
            while hunk.end + down < ceiling and items[first + down] == items[last + down]:
                down += 1
            if done and hunk.start + up == floor:
                shift = up
            elif index + 1 < len(found) and hunk.end + down == ceiling:
                shift = down
            else:
                shift = max(range(down, up - 1, -1), key=lambda by: _naturalness(items, first + by, last + by))
            hunk = Hunk(*(place + shift for place in hunk))
        if done and hunk.start == floor:
            done[-1] = done[-1]._replace(end=hunk.end, new_end=hunk.new_end)
        else:
            done.append(hunk)
    return done


def _naturalness(items: Sequence[str], first: int, last: int) -> int:
    """How well both ends of `items[first:last]` fall between blocks rather than inside one."""
    score = 0
    for cut in (first, last):
        if cut == len(items):
            score += 4
        elif text := items[cut].lstrip():
            score += 4 * (cut == 0 or not items[cut - 1].strip()) + 2 * text.startswith("#")
            score -= min(len(items[cut]) - len(text), 16) + 3 * text.startswith(("}", "]", ")"))
    return score


def unified(path: str, old: str | None, new: str | None) -> str:
    """The difference as git shows it. None stands for no file."""
    if old == new:
        return ""
    before, after = lines(old or ""), lines(new or "")
    groups: list[list[Hunk]] = []
    for hunk in hunks(before, after):
        if not groups or hunk.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    shown = [
        "--- /dev/null\n" if old is None else f"--- a/{path}\n",
        "+++ /dev/null\n" if new is None else f"+++ b/{path}\n",
        *(line for group in groups for line in _shown(group, before, after)),
    ]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in shown)


def _shown(group: list[Hunk], before: list[str], after: list[str]) -> Iterator[str]:
    first, last = group[0], group[-1]
    lead, trail = min(_CONTEXT, first.start), min(_CONTEXT, len(before) - last.end)
    at = first.start - lead
    yield f"@@ -{_range(at, last.end + trail)} +{_range(first.new_start - lead, last.new_end + trail)} @@\n"
    for hunk in group:
        yield from (f" {line}" for line in before[at : hunk.start])
        yield from (f"-{line}" for line in before[hunk.start : hunk.end])
        yield from (f"+{line}" for line in after[hunk.new_start : hunk.new_end])
        at = hunk.end
    yield from (f" {line}" for line in before[at : at + trail])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
