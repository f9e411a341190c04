"""A change, and how a choice of changes is applied to the base."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from syncer.changes.json_text import mend_commas
from syncer.diff import hunks, words
from syncer.text import lines

# An edit is made of splices. The other kinds are about the whole file; a new text file has splices too.
Kind = Literal["edit", "new", "deleted", "replaced"]


@dataclass(frozen=True)
class Splice:
    """At line `start` of the base, `removed` gives way to `added`, which stands at line `at` of the project's file."""

    start: int
    at: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    # The project's blank lines above and below the run of new lines that it is in, if they are new too.
    blank_above: int | None = None
    blank_below: int | None = None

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
    strict_json: bool = False  # commas are not part of it: they follow from what stands next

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
    def new_words(self) -> Counter[str]:
        return Counter(words(self.added)) - Counter(words(self.removed))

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


def splices_of(old: list[str], changes: Iterable[Change]) -> list[Splice]:
    """The changes' splices in order, each with any blank line that it needs and a change left out would have given."""
    splices = sorted((s for change in changes for s in change.splices), key=lambda s: (s.start, s.at, s.end))
    above, position, taken_up_to = "", 0, 0
    for index, splice in enumerate(splices):
        above = old[splice.start - 1] if splice.start > position else above
        following = splices[index + 1] if index + 1 < len(splices) else None
        below = following.added if following and following.start == splice.end else old[splice.end : splice.end + 1]
        added = splice.added
        is_first = splice.blank_above is not None and taken_up_to <= splice.blank_above
        is_last = splice.blank_below is not None and not (following and following.at <= splice.blank_below)
        if added and is_first and above.strip() and added[0].strip():
            added = ("\n", *added)
        if added and is_last and "".join(below[:1]).strip() and added[-1].strip():
            added = (*added, "\n")
        taken_up_to = splice.at + len(splice.added) if added else taken_up_to
        splices[index] = replace(splice, added=added)
        above, position = added[-1] if added else above, splice.end
    return splices


def apply_changes(base: str, changes: Sequence[Change]) -> str:
    """The base with these changes of one file, and no others."""
    old = lines(base)
    result: list[str] = []
    seams: list[int] = []
    position = 0
    for splice in splices_of(old, changes):
        for piece in (old[position : splice.start], splice.added):
            result += piece
            seams.append(len(result))
        position = max(position, splice.end)
    result += old[position:]
    if changes and changes[0].strict_json:
        mend_commas(result, seams)
    return "".join(result)


def reworded(change: Change, text: str) -> Change:
    """The change with `text` for what it adds. The blank lines around it stay."""
    if not change.added.strip():
        return change
    owners = [index for index, splice in enumerate(change.splices) for _ in splice.added]
    old, new = lines(change.added), lines(change.added.replace(change.added.strip("\n"), text.strip("\n"), 1))
    added: list[list[str]] = [[] for _ in change.splices]
    position = 0
    for start, end, new_start, new_end in [*hunks(old, new), (len(old), len(old), len(new), len(new))]:
        for index in range(position, start):
            added[owners[index]].append(old[index])
        for offset, line in enumerate(new[new_start:new_end]):
            added[owners[max(0, min(start + offset, end - 1))]].append(line)
        position = end
    return replace(
        change, splices=tuple(replace(s, added=tuple(a)) for s, a in zip(change.splices, added, strict=True))
    )
