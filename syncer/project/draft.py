"""The project's files as they would be after some edits, with nothing written yet."""

import copy
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from syncer.agents import NOT_SEARCHED
from syncer.disk import File, read_file
from syncer.errors import SyncError
from syncer.project.modes import IndexModes

_MOST_LINKS = 40  # on the way to one file, as in Linux


class FileEdit(NamedTuple):
    path: str
    before: File | None
    after: File | None


def inside(root: Path, target: Path) -> str | None:
    """The target as a project path, or None if it is outside the project or in git's own folder."""
    if not target.is_relative_to(root):
        return None
    parts = target.relative_to(root).parts
    return None if any(part.lower().rstrip(". ") in (".git", "git~1", "") for part in parts) else "/".join(parts)


def spellings(root: Path, start: Path, name: str) -> list[str]:
    """The project paths that a name typed in the folder `start` may mean: from there, and from the root."""
    candidates = (Path(os.path.normpath(folder / name)) for folder in (start.resolve(), root))
    return [path for found in candidates if (path := inside(root, found.parent.resolve() / found.name)) is not None]


def is_one_file(root: Path, path: str, other: str | None) -> bool:
    """As two spellings are on a disk that ignores letter case."""
    if other and path.casefold() == other.casefold():
        with suppress(OSError):
            return os.path.samefile(root / path, root / other)
    return False


def walk(root: Path, start: str = "") -> Iterator[str]:
    """The project's files, leaving out dependencies and nested repositories or projects."""
    for folder, folders, names in os.walk(root / start):
        relative = os.path.relpath(folder, root).replace(os.sep, "/")
        if relative != "." and {".git", ".copier-answers.yml"} & {*folders, *names}:
            folders.clear()
            continue
        folders[:] = sorted(set(folders) - NOT_SEARCHED)
        yield from (name if relative == "." else f"{relative}/{name}" for name in sorted(names))


class Draft:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._modes = IndexModes(root)
        self._on_disk: dict[str, File | None] = {}
        self._names: dict[str, dict[str, str]] = {}  # on disk: by folder, and in lower case
        self._pending: dict[str, File | None] = {}
        self._removed_by_folded_name: dict[str, str] = {}

    def copy(self) -> "Draft":
        """One that can be edited further while this one stays as it is."""
        copied = copy.copy(self)
        copied._on_disk, copied._pending = dict(self._on_disk), dict(self._pending)
        copied._removed_by_folded_name = dict(self._removed_by_folded_name)
        return copied

    def read(self, path: str) -> File | None:
        """What stands at a path that `locate` returned."""
        if path in self._pending:
            return self._pending[path]
        if self._pending and self._is_gone(path):
            self._on_disk[path] = None
        elif path not in self._on_disk:
            file = read_file(os.path.join(self.root, path))
            self._on_disk[path] = file and self._modes.as_git_sees(path, file)
        return self._on_disk[path]

    def read_through(self, path: str) -> File | None:
        """The file that the path leads to, if that is in the project."""
        return self.read(place) if (place := self.locate(path)) else None

    def _is_gone(self, path: str) -> bool:
        """Whether the disk would show here a file that is being removed: by way of a link, or of letter case."""
        twin = self._removed_by_folded_name.get(path.casefold())
        return is_one_file(self.root, path, twin) or any(parent in self._pending for parent in parents(path))

    def put(self, path: str, file: File | None) -> None:
        old = self.read(path)
        if file and file.is_lfs_pointer and not (old and old.is_lfs_pointer):
            raise SyncError(
                f"The template keeps {path} in Git LFS, and git did not download it.",
                "Install git-lfs, run `git lfs install` without --skip-smudge, then run again.",
            )
        if file and file.link and old and old.placeholder:
            file = replace(file, placeholder=True)
        self._pending[path] = file
        if file is None:
            self._removed_by_folded_name[path.casefold()] = path

    def locate(self, path: str, *, follow: bool = True) -> str | None:
        """Where the path leads through links; None if that leaves the project or enters `.git`."""
        for _ in range(_MOST_LINKS):
            if ".git" in path.lower() and inside(self.root, self.root / path) is None:
                return None
            steps = [*parents(path), path] if follow else parents(path)
            link = next(((step, file) for step in steps if (file := self.read(step)) and file.link), None)
            if link is None:
                return path
            step, file = link
            target = Path(os.path.realpath((self.root / step).parent / os.fsdecode(file.data)))
            resolved = inside(self.root, target / path[len(step) :].lstrip("/"))
            if resolved is None or target.is_symlink():  # `realpath` leaves a loop as it is
                return None
            path = resolved
        return None

    def other_spelling(self, path: str) -> str | None:
        """A file beside the path whose name differs in letter case alone. A clone on Windows or macOS has only one."""
        folder, slash, name = path.rpartition("/")
        if folder not in self._names:
            listed = os.listdir(self.root / folder) if os.path.isdir(self.root / folder) else []
            self._names[folder] = {entry.casefold(): entry for entry in listed}
        twin = folder + slash + self._names[folder].get(name.casefold(), name)
        return twin if twin != path and not self.read(path) and self.read(twin) else None

    def obstacle(self, path: str, moving: str | None = None) -> str | None:
        """A file where the path needs a folder, or a folder with content where it needs a file."""
        if parent := next((parent for parent in parents(path) if self.read(parent) and parent != moving), None):
            return parent
        if self.read(path) is None and not self._is_gone(path) and path not in self._pending:
            held = (found.relative_to(self.root).as_posix() for found in (self.root / path).rglob("*"))
            if any(self.read(name) for name in held if name != moving):
                return f"{path}/"
        return None

    def edits(self) -> list[FileEdit]:
        """Removals first, since they may clear the way; otherwise in the order of `put`."""
        edits = [FileEdit(path, self._on_disk[path], file) for path, file in self._pending.items()]
        return sorted((edit for edit in edits if edit.before != edit.after), key=lambda edit: edit.after is not None)


def parents(path: str) -> list[str]:
    """The outermost first."""
    folder = path.rpartition("/")[0]
    return [*parents(folder), folder] if folder else []
