"""The marked blocks of a document: required ones, which are the template's, and the project's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from syncer.formats.fences import fence_after
from syncer.text import lines

_CODE_SPAN = re.compile(r"`[^`\n]*`")
_PROJECT = re.compile(r"(?i)<!--[ \t]*(/?)[ \t]*wf:[ \t]*project[ \t]*-->")
_REQUIRED = re.compile(r"(?i)[ \t]*<!--[ \t]*(/?)[ \t]*wf:[ \t]*required(?:[ \t]+([^\s>]+?))?[ \t]*-->\s*")


@dataclass(frozen=True)
class RequiredBlock:
    """Lines `start` up to `end`, counted from 0, with both markers."""

    name: str
    start: int
    end: int


def _with_fences(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line with whether it is in a code fence. Markers are looked for in any kind of file, hence no parser."""
    fence = ""
    for index, line in enumerate(lines(text)):
        fence = fence_after(line, fence)
        yield index, line, bool(fence)


def required_blocks(text: str) -> list[RequiredBlock]:
    """The blocks that have both their markers."""
    blocks = []
    opened: tuple[str, int] | None = None
    for index, line, fenced in _with_fences(text) if "wf:" in text.lower() else ():
        if not fenced and (marker := _REQUIRED.fullmatch(line)):
            if not marker[1]:
                opened = (marker[2] or "").lower(), index
            elif opened:
                blocks.append(RequiredBlock(*opened, index + 1))
                opened = None
    return blocks


def project_lines(text: str) -> set[int]:
    """The lines in project blocks, markers included. When in doubt a line is in: an unclosed block runs to the end."""
    private: set[int] = set()
    opened: list[tuple[int, bool]] = []
    index = 0
    for index, line, fenced in _with_fences(text) if "wf:" in text.lower() else ():
        for closing in _PROJECT.findall(_CODE_SPAN.sub("", line)):
            if not closing:
                opened.append((index, fenced))
            elif opened:
                private.update(range(opened.pop()[0], index + 1))
    if unclosed := [start for start, fenced in opened if not fenced]:
        private.update(range(unclosed[0], index + 1))
    return private
