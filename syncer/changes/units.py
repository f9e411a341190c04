"""Cut a run of changed lines into units as small as one rule."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from syncer.formats.blocks import project_lines
from syncer.formats.markdown import rules
from syncer.formats.registry import is_markdown
from syncer.text import lines

# In these, a line with all that is indented under it is one rule. In source code, a whole hunk is.
_KEYED = {"", ".json", ".jsonc", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".txt", ".rst", ".env"}
_TABLE = re.compile(r"\[\[?[^\[\],]+\]\]?\s*(#.*\s*)?")

_Role = tuple[int, str, int]  # the first line of the rule that a line belongs to, the rule's kind, and its level


@dataclass(frozen=True)
class Unit:
    """Lines `start` up to `end`, with the blank lines that go with them."""

    start: int
    end: int
    rule: int  # the rule's first line, which may be before the unit
    kind: str
    level: int
    private: bool
    text: str

    def holds(self, later: "Unit") -> bool:
        """Whether a later unit is part of what this one begins: a section, a table, a nested item or value."""
        if self.kind == "heading":
            return later.kind != "heading" or later.level > self.level
        if self.kind == "item":
            return (later.kind == "item" and later.level > self.level) or (
                later.kind == "code" and later.text.lstrip("\n").startswith(" ")
            )
        if self.kind == "row":
            return later.kind == "row" and self.text.strip().count("\n") > 0
        if self.kind == "key" and later.kind != "heading":
            openers = ("}", "]", ")", "- ") if self.text.rstrip().endswith(":") else ("}", "]", ")")
            return later.level > self.level or (later.level == self.level and later.text.lstrip().startswith(openers))
        return False


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.lines = lines(text)
        self.private = project_lines(text)
        self._path, self._text = path, text

    def _role(self, index: int, hunk_start: int) -> _Role | None:
        """None for a blank line between rules."""
        line = self.lines[index]
        if is_markdown(self._path):
            role = self._roles.get(index)
            if role is None or role[1] != "front_matter":
                return role
        elif PurePosixPath(self._path).suffix.lower() not in _KEYED:
            return hunk_start, "code", 0
        if not line.strip():
            return None
        if self._path.lower().endswith((".toml", ".ini", ".cfg")) and _TABLE.fullmatch(line):
            return index, "heading", 1
        return index, "comment" if line.lstrip().startswith(("#", "//")) else "key", len(line) - len(line.lstrip())

    @cached_property
    def _roles(self) -> dict[int, _Role]:
        found = rules(self._text, self._path)
        return {index: (rule.start, rule.kind, rule.level) for rule in found for index in range(rule.start, rule.end)}

    def units(self, start: int, end: int) -> list[Unit]:
        """The units that together are exactly these lines."""
        cuts: list[Unit] = []
        for index in range(start, end):
            private = index in self.private
            role = self._role(index, start) or ((index, "blank", 0) if private else None)
            if role and cuts and cuts[-1].private == private and (private or cuts[-1].rule == role[0]):
                cuts[-1] = replace(cuts[-1], end=index + 1)
            elif role:
                cuts.append(Unit(index, index + 1, *role, private, ""))
        if not cuts:
            cuts = [Unit(start, end, start, "blank", 0, False, "")] if start < end else []
        # A blank line goes with the rule below it, unless the run ends with one and does not begin with one.
        trailing = bool(cuts) and cuts[0].start == start and cuts[-1].end < end
        edges = [unit.start for unit in cuts[1:]] if trailing else [unit.end for unit in cuts[:-1]]
        return [
            replace(unit, start=first, end=last, text="".join(self.lines[first:last]))
            for unit, first, last in zip(cuts, [start, *edges], [*edges, end], strict=False)
        ]
