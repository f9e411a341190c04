"""Where things stand in an order, and joining two orders into one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def by_place(items: Iterable[T], is_kept: Callable[[T], bool]) -> defaultdict[T | None, list[T]]:
    """The items that came or went, by the kept one that they follow. None stands for the start."""
    places: defaultdict[T | None, list[T]] = defaultdict(list)
    place = None
    for item in items:
        if is_kept(item):
            place = item
        else:
            places[place].append(item)
    return places


def successors(order: Iterable[T]) -> dict[T | None, T | None]:
    """What follows each. None stands for the start, and for the end."""
    return dict(pairwise([None, *order, None]))


def interleave(
    first: Sequence[T],
    second: Sequence[T],
    old: Container[T] = (),
    comments: Container[T] = (),
    goes_above: Callable[[T, T], bool] = lambda arriving, own: False,
) -> list[T]:
    """All of `first` in its order, and the rest of `second` after what it followed there.

    Of two additions at one place, the first's comes first, unless the second's `goes_above` it. A comment stays above
    what it is about.
    """
    places = {item: place for place, item in enumerate(first)}
    shared = set(second)
    waiting: defaultdict[int, list[T]] = defaultdict(list)
    run: list[T] = []
    after = 0
    for item in (*second, None):
        if item is not None and item not in places:
            run.append(item)
            continue
        heading: list[T] = []
        while item is not None and run and run[-1] in comments:
            heading.append(run.pop())
        end = after
        while run and end < len(first) and first[end] not in shared and first[end] not in old:
            if goes_above(run[0], first[end]):
                break
            end += 1
        while after < end < len(first) and first[end - 1] in comments:
            end -= 1
        waiting[end][:0] = run
        if item is not None:
            waiting[places[item]] += reversed(heading)
            run, after = [], places[item] + 1
    return [item for place in range(len(first) + 1) for item in (*waiting[place], *first[place : place + 1])]


def with_occurrence(items: Iterable[T]) -> list[tuple[T, int]]:
    """Each item with how many times it has occurred so far, which tells equal ones apart."""
    counts: Counter[T] = Counter()
    numbered = []
    for item in items:
        counts[item] += 1
        numbered.append((item, counts[item]))
    return numbered
