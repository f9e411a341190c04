"""What the search needs of each kind of source."""

from typing import Literal, Protocol

from syncer.recall.passages import Passage, PassageLocation

Origin = Literal["project", "tag", "history", "upstream", "memory", "page"]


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
