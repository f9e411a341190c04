"""The project's files when it recorded its version. Those have the fewest edits, if git has them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from syncer.changes.renames import distinct_lines
from syncer.disk import File, read_file
from syncer.git import Git
from syncer.project.draft import walk
from syncer.trees import entries

_FEW = 50  # git reads the folders anew for each file that it is given by name
_COPY_SECONDS = 2  # files written this near to the answers file came with it


@dataclass(frozen=True)
class RecordedFiles:
    root: Path
    time: float
    commit: str | None = None  # None: as they are on disk

    @cached_property
    def _hashes(self) -> dict[str, str]:
        return {path: entry.blob for path, entry in entries(Git(self.root), self.commit or "HEAD").items()}

    def names(self) -> list[str]:
        return list(walk(self.root) if self.commit is None else self._hashes)

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Empty for a file that is not there. One that git ignores is read from the disk."""
        found = dict.fromkeys(paths, b"")
        on_disk = set(found)
        if self.commit:
            git = Git(self.root)
            hashes = self._hashes if len(found) > _FEW else {}
            blobs = git.blobs([hashes.get(path, f"{self.commit}:./{path}") for path in found])
            found = {path: blob or b"" for path, blob in zip(found, blobs, strict=True)}
            missing = [path for path, data in found.items() if not data]
            on_disk = git.ignored(missing) if missing else set()
        return found | {path: (read_file(self.root / path) or File(b"")).data for path in on_disk}

    def lines(self, paths: Iterable[str]) -> dict[str, set[bytes]]:
        return {path: distinct_lines(data) for path, data in self.read(paths).items()}

    def are_from_then(self, paths: Iterable[str]) -> bool:
        """Whether the files are known to hold no later edit. The one commit of a shallow clone holds them all."""
        if self.commit:
            return Git(self.root).maybe("rev-parse", "--is-shallow-repository") == "false"
        files = (self.root / path for path in paths)
        return all(file.exists() and file.stat().st_mtime < self.time + _COPY_SECONDS for file in files)


def last_recorded(root: Path, answers_file: str) -> RecordedFiles:
    on_disk = RecordedFiles(root, (root / answers_file).stat().st_mtime)
    commit, _, when = (Git(root).maybe("log", "-1", "--format=%H %ct", "--", answers_file) or "").partition(" ")
    if not commit:
        return on_disk
    committed = RecordedFiles(root, min(int(when), on_disk.time), commit)
    return committed if committed.lines([answers_file]) == on_disk.lines([answers_file]) else on_disk


def first_recorded(root: Path, answers_file: str) -> RecordedFiles | None:
    """The files as the template first made them, or nearly."""
    added = Git(root).maybe("log", "-1", "--diff-filter=A", "--format=%H %ct", "--", answers_file)
    commit, _, when = (added or "").partition(" ")
    return RecordedFiles(root, int(when), commit) if commit else None
