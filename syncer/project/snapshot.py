"""A copy of the project, taken before a template's migrations run, from which their edits are worked out."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from syncer.disk import read_file, state_folder, write_file
from syncer.git import Git
from syncer.project.draft import FileEdit

LARGE_IGNORED_FOLDER = 1000  # files; such a folder is dependencies or build output, and is not copied
_BEAT_SECONDS = 0.05


def rescue_folder(root: Path) -> Path:
    """Where the files that a failed migration left are kept, in case the user edited one while it ran."""
    return state_folder(root) / "rescued"


def _files(root: Path, skipped: set[str]) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        prefix = Path(folder).relative_to(root)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        folders[:] = [name for name in folders if name != ".git" and f"{(prefix / name).as_posix()}/" not in skipped]
        yield from ((prefix / name).as_posix() for name in names + links if name != ".git")


class Snapshot:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._copy = state_folder(root) / "snapshot"
        # Lists the skipped folders. It exists once the copy is whole, and its time is when the migration last ran.
        self._heartbeat = state_folder(root) / "migrating"

    @property
    def exists(self) -> bool:
        return self._heartbeat.exists()

    @contextmanager
    def taken(self) -> Iterator[None]:
        self.discard()
        skipped = self._large_ignored_folders()
        for name in _files(self._root, skipped):
            if file := read_file(self._root / name):
                write_file(self._copy / name, file)
        self._heartbeat.write_bytes(os.fsencode("\0".join(skipped)))
        done = threading.Event()

        def beat() -> None:
            while not done.wait(_BEAT_SECONDS):
                self._heartbeat.touch()
            self._heartbeat.touch()

        beating = threading.Thread(target=beat)
        beating.start()
        try:
            yield
        finally:
            done.set()
            beating.join()

    def _large_ignored_folders(self) -> set[str]:
        ignored = Git(self._root).maybe("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        folders = [name for name in (ignored or "").split("\0") if name.endswith("/")]
        return {name for name in folders if any(islice(_files(self._root / name, set()), LARGE_IGNORED_FOLDER, None))}

    def edits(self) -> list[FileEdit]:
        """What changed while the migration ran. A file written after it was killed is the user's, and is left out."""
        skipped = set(os.fsdecode(self._heartbeat.read_bytes()).split("\0"))
        ended = self._heartbeat.stat().st_mtime + 3 * _BEAT_SECONDS
        edits = []
        for name in sorted({*_files(self._copy, set()), *_files(self._root, skipped)}):
            old, new = self._copy / name, self._root / name
            before, after = read_file(old), read_file(new)
            if before != after and not (after and new.lstat().st_mtime > ended):
                edits.append(FileEdit(name, before, after))
        return sorted(edits, key=lambda edit: edit.after is not None)

    def rescue(self, edits: list[FileEdit]) -> None:
        for edit in edits:
            if edit.after and not edit.after.link:
                write_file(rescue_folder(self._root) / edit.path, edit.after)

    def discard(self) -> None:
        self._heartbeat.unlink(missing_ok=True)
        shutil.rmtree(self._copy, ignore_errors=True)
