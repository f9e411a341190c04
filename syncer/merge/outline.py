"""One version of a text: its lines, and which of them belong under which."""

import re
from functools import cached_property
from itertools import pairwise

from syncer.documents.blocks import project_lines
from syncer.documents.markdown import Rule, rules
from syncer.documents.text import lines

# A line belongs under the nearest earlier line of a lower rank. Headings rank by their level, from 1 to 6.
PARAGRAPH = 7
ITEM = 8  # also code and tables, which a paragraph introduces; nested items and rows rank higher
WITHIN = 1_000  # not the first line of its rule
BLANK = 100_000_000

MARKER = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]+)?")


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
        for previous, rule in pairwise([None, *self.rules]):
            ranks[rule.start] = self._rank(rule, previous)
        return ranks

    def _rank(self, rule: Rule, previous: Rule | None) -> int:
        line = self.lines[rule.start]
        if rule.kind == "heading":
            return rule.level
        if rule.kind == "item":
            return ITEM + rule.level - 1 + (MARKER.findall(line)[0].strip() == "")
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
