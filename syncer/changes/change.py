"""A change: one rule added, edited, moved or removed, or a whole file."""

from dataclasses import dataclass
from typing import Literal

from syncer.text import lines

ID_LENGTH = 12  # a second change with the same wording in the same scope gets `-2` after it
FORMAT_1_ID_LENGTH = 10  # so the two kinds of id can be told apart, even where git has merged two ledgers

# An edit is about one rule. The other kinds are about the whole file; `replaced` is for one that is not text.
Kind = Literal["edit", "new", "deleted", "rewritten", "replaced"]
_WHOLE_FILES = {
    "new": "new file",
    "deleted": "file deleted",
    "rewritten": "file rewritten",
    "replaced": "file replaced (not text)",
}


@dataclass(frozen=True)
class Change:
    id: str  # made of the file's name, the rule's scope and its wording
    key: str  # made of its wording alone, so that it is the same wherever the rule stands
    path: str  # as the template names the file
    kind: Kind
    removed: str = ""  # as the two files spell it
    added: str = ""
    scope: tuple[str, ...] = ()  # for showing
    line: int = 1  # in the project's file, from 1
    base_lines: range = range(0)  # those that it replaces, from 0; for an addition, empty and where it would go
    private: bool = False  # it stands in a project block
    is_move: bool = False  # its wording is as it was
    is_title: bool = False
    required: str | None = None  # the required block that it takes words out of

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
            return _WHOLE_FILES[self.kind]
        added, removed = self.added.strip(), self.removed.strip()
        sign = ">" if self.is_move else "~" if added and removed else "+" if added else "-"
        first = (added or removed).partition("\n")[0]
        return f"{sign} {first.removeprefix('- ').removeprefix('* ')}" if first else "blank lines"
