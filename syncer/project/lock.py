"""One writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from syncer.disk import state_folder
from syncer.errors import SyncError

PATIENCE_SECONDS = 15


class Busy(SyncError):
    """Another process holds the lock."""


@contextmanager
def holding(lock_file: Path, what: object, patience: float) -> Iterator[None]:
    """The system frees the lock when its process dies, so none is ever stale."""
    from filelock import FileLock, Timeout

    lock_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(lock_file).acquire(timeout=patience)
    except Timeout as error:
        raise Busy(f"Another wf-sync is working on {what}.", "Wait for it to finish, then run again.") from error
    with held:
        yield


@contextmanager
def locked(root: Path, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
    """Hold this while reading a project's files or ledger in order to write them."""
    with holding(state_folder(root) / "lock", root, patience):
        yield
