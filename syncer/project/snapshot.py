"""A copy of the project, taken before a template's migrations run, from which their edits are worked out."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from syncer.disk import read_file, state_folder, write_file
from syncer.git import Git
from syncer.project.draft import FileEdit

LARGE_IGNORED_FOLDER = 1000  # files; such a folder is dependencies or build output, and is not copied
_BEAT_SECONDS = 0.05
_COARSEST_TICK = 2  # seconds, on FAT; a time of whole seconds may have been rounded by that much


def _last_change(path: Path) -> tuple[float, float]:
    """The earliest and the latest moment that its times can stand for. A rename or a copy keeps the first of them."""
    found = path.lstat()
    times = [(time / 1e9, 0 if time % 10**9 else _COARSEST_TICK) for time in (found.st_mtime_ns, found.st_ctime_ns)]
    return max(time - tick for time, tick in times), max(time + tick for time, tick in times)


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
        self._was_watched = False  # to its end, by this process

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
                with suppress(PermissionError):  # on Windows, while another program has it open
                    self._heartbeat.touch()

        beating = threading.Thread(target=beat)
        beating.start()
        try:
            yield
        finally:
            done.set()
            beating.join()
            self._was_watched = True

    def _large_ignored_folders(self) -> set[str]:
        ignored = Git(self._root).maybe("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        folders = [name for name in (ignored or "").split("\0") if name.endswith("/")]
        return {name for name in folders if any(islice(_files(self._root / name, set()), LARGE_IGNORED_FOLDER, None))}

    def edits(self) -> list[FileEdit]:
        """How the project differs from the copy, removals first."""
        skipped = set(os.fsdecode(self._heartbeat.read_bytes()).split("\0"))
        names = sorted({*_files(self._copy, set()), *_files(self._root, skipped)})
        edits = (FileEdit(name, read_file(self._copy / name), read_file(self._root / name)) for name in names)
        return sorted((edit for edit in edits if edit.before != edit.after), key=lambda edit: edit.after is not None)

    def salvage(self) -> tuple[list[FileEdit], list[str]]:
        """After a failure: the edits to take back, and the files that stay, since the user may have written them later.

        Either way the version that goes is kept, in case it held an edit of the user's.
        """
        rescued = state_folder(self._root) / "rescued"
        ended = _last_change(self._heartbeat)[0] + 3 * _BEAT_SECONDS
        undone, staying = [], []
        for edit in self.edits():
            if edit.after and not self._was_watched and _last_change(self._root / edit.path)[1] > ended:
                staying.append(edit.path)
                name, going = f"{edit.path}.before-migration", edit.before
            else:
                undone.append(edit)
                name, going = edit.path, edit.after
            if going and not going.link:
                write_file(rescued / name, going)
        return undone, staying

    def discard(self) -> None:
        self._was_watched = False
        self._heartbeat.unlink(missing_ok=True)
        shutil.rmtree(self._copy, ignore_errors=True)
