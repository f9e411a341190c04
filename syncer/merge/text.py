"""Merge one text file. Every text here is a `Text.body`. Looking for markers imports none of the merging."""

import logging
import re

from syncer.formats.fences import Fence, fence_after
from syncer.formats.registry import DATA_FORMATS, Format, format_of
from syncer.merge.result import OURS_MARKER, Merged, one_sided
from syncer.text import lines

_log = logging.getLogger(__name__)
_MARKER = re.compile(r"(?:<{7}|>{7})(?: |\s*$)|={7}\s*$")


def merge_text(path: str, base: str, ours: str, theirs: str) -> Merged:
    """Bring what the template has changed since `base` into the project's text."""
    return one_sided(base, ours, theirs) or _by_format(format_of(path), path, base, ours, theirs)


def merge_unrelated(path: str, ours: str, theirs: str) -> Merged:
    """Join two files that have no common base, keeping every line or key of both."""
    return one_sided("", ours, theirs) or _by_format(format_of(path), path, None, ours, theirs)


def _by_format(form: Format, name: str, base: str | None, ours: str, theirs: str) -> Merged:
    _log.debug("%s is merged as %s", name, form)
    if form == "markdown":
        from syncer.merge.prose import merge_prose, merge_unrelated_prose

        return merge_unrelated_prose(name, ours, theirs) if base is None else merge_prose(name, base, ours, theirs)
    if form in (*DATA_FORMATS, "requirements"):
        from syncer.merge.data import merge_data

        return merge_data(name, form, base or "", ours, theirs)
    if form in ("ignore", "attributes"):
        from syncer.merge.patterns import merge_patterns

        return merge_patterns(form, base or "", ours, theirs)
    from syncer.merge.lines import join_lines, merge_lines

    return join_lines(ours, theirs) if base is None else merge_lines(base, ours, theirs)


def marker_lines(text: str) -> list[int]:
    """The lines, from 1, at which an unresolved conflict starts. In a code fence only our own markers count."""
    if "<<<<<<<" not in text:
        return []
    found = []
    opened, is_divided = 0, False
    fence: Fence | None = None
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
            fence = fence_after(line, number, fence)
    return found
