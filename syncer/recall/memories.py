"""What the agents have noted about this project in their own memories."""

from pathlib import Path

from syncer.disk import digest
from syncer.lessons.locations import MemoryLocations
from syncer.recall.corpus import Origin, Passage, PassageLocation
from syncer.recall.passages import passages
from syncer.stamps import stamp
from syncer.text import lines


class AgentMemories:
    origin: Origin = "memory"

    def __init__(self, root: Path) -> None:
        self._locations = MemoryLocations(root)
        self._files = self._locations.files()
        self.skipped = self._locations.skipped

    def stamps(self) -> dict[str, str]:
        """Which of Codex's memories are this project's also depends on its worktrees."""
        return {str(path): digest(stamp(str(path)), self._locations.roots) for path in self._files}

    def passages(self, name: str) -> list[Passage]:
        from syncer.lessons.memories import memories, read_body

        path = Path(name)
        body = read_body(path)
        found = memories(path, body, self._files[path], self._locations.is_this_project)
        ours = {line for one in found for line in range(one.start, one.end)}
        return [one for one in passages(name, body) if ours.issuperset(range(one.place.start, one.place.end))]

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        from syncer.lessons.memories import read_body

        return lines(read_body(Path(name)))

    def note(self, name: str) -> str:
        return f"in the memory of {self._files[Path(name)].title}"
