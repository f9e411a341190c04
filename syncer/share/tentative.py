"""Writes that stand only if something is sent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from syncer.disk import save
from syncer.project.lock import locked
from syncer.project.root import LEDGER_FILE


@contextmanager
def taken_back_unless_sent(root: Path, places: Sequence[str] = ()) -> Iterator[Callable[[], None]]:
    """Call what it yields once the files and the tags are written. Whatever sends records that in the ledger."""
    paths = [root / name for name in (LEDGER_FILE, *places)]
    before = list(map(_content, paths))
    written: list[bytes | None] = []
    try:
        yield lambda: written.extend(map(_content, paths))
    finally:
        with locked(root):
            if written and written[0] == _content(paths[0]):
                for path, old, new in zip(paths, before, written, strict=True):
                    if old != new == _content(path):
                        path.unlink() if old is None else save(path, old)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
