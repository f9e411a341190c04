"""What the search needs of each kind of source."""

from typing import Literal, NamedTuple, Protocol

Origin = Literal["project", "tag", "history", "upstream", "memory", "page"]


class PassageLocation(NamedTuple):
    """Lines `start` up to `end` of a text, counted from 0. The index keeps this, and not the text."""

    path: str
    start: int
    end: int
    heading: int | None = None  # the line of its heading
    blob: str = ""  # in git, if the text is no longer on disk
    is_past: bool = False  # in a log, an archive or a decision that was superseded


class Passage(NamedTuple):
    place: PassageLocation
    text: str
    heading: str = ""
    outer: str = ""  # what it stands under: the file's name, outer headings, the sentence that leads into its list


class Corpus(Protocol):
    """Sources of one kind, each with a name."""

    @property
    def origin(self) -> Origin: ...

    def stamps(self) -> dict[str, str]:
        """For each source, a value that changes when it does. This runs on every search, so it must be quick."""

    def passages(self, name: str) -> list[Passage]: ...

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        """All the lines of the text that the place is in."""

    def note(self, name: str) -> str:
        """Where the source is, for a reader; empty for a file of the project as it stands."""
