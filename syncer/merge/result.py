"""What a merge gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

OURS_MARKER, MIDDLE_MARKER, THEIRS_MARKER = "<<<<<<< project\n", "=======\n", ">>>>>>> template\n"


@dataclass(frozen=True)
class Conflict:
    """Whole lines on which the project (`ours`) and the template (`theirs`) disagree."""

    ours: str
    theirs: str

    def __str__(self) -> str:
        return f"{OURS_MARKER}{self.ours}{MIDDLE_MARKER}{self.theirs}{THEIRS_MARKER}"


Part = str | Conflict


@dataclass(frozen=True)
class Merged:
    """`merged`: a line merge was enough. `blended`: our own rules were needed."""

    outcome: Literal["merged", "blended", "conflict"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        """The whole file, with markers around each conflict."""
        return "".join(map(str, self.parts))

    def side(self, *, for_template: bool) -> str:
        """The whole file, with every conflict settled for one side."""
        return "".join(
            part if isinstance(part, str) else part.theirs if for_template else part.ours for part in self.parts
        )


def one_sided(base: str, ours: str, theirs: str) -> Merged | None:
    """The result, if only one side has changed the text, or both in the same way."""
    if ours == base or theirs in (base, ours):
        return assemble([theirs if ours == base else ours], blended=False)
    return None


def assemble(parts: Iterable[Part], *, blended: bool) -> Merged:
    """The result, with neighbouring texts joined."""
    joined: list[Part] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        run = list(group)
        joined += ["".join(map(str, run))] if is_text else run
    if any(isinstance(part, Conflict) for part in joined):
        return Merged("conflict", tuple(joined))
    return Merged("blended" if blended else "merged", tuple(joined))
