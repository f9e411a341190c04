"""The one way to read and write a file, and where wf-sync keeps its own."""

import hashlib
import os
import stat
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import platformdirs

from syncer.errors import SyncError

_IN_USE, _LINKS_NOT_ALLOWED = (5, 32), 1314  # Windows' error codes
_WAITS = (0.01, 0.05, 0.2, 0.5, 1)
_KEPT_SECONDS = 30 * 24 * 3600
_moved: dict[str, Path] = {}


@dataclass(frozen=True)
class File:
    """A file's content. For a symbolic link, `data` is where it points."""

    data: bytes
    executable: bool = False
    link: bool = False
    permissions: int | None = field(default=None, compare=False, repr=False)  # as read, for writing it elsewhere
    placeholder: bool = field(default=False, compare=False, repr=False)  # a link that git keeps as a plain file

    @property
    def is_lfs_pointer(self) -> bool:
        return self.data.startswith(b"version https://git-lfs.github.com/spec/v1\noid sha256:")


def read_file(path: str | Path) -> File | None:
    """What stands at the path, without following a link; None for nothing, a folder or a device."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return File(os.fsencode(os.readlink(path)), link=True)
    if not stat.S_ISREG(mode):
        return None
    with open(path, "rb", buffering=0) as stream:
        return File(stream.readall(), bool(mode & stat.S_IXUSR), permissions=stat.S_IMODE(mode))


def draft_of(path: Path, process: int) -> Path:
    """Where a process prepares the file. Predictable, so that a later run can clear what a killed one left."""
    return path.with_name(f".wf-sync-{process}-{digest(path.name)[:8]}.tmp")


def write_file(path: Path, file: File) -> None:
    """Replace what stands at the path in one step, so that a reader or a crash sees the old or the new, whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path, os.getpid())
    try:
        if file.link and not file.placeholder:
            _link(draft, os.fsdecode(file.data), path)
        else:
            with draft.open("wb") as stream:
                draft.chmod(_mode_for(file, path, default=stat.S_IMODE(os.fstat(stream.fileno()).st_mode)))
                stream.write(file.data)
        _replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _mode_for(file: File, path: Path, default: int) -> int:
    """That of the file which it replaces, but for being executable."""
    mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else file.permissions or default
    if file.executable == bool(mode & stat.S_IXUSR):
        return mode
    return mode | (mode & 0o444) >> 2 if file.executable else mode & ~0o111


def _link(draft: Path, target: str, path: Path) -> None:
    try:
        draft.symlink_to(target)
    except OSError as error:
        if getattr(error, "winerror", None) != _LINKS_NOT_ALLOWED:
            raise
        raise SyncError(
            f"Windows does not let you make the link {path}.", "Switch on Developer Mode, then run again."
        ) from error


def _replace(draft: Path, path: Path) -> None:
    """On Windows it fails while another program, such as a virus scanner, has either file open."""
    for seconds in _WAITS:
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(seconds)
    draft.replace(path)


def find_program(name: str) -> str | None:
    """On PATH, but never by a relative folder: Windows first searches the current one, which a project controls."""
    import shutil

    found = shutil.which(name)
    return found if found and os.path.isabs(found) else None


def own_python() -> list[str]:
    """The start of a command for a further process of ours. It imports nothing from the current folder."""
    return [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}"]


def remove_file(root: Path, name: str) -> None:
    """Remove it if it is there, with the folders under the root that this leaves empty."""
    with suppress(FileNotFoundError, NotADirectoryError):
        (root / name).unlink()
    for folder in Path(name).parents[:-1]:
        with suppress(OSError):  # not empty
            if not (root / folder).samefile("."):  # the user's shell stands there
                (root / folder).rmdir()


def drop_old_files(folder: Path) -> None:
    for path in folder.iterdir():
        if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
            path.unlink()


def save(path: Path, data: bytes) -> None:
    """Write the bytes as an editor would: through a link, and keeping the permissions."""
    target = path.resolve()
    write_file(target, File(data, target.is_file() and bool(target.stat().st_mode & stat.S_IXUSR)))


def digest(*parts: object) -> str:
    """A stable hash of plain values."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def move_own_folders(*, cache: Path, state: Path) -> None:
    """For this process, and not for the programs that it starts."""
    _moved.update(XDG_CACHE_HOME=cache, XDG_STATE_HOME=state)


def _own_folder(variable: str, default: Path) -> Path:
    # platformdirs ignores the XDG variables on Windows; we honour them everywhere.
    base = _moved.get(variable) or os.environ.get(variable)
    return Path(base, "wf-sync") if base else default


def usual_cache_folder() -> Path:
    return _own_folder("XDG_CACHE_HOME", platformdirs.user_cache_path("wf-sync", appauthor=False))


def cache_folder() -> Path:
    """Mirrors, renders and indexes. Deleting it changes only speed."""
    return _writable_cache(usual_cache_folder())


@cache
def _writable_cache(usual: Path) -> Path:
    """A sandbox or a container may let us write to the temporary folder alone."""
    with suppress(OSError):
        usual.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(usual, os.W_OK):
            return usual
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else 0  # on Windows, each user has a temporary folder of their own
    spare = Path(tempfile.gettempdir(), f"wf-sync-cache-{digest(user, str(usual))[:12]}")
    spare.mkdir(mode=0o700, exist_ok=True)
    # Entries are unpickled, so never use a folder that somebody else has put there.
    return spare if spare.lstat().st_uid == user else Path(tempfile.mkdtemp(prefix="wf-sync-cache-"))


def config_folder() -> Path:
    """The user's own settings."""
    return _own_folder("XDG_CONFIG_HOME", platformdirs.user_config_path("wf-sync", appauthor=False))


def state_folder(root: Path) -> Path:
    """What this machine remembers about one folder: journal, undo point, lock. Readable by the user alone."""
    states = _own_folder("XDG_STATE_HOME", platformdirs.user_state_path("wf-sync", appauthor=False))
    return states / "projects" / digest(str(root.resolve()))[:20]
