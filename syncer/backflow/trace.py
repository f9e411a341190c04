"""Which part of which source made each character of a rendered file.

Sources are rendered with marks around their literals and expressions. The marks are Unicode noncharacters, which no
document holds.
"""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from syncer.backflow.generalise import Dialect
from syncer.backflow.source import Source

_OPEN, _NUMBER_END, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_MARK = re.compile(f"{_OPEN}(\\d+){_NUMBER_END}|{_CLOSE}")
# What these blocks hold is worked on before it is printed, so marks in them would change the result.
_PROCESSED = ("macro", "call", "filter", "set", "trans")
_ASSIGNMENT = re.compile(r"set\s+[\w\s,.()]+=")
_DROPS_BOMS = re.compile(r"""filter\s+replace\((["'])\\u(?i:feff)\1,\s*(""|'')\)""")  # and leaves the marks alone

Kind = Literal["literal", "expression", "include", "computed"]
Branches = tuple[tuple[str, int], ...]  # the `if` branches and loops around something: each one's source and tag


@dataclass(frozen=True)
class Span:
    """Characters `start` up to `end` come from literal, or tag, number `index` of the source."""

    start: int
    end: int
    kind: Kind
    source: str
    index: int
    branches: Branches


@dataclass(frozen=True)
class Trace:
    text: str
    spans: list[Span]  # in order, and covering the text; empty literals too

    @cached_property
    def _ends(self) -> list[int]:
        return [span.end for span in self.spans]

    def touching(self, start: int, end: int) -> Iterator[tuple[int, Span]]:
        """The spans that overlap or border on these characters, each with its place in the order."""
        for order in range(bisect_left(self._ends, start), len(self.spans)):
            if self.spans[order].start > end:
                return
            yield order, self.spans[order]

    def at(self, position: int) -> Span:
        return self.spans[min(bisect_right(self._ends, position), len(self.spans) - 1)]


class Tracer:
    def __init__(self, dialect: Dialect) -> None:
        self.sources: dict[str, Source] = {}
        self.dialect = dialect
        self._marked: list[tuple[Kind, str, int, Branches]] = []

    def of_plain_file(self, path: str, text: str) -> Trace:
        source = self.sources[path] = Source(text, self.dialect, plain=True)
        return Trace(source.text, [Span(0, len(source.text), "literal", path, 0, ())])

    def _open(self, kind: Kind, path: str, index: int, branches: list[int]) -> str:
        self._marked.append((kind, path, index, tuple((path, tag) for tag in branches)))
        return f"{_OPEN}{len(self._marked) - 1}{_NUMBER_END}"

    def mark(self, name: str, text: str) -> str:
        """The source with marks. Whitespace that Jinja would strip is left out, since a mark would shield it."""
        path = posixpath.normpath(name).lstrip("/")
        source = self.sources[path] = Source(text.replace("\r\n", "\n"), self.dialect)
        written = [source.bom]
        branches: list[int] = []
        depth = 0  # in processed blocks
        for index, literal in enumerate(source.literals):
            if depth:
                written.append(literal.lead + literal.text + literal.trail)
            else:
                written.append(self._open("literal", path, index, branches) + literal.text + _CLOSE)
            if index == len(source.tags):
                break
            tag, kind = source.tags[index], _kind_of(source, index, is_nested=depth > 0)
            if kind and not depth:
                written.append(self._open(kind, path, index, branches))
            closes = depth > 0 and tag.name.startswith("end") and tag.name[3:] in _PROCESSED
            depth += (kind == "computed") - closes
            written.append(tag.text + _CLOSE if (kind or closes) and not depth else tag.text)
            if tag.name in ("elif", "else", "endif", "endfor"):
                del branches[-1:]
            if tag.name in ("if", "for", "elif", "else"):
                branches.append(index)
        return "".join(written)

    def read(self, output: str) -> Trace:
        """Take the marks out of a render."""
        spans: list[Span] = []
        pieces = _MARK.split(output.replace("\r\n", "\n").removeprefix("\ufeff"))
        opened: list[tuple[int, tuple[Kind, str, int, Branches]]] = []
        position = 0
        for text, number in zip(pieces[0::2], [*pieces[1::2], ""], strict=True):
            if text and all(kind == "include" for _, (kind, *_) in opened):  # printed by an extension's tag
                spans.append(Span(position, position + len(text), "computed", "", 0, ()))
            position += len(text)
            if number:
                opened.append((position, self._marked[int(number)]))
            elif number is None and opened:
                start, (kind, path, index, branches) = opened.pop()
                if kind != "include" and all(outer == "include" for _, (outer, *_) in opened):
                    around = tuple(branch for _, (*_, outer_branches) in opened for branch in outer_branches)
                    spans.append(Span(start, position, kind, path, index, around + branches))
        return Trace("".join(pieces[0::2]), spans)


def _kind_of(source: Source, index: int, *, is_nested: bool) -> Kind | None:
    """What a tag prints, or starts to. `is_nested`: in a processed block, whose end is found by counting."""
    tag, code = source.tags[index], source.code(index)
    if tag.name in _PROCESSED and not _ASSIGNMENT.match(code) and (is_nested or not _DROPS_BOMS.fullmatch(code)):
        return "computed"
    return "expression" if tag.kind == "variable" else "include" if tag.name == "include" else None
