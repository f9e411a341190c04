"""Merge one text file. Every text here is a `Text.body`."""

import re

from syncer.documents.data import data_format
from syncer.documents.markdown import front_matter_end, is_markdown
from syncer.documents.text import lines
from syncer.merge.blend import blend
from syncer.merge.data import merge_by_key, merge_data
from syncer.merge.patterns import is_pattern_file, merge_patterns
from syncer.merge.prose import joined, merge_prose, split_front_matter
from syncer.merge.regions import narrowed
from syncer.merge.result import OURS_MARKER, Merged, assemble
from syncer.merge.union import containing
from syncer.merge.versions import Versions

_RULE_FILES = (".cursorrules", ".clinerules", ".windsurfrules", ".goosehints")  # Markdown by another name
_MARKER = re.compile(r"(?:<{7}|>{7})(?: |\s*$)|={7}\s*$")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?![^`]*`)|~{3,})")


def merge_text(path: str, base: str, ours: str, theirs: str) -> Merged:
    """Bring what the template has changed since `base` into the project's text."""
    if ours == base or theirs in (base, ours):
        return assemble([theirs if ours == base else ours], blended=False)
    if form := data_format(path):
        return merge_data(path, form, base, ours, theirs)
    if is_pattern_file(path):
        return merge_patterns(path, base, ours, theirs)
    if is_markdown(path) or path.endswith(_RULE_FILES):
        return merge_prose(path, base, ours, theirs)
    return Versions.of(path, base, ours, theirs).merged(blend)


def merge_unrelated(path: str, ours: str, theirs: str) -> Merged:
    """Join two files that have no common base, keeping every line or key of both."""
    if ours == theirs or not ours or not theirs or is_pattern_file(path):
        return merge_text(path, "", ours, theirs)
    if form := data_format(path):
        return merge_by_key(path, form, "", ours, theirs) or _contained(ours, theirs)
    if is_markdown(path) and front_matter_end(ours) and front_matter_end(theirs):
        (our_front, mine), (their_front, new) = map(split_front_matter, (ours, theirs))
        front = merge_by_key(path, "yaml", "", our_front, their_front) or _contained(our_front, their_front)
        return joined(front, _contained(mine, new))
    return _contained(ours, theirs)


def _contained(ours: str, theirs: str) -> Merged:
    mine, new = lines(ours), lines(theirs)
    if longer := containing(mine, new):
        return assemble(longer, blended=True)
    return assemble(narrowed(mine, new), blended=True)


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
        elif (edge := _FENCE.match(line)) and not (opened and is_divided):
            fence = edge[1] if not fence else "" if edge[1].startswith(fence) else fence
    return found
