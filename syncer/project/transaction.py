"""The all-or-nothing write. Each edit is journalled before it is made; a finished journal is the undo point."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from syncer.disk import File, draft_of, read_file, remove_file, state_folder, write_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project import journal
from syncer.project.draft import FileEdit, inside, is_one_file
from syncer.project.modes import IndexModes
from syncer.project.snapshot import Snapshot

_KEPT_UNDO_POINTS = 20


class EditedMeanwhile(SyncError):
    """A file is no longer what the edit was computed from."""


def _same(one: File | None, other: File | None) -> bool:
    """As they stand on disk. Not every file system keeps the executable bit, so it does not count."""
    first, second = (file and (file.data, file.link and not file.placeholder) for file in (one, other))
    return first == second


def _refuse_twins(edit: FileEdit, edits: list[FileEdit]) -> None:
    twins = [one.path for one in edits if one.after and one.path.casefold() == edit.path.casefold()]
    if len(twins) > 1:
        raise SyncError(
            f"{' and '.join(twins)} are one file on this disk, which ignores letter case.",
            "Give one of them another name in the template.",
        )


def _place(root: Path, path: str, file: File | None) -> None:
    target = root / path
    if inside(root, target.parent.resolve() / target.name) is None:
        raise SyncError(f"{path} leads out of the project.", "Remove the link on the way to it, then run again.")
    if file is None:
        remove_file(root, path)
        return
    if target.is_dir() and not target.is_symlink():
        target.rmdir()
    write_file(target, file)


class Transaction:
    """Use it while holding the project's lock."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._journal = state_folder(root) / "journal"
        self._undo_point = state_folder(root) / "undo"
        self._undo_branch = state_folder(root) / "undo-branch"
        self._earlier = state_folder(root) / "undo-earlier"
        self._snapshot = Snapshot(root)
        self._made: list[FileEdit] = []
        self.watched: list[FileEdit] = []  # what other programs did

    @property
    def interrupted(self) -> bool:
        return self._journal.exists() or self._snapshot.exists

    def _record(self, edits: list[FileEdit]) -> None:
        if edits:
            journal.append(self._journal, edits)

    def write(self, edits: list[FileEdit]) -> None:
        self._record(edits)
        for edit in edits:
            if not _same(read_file(self.root / edit.path), edit.before):
                _refuse_twins(edit, edits)
                raise EditedMeanwhile(f"{edit.path} keeps changing while wf-sync works.", "Save it, then run again.")
            _place(self.root, edit.path, edit.after)
        self._made += edits

    def written(self) -> list[str]:
        """The paths that this transaction has changed so far."""
        return sorted({edit.path for _, edit in journal.read(self._journal)[0]})

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Journal whatever other programs do to the project in this block."""
        with self._snapshot.taken():
            yield
        edits = self._snapshot.edits()
        self._record(edits)
        self.watched += edits
        self._snapshot.discard()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        branch = self._branch()
        with self._rolled_back_on_failure():
            yield
        if self._journal.exists():
            self._undo_branch.write_bytes(branch)
            self._journal.replace(self._undo_point)

    @contextmanager
    def _rolled_back_on_failure(self) -> Iterator[None]:
        self._made, self.watched = [], []
        try:
            yield
        except BaseException:
            with suppress(OSError):  # the journal stays, and the next run tries again
                self.roll_back()
            raise
        modes = IndexModes(self.root)
        for edit in self._made:
            modes.record(edit.path, edit.before, edit.after)

    def _branch(self) -> bytes:
        return Git(self.root).run("branch", "--show-current").stdout.strip()

    def roll_back(self) -> list[str]:
        """Take back an unfinished transaction. A file that was edited after we wrote it stays as it is.

        Returns those that stay although a killed migration may have written them.
        """
        unrecorded, in_doubt = self._snapshot.salvage() if self._snapshot.exists else ([], [])
        entries = journal.read(self._journal)[0] + [(os.getpid(), edit) for edit in unrecorded]
        for process, edit in reversed(entries):
            with suppress(FileNotFoundError, NotADirectoryError):
                draft_of(self.root / edit.path, process).unlink()
            if _same(read_file(self.root / edit.path), edit.after):
                _place(self.root, edit.path, edit.before)
        self._snapshot.discard()
        self._journal.unlink(missing_ok=True)
        return in_doubt

    def undo(self) -> list[FileEdit]:
        """Restore the bytes from before the last transaction, finished or not.

        The undo point stays, since the same pull may stand on another branch too.
        """
        if self.interrupted:
            edits = [edit for _, edit in journal.read(self._journal)[0]]
            self.roll_back()
            return edits
        edits = self._still_to_undo(self.reversal())
        if not edits:
            raise SyncError("The files are as they were before the last pull.", "Use git to go further back.")
        with self._rolled_back_on_failure():
            self.write(edits)
        self._journal.unlink()
        self._resume_earlier_undo_point()
        return edits

    def keep_undo_point(self) -> None:
        """Call it after the last write. Once this transaction is undone, the one before it can be undone again."""
        if not self._journal.exists():
            return
        kept = self._kept_under(self._journal)
        kept.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, (self._undo_point, self._undo_branch)):
            shutil.copyfile(path, kept / path.name)
        for old in sorted(self._earlier.iterdir(), key=os.path.getmtime)[:-_KEPT_UNDO_POINTS]:
            shutil.rmtree(old)

    @property
    def has_kept_undo_point(self) -> bool:
        """Whether an undo would leave an earlier transaction to undo."""
        return self._undo_point.exists() and (self._kept_under(self._undo_point) / self._undo_point.name).exists()

    def _kept_under(self, entries: Path) -> Path:
        return self._earlier / hashlib.sha256(entries.read_bytes()).hexdigest()[:20]

    def _resume_earlier_undo_point(self) -> None:
        if self.has_kept_undo_point:
            for path in list(self._kept_under(self._undo_point).iterdir()):
                path.replace(self._undo_point.with_name(path.name))

    def _still_to_undo(self, reversal: list[FileEdit]) -> list[FileEdit]:
        on_disk = {edit.path: read_file(self.root / edit.path) for edit in reversal}
        removed = {edit.path.casefold(): edit.path for edit in reversal if not edit.after}
        for edit in reversal:
            if edit.after and is_one_file(self.root, edit.path, removed.get(edit.path.casefold())):
                on_disk[edit.path] = None
        moved_on = {edit.path: edit for edit in reversal if not _same(on_disk[edit.path], edit.before)}
        if not moved_on:
            return reversal
        branch = (read_file(self._undo_branch) or File(b"")).data
        if branch and branch != self._branch():
            raise SyncError(
                f"The last pull was on the branch {os.fsdecode(branch)}, and the files here are not as it left them.",
                "Switch to that branch, then run again.",
            )
        if since := [path for path, edit in moved_on.items() if not _same(on_disk[path], edit.after)]:
            raise SyncError(
                f"Undo would destroy edits made since the pull, in {', '.join(since)}.",
                "Put those files back as the pull left them, or go back with git.",
            )
        return [edit for edit in reversal if edit.path not in moved_on and on_disk[edit.path] != edit.after]

    def reversal(self) -> list[FileEdit]:
        """From what the last transaction left to what it found, removals first."""
        if not self._undo_point.exists():
            raise SyncError("There is no pull to undo in this folder.", "Use git to go further back.")
        entries, is_whole = journal.read(self._undo_point)
        if not is_whole:
            raise SyncError(f"The undo point {self._undo_point} is damaged.", "Go back with git instead.")
        found = {edit.path: edit.before for _, edit in reversed(entries)}
        left = {edit.path: edit.after for _, edit in entries}
        edits = (FileEdit(path, file, found[path]) for path, file in left.items() if file != found[path])
        return sorted(edits, key=lambda edit: edit.after is not None)
