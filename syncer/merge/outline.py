"""One version of a text: its lines, and which of them belong under which."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from syncer.formats.blocks import project_lines
from syncer.formats.markdown import Rule, rules
from syncer.text import lines

# A line belongs under the nearest earlier line of a lower rank. Headings rank by their level, from 1 to 6.
PARAGRAPH = 7
ITEM = 8  # also code and tables, which a paragraph introduces; nested items and rows rank higher
WITHIN = 1_000  # not the first line of its rule
BLANK = 100_000_000

_MARKER = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]+)?")


def marker(text: str) -> str:
    """What comes before the words: indentation, and the mark of a quote, item or heading."""
    return match[0] if (match := _MARKER.match(text)) else ""


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


class Outline:
    """Parses only when asked, because most merges need no more than the lines."""

    def __init__(self, text: str, name: str, *, is_prose: bool) -> None:
        self.text, self.name, self.is_prose = text, name, is_prose
        self.lines = lines(text)

    def rewritten(self, new_lines: list[str]) -> "Outline":
        return Outline("".join(new_lines), self.name, is_prose=self.is_prose)

    @cached_property
    def rules(self) -> list[Rule]:
        return rules(self.text, self.name) if self.is_prose else []

    @cached_property
    def private(self) -> set[int]:
        """The lines of project blocks."""
        return project_lines(self.text)

    @cached_property
    def kinds(self) -> list[str]:
        """For each line, its rule's kind; empty between rules. A file that is not prose is all code."""
        kinds = ["" if self.is_prose else "code"] * len(self.lines)
        for rule in self.rules:
            kinds[rule.start : rule.end] = [rule.kind] * (rule.end - rule.start)
        return kinds

    @cached_property
    def ranks(self) -> list[int]:
        ranks = [WITHIN + indent(line) if line.strip() else BLANK for line in self.lines]
        for previous, rule in zip([None, *self.rules], self.rules, strict=False):
            ranks[rule.start] = self._rank(rule, previous)
        return ranks

    def _rank(self, rule: Rule, previous: Rule | None) -> int:
        line = self.lines[rule.start]
        if rule.kind == "heading":
            return rule.level
        if rule.kind == "item":
            return ITEM + rule.level - 1 + (not marker(line).strip())
        if rule.kind == "row":
            return ITEM + (previous is not None and previous.kind == "row" and previous.end == rule.start)
        return ITEM + (indent(line) > 0) if rule.kind == "code" else PARAGRAPH

    def rank_from(self, at: int) -> int:
        """The rank of the first line from `at` on that is not blank; 0 at the end."""
        return next((self.ranks[line] for line in range(at, len(self.lines)) if self.ranks[line] != BLANK), 0)

    def family_end(self, at: int) -> int:
        """The end of the line at `at` with all that belongs under it, without blank lines after that."""
        end = at + 1
        for line in range(end, len(self.lines)):
            if self.ranks[line] <= self.ranks[at]:
                break
            if self.ranks[line] != BLANK:
                end = line + 1
        return end


@dataclass(frozen=True, eq=False)
class Piece:
    """Some lines of one side."""

    side: Outline
    start: int
    end: int

    @property
    def lines(self) -> list[str]:
        return self.side.lines[self.start : self.end]

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def filled(self) -> list[int]:
        return [at for at in range(self.start, self.end) if self.side.lines[at].strip()]

    @cached_property
    def heads(self) -> list[int]:
        """The lines at which it may be cut. A project block is never cut."""
        private = self.side.private
        return [at for at in self.filled if at == self.start or not (at in private and at - 1 in private)]

    @cached_property
    def rank(self) -> int:
        return min((self.side.ranks[at] for at in self.heads), default=BLANK)

    def trimmed(self) -> "Piece":
        filled = self.filled
        return Piece(self.side, filled[0], filled[-1] + 1) if filled else Piece(self.side, self.start, self.start)

    def split(self, rank: int) -> "list[Piece]":
        """What stands before the first line of this rank, then each such line with what belongs under it."""
        cuts = [self.start, *(at for at in self.heads if self.side.ranks[at] == rank), self.end]
        return [Piece(self.side, start, end).trimmed() for start, end in pairwise(cuts)]

    def first_rule(self) -> "Piece":
        later = (at for at in self.heads[1:] if self.side.ranks[at] < WITHIN or self.rank >= WITHIN)
        return Piece(self.side, self.start, next(later, self.end)).trimmed()

    def name(self) -> str:
        """Its first rule, whatever the marker, number and wrapping."""
        text = self.first_rule().text
        return " ".join(text[len(marker(text)) :].split())

    def shares_a_line(self, other: "Piece") -> bool:
        return any(map(str.isalnum, "".join({*self.lines} & {*other.lines})))
