"""Merge one text file. Every text here is a `Text.body`. Looking for markers imports none of the merging."""

import re

from syncer.formats.fences import fence_after
from syncer.merge.result import OURS_MARKER, Merged, one_sided
from syncer.text import lines

_MARKER = re.compile(r"(?:<{7}|>{7})(?: |\s*$)|={7}\s*$")


def merge_text(path: str, base: str, ours: str, theirs: str) -> Merged:
    """Bring what the template has changed since `base` into the project's text."""
    from syncer.merge.formats import with_base

    return one_sided(base, ours, theirs) or with_base(path, base, ours, theirs)


def merge_unrelated(path: str, ours: str, theirs: str) -> Merged:
    """Join two files that have no common base, keeping every line or key of both."""
    from syncer.merge.formats import without_base

    return one_sided("", ours, theirs) or without_base(path, ours, theirs)


def marker_lines(text: str) -> list[int]:
    """The lines, from 1, at which an unresolved conflict starts. In a code fence only our own markers count."""
    if "<<<<<<<" not in text:
        return []
    found = []
    opened, is_divided, fence = 0, False, ""
    for number, line in enumerate(lines(text), 1):
        marker = line[0] if _MARKER.match(line) else ""
        if marker == "<" and (not fence or line.rstrip() == OURS_MARKER.rstrip()):
            opened, is_divided = number, False
        elif marker == "=":
            is_divided = True
        elif marker == ">" and opened and is_divided:
            found.append(opened)
            opened = 0
        # Both sides of a conflict may open the same fence, so only the first is read.
        elif not (opened and is_divided):
            fence = fence_after(line, fence)
    return found
