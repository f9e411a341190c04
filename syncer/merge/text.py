"""Merge one text file."""

import re

from syncer.documents.diff import hunks
from syncer.documents.text import lines
from syncer.merge.result import OURS_MARKER, Conflict, Merged, Part, assemble

_MARKER = re.compile(r"(<{7}|>{7})(?: |$)|(={7})\s*$")


def merge_text(path: str, base: str, ours: str, theirs: str) -> Merged:
    """Bring what the template changed since `base` into the project's text."""
    old, sides = lines(base), (lines(ours), lines(theirs))
    edits = sorted((hunk, side) for side in (0, 1) for hunk in hunks(old, sides[side]))
    parts: list[Part] = []
    at, shift = 0, [0, 0]
    while edits:
        start = end = edits[0][0].start
        before, touched = shift[:], set()
        while edits and edits[0][0].start <= end:
            hunk, side = edits.pop(0)
            end, shift[side] = max(end, hunk.end), hunk.new_end - hunk.end
            touched.add(side)
        texts = ["".join(sides[side][start + before[side] : end + shift[side]]) for side in sorted(touched)]
        parts += [*old[at:start], texts[0] if len(set(texts)) == 1 else Conflict(*texts)]
        at = end
    return assemble([*parts, *old[at:]], blended=False)


def merge_unrelated(path: str, ours: str, theirs: str) -> Merged:
    """Join two files that have no common base."""
    return merge_text(path, "", ours, theirs)


def marker_lines(text: str) -> list[int]:
    """The lines, from 1, at which an unresolved conflict starts."""
    if "<<<<<<<" not in text:
        return []
    found = []
    opened, divided, fence = 0, False, ""
    for number, line in enumerate(lines(text), 1):
        match = _MARKER.match(line)
        marker = match[0][0] if match else ""
        if marker == "<" and (not fence or line == OURS_MARKER):
            opened, divided = number, False
        elif opened:
            divided |= marker == "="
            if marker == ">" and divided:
                found.append(opened)
                opened = 0
        elif line.lstrip().startswith(fence or ("```", "~~~")):
            fence = "" if fence else line.lstrip()[:3]
    return found
