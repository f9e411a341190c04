"""The marked blocks of a text: required ones, the project's own, and other tools'."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from syncer.formats.document import Owner
from syncer.formats.fences import outside_fences
from syncer.text import lines

_CODE_SPAN = re.compile(r"`[^`\n]*`")
_ANY_OF_OURS = re.compile(
    r"(?i)<!-*[^\S\n]*[/\\]?[^\S\n]*wf[^\S\n]*[:：](?!accept\s)"  # `wf:accept` is about a finding, and opens no block
    r"|<!-+[^\S\n]*/?[^\S\n]*wf[-_ ]?(?:project|required)|^\W*+wf[:：] ?project\W*$"
)
_PROJECT = re.compile(r"(?i)<!--[^\S\n]*(/?)[^\S\n]*wf:[^\S\n]*project\b[^>\n]*-->")
_REQUIRED = re.compile(r"(?i)[ \t]*<!--[ \t]*(/?)[ \t]*wf:[ \t]*required(?:[ \t]+([^\s>]+?))?[ \t]*-->\s*")
_HTML_COMMENT = re.compile(r"[ \t]*<!--((?:(?!-->).){3,300})(?:-->)?\s*")  # or the first line of one
_LINE_COMMENT = re.compile(r"[ \t]*(?:#|//)(.{3,300})\s*")
_OPENS, _CLOSES = {"begin", "start"}, {"end"}
_DIRECTIVE = {"prettier", "ignore"}  # it speaks to a formatter, about text that is not its own


class RequiredBlock(NamedTuple):
    """Lines `start` up to `end`, counted from 0, with both markers."""

    name: str
    start: int
    end: int


class OwnedBlock(NamedTuple):
    """As a `RequiredBlock`, for text that is the project's or another tool's."""

    owner: Owner
    name: str
    start: int
    end: int


def is_required_marker(line: str) -> bool:
    return bool(_REQUIRED.fullmatch(line))


def required_blocks(text: str) -> list[RequiredBlock]:
    """The blocks that have both their markers."""
    blocks = []
    opened: tuple[str, int] | None = None
    for index, line, is_text in _lines_if_marked(text):
        if is_text and (marker := _REQUIRED.fullmatch(line)):
            if not marker[1]:
                opened = (marker[2] or "").lower(), index
            elif opened:
                blocks.append(RequiredBlock(*opened, index + 1))
                opened = None
    return blocks


def _lines_if_marked(text: str) -> Iterator[tuple[int, str, bool]]:
    return outside_fences(lines(text) if "wf" in text.lower() else ())


def project_lines(text: str) -> set[int]:
    """The lines in project blocks, markers included."""
    return {line for block in _project_blocks(text) for line in range(block.start, block.end)}


def beside_project_blocks(line: str) -> str:
    """What a line says outside the project blocks that open or close on it. Empty if it has none."""
    first, *rest = _PROJECT.split(line)
    marked = list(zip(rest[0::2], rest[1::2], strict=True))
    before = first if marked and not marked[0][0] else ""
    return " ".join((before + "".join(text for is_closing, text in marked if is_closing)).split())


def _project_blocks(text: str) -> Iterator[OwnedBlock]:
    """When in doubt a line is in: an unclosed block runs to the end."""
    opened: list[tuple[int, bool]] = []
    index = 0
    for index, line, is_text in _lines_if_marked(text):
        for closing in _PROJECT.findall(_CODE_SPAN.sub("", line)) if "<" in line else ():
            if not closing:
                opened.append((index, is_text))
            elif opened:
                yield OwnedBlock("project", "project", opened.pop()[0], index + 1)
    if unclosed := [start for start, is_text in opened if is_text]:
        yield OwnedBlock("project", "project", unclosed[0], index + 1)


def unreadable_markers(text: str) -> list[int]:
    """The lines, from 1, with a `wf:` marker that is misspelt, or that closes no project block."""
    private = project_lines(text)
    found = []
    for index, line, is_text in _lines_if_marked(text):
        if is_text and index not in private and not is_required_marker(line):
            found += [index + 1] if _ANY_OF_OURS.search(_CODE_SPAN.sub("", line)) else []
    return found


def owned_blocks(text: str, *, is_markdown: bool) -> list[OwnedBlock]:
    """In order, without those that stand inside another."""
    found: list[OwnedBlock] = []
    blocks = [*_project_blocks(text), *_foreign_blocks(text, _HTML_COMMENT if is_markdown else _LINE_COMMENT)]
    for block in sorted(blocks, key=lambda block: (block.start, -block.end)):
        if not found or block.start >= found[-1].end:
            found.append(block)
        elif block.end > found[-1].end:
            found[-1] = OwnedBlock("project", "project", found[-1].start, block.end)
    return found


def _foreign_blocks(text: str, comment: re.Pattern[str]) -> Iterator[OwnedBlock]:
    """Two comments with one name, the first with `begin` or `start` and the second with `end`."""
    opened: list[tuple[int, set[str]]] = []
    has_markers = "<!--" in text if comment is _HTML_COMMENT else "END" in text or ":end" in text
    for index, line, is_text in outside_fences(lines(text) if has_markers else ()):
        found = comment.fullmatch(line) if is_text else None
        said = set(re.findall(r"[^\W_]+", found[1].lower())) if found else set()
        if said & _OPENS and not said >= _DIRECTIVE:
            opened.append((index, said))
        elif said & _CLOSES:
            name = said - _CLOSES
            start = next((start for start, opening in reversed(opened) if _is_one_name(opening - _OPENS, name)), None)
            if start is not None:
                opened = [entry for entry in opened if entry[0] < start]
                yield OwnedBlock("foreign", " ".join(sorted(name)), start, index + 1)


def _is_one_name(opening: set[str], closing: set[str]) -> bool:
    """Either marker may say more, such as "do not edit"."""
    return closing <= opening or set() < opening <= closing
