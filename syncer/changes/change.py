"""A change, and how a choice of changes is applied to the base."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from syncer.documents.text import lines

# An edit is made of splices. The other kinds are about the whole file; a new text file has splices too.
Kind = Literal["edit", "new", "deleted", "replaced"]
_JSON_LINE = re.compile(r'((?:"(?:\\.|[^"\\])*+"|[^"/]|/(?![/*]))*+)(.*)', re.DOTALL)


@dataclass(frozen=True)
class Splice:
    """At line `start` of the base, `removed` gives way to `added`, which stands at line `at` of the project's file."""

    start: int
    at: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    after_blank: bool = False  # set where a blank line that separates it belongs to a neighbouring change
    before_blank: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.removed)


@dataclass(frozen=True)
class Change:
    id: str
    path: str  # as the template names the file
    kind: Kind
    splices: tuple[Splice, ...]
    private: bool = False  # it stands in a project block

    @property
    def line(self) -> int:
        """Where it stands in the project's file, from 1."""
        if not self.splices:
            return 1
        first = self.splices[0]
        return first.at + 1 + next((index for index, line in enumerate(first.added) if line.strip()), 0)

    @property
    def added(self) -> str:
        return "".join(line for splice in self.splices for line in splice.added)

    @property
    def removed(self) -> str:
        return "".join(line for splice in self.splices for line in splice.removed)

    @property
    def diff(self) -> str:
        """Its own `-` and `+` lines, without the blank ones around them."""
        sides = {"-": self.removed, "+": self.added}
        if self.removed.strip() or self.added.strip():
            sides = {sign: text.strip("\n") + "\n" for sign, text in sides.items() if text.strip("\n")}
        return "".join(sign + line for sign, text in sides.items() for line in lines(text))

    @property
    def summary(self) -> str:
        """One line that says what it is."""
        if self.kind != "edit":
            return {"new": "new file", "deleted": "file deleted", "replaced": "file replaced (not text)"}[self.kind]
        sign = "~" if self.added.strip() and self.removed.strip() else "+" if self.added.strip() else "-"
        first = (self.added.strip() or self.removed.strip()).partition("\n")[0]
        return f"{sign} {first.removeprefix('- ')}" if first else "blank lines"


def is_json(path: str) -> bool:
    return path.lower().endswith((".json", ".jsonc"))


def without_comma(line: str) -> str:
    """A line of JSON without the comma that only says that more follows."""
    code, comment = _split_comment(line)
    return code.removesuffix(",") + comment


def _split_comment(line: str) -> tuple[str, str]:
    found = _JSON_LINE.match(line)
    code = found[1].rstrip() if found else ""
    return code, line[len(code) :]


def apply_changes(base: str, changes: Iterable[Change]) -> str:
    """The base with these changes of one file, and no others."""
    chosen = list(changes)
    old = lines(base)
    result: list[str] = []
    seams: list[int] = []
    position, wants_blank = 0, False

    def extend(more: Iterable[str], *, after_blank: bool = False) -> None:
        nonlocal wants_blank
        if new := list(more):
            if (after_blank or wants_blank) and result and result[-1].strip() and new[0].strip():
                result.append("\n")
            result.extend(new)
            wants_blank = False
        seams.append(len(result))

    for splice in sorted((s for change in chosen for s in change.splices), key=lambda s: (s.start, s.at, s.end)):
        extend(old[position : splice.start])
        extend(splice.added, after_blank=splice.after_blank)
        position, wants_blank = max(position, splice.end), wants_blank or splice.before_blank
    extend(old[position:])
    if chosen and is_json(chosen[0].path) and base:
        _mend_commas(result, seams[:-1])
    return "".join(result)


def _mend_commas(result: list[str], seams: list[int]) -> None:
    """Give the last value before each seam a comma exactly if another value follows."""

    def code(index: int) -> str:
        text = _split_comment(result[index])[0].strip()
        return "" if text.startswith("*") else text  # the inside of a block comment

    for seam in seams:
        before = next((index for index in range(seam - 1, -1, -1) if code(index)), None)
        after = next((code(index) for index in range(seam, len(result)) if code(index)), None)
        if before is not None and after is not None and not code(before).endswith(("{", "[", ":")):
            value, comment = _split_comment(without_comma(result[before]))
            result[before] = value + ("" if after.startswith(("}", "]", ",")) else ",") + comment
