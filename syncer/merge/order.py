"""Join two orders of things into one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def interleave(
    first: Sequence[T], second: Sequence[T], is_new: Callable[[T], bool], is_comment: Callable[[T], bool]
) -> list[T]:
    """All of `first` in its order, and the rest of `second` after what it followed there.

    Where both have something new at one place, the first's comes first. A comment stays above what it is about.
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
        comments: list[T] = []
        while item is not None and run and is_comment(run[-1]):
            comments.append(run.pop())
        end = after
        while run and end < len(first) and first[end] not in shared and is_new(first[end]):
            end += 1
        while after < end < len(first) and is_comment(first[end - 1]):
            end -= 1
        waiting[end][:0] = run
        if item is not None:
            waiting[places[item]] += reversed(comments)
            run, after = [], places[item] + 1
    return [item for place in range(len(first) + 1) for item in (*waiting[place], *first[place : place + 1])]
