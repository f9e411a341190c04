"""The one way to follow code fences line by line, where a text may not be Markdown, or not whole."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_OPENING = re.compile(r"([ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*+)(`{3,}+(?![^`]*`)|~{3,})")


class Fence(NamedTuple):
    mark: str
    line: int  # where it opens, from 0
    is_in_item: bool


def fence_after(line: str, number: int, opened: Fence | None) -> Fence | None:
    """The fence that is open after the line, given the one that was open before it."""
    if opened and not (opened.is_in_item and line[:1].strip()):  # the end of an item ends its fence too
        bare = line.strip()
        return None if bare.startswith(opened.mark) and not bare.strip(opened.mark[0]) else opened
    found = _OPENING.match(line) if "```" in line or "~~~" in line else None
    return Fence(found[2], number, bool(found[1].strip())) if found else None


def outside_fences(lines: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
    """Each line with its number, and whether it is no part of a fenced block."""
    fence = None
    for number, line in enumerate(lines):
        was_open, fence = fence, fence_after(line, number, fence)
        closes = was_open is not None and line.strip().startswith(was_open.mark)
        yield number, line, not fence and not closes
