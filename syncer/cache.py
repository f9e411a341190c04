"""Values that are slow to compute, kept in the cache folder. A damaged entry counts as missing."""

import os
import pickle
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, TypeVar

from syncer.disk import File, cache_folder, digest, drop_old_files, usual_cache_folder, write_file

T = TypeVar("T")


@cache
def release() -> str:
    """Changes whenever wf-sync's code does, so that no release reads another's entries."""
    files = []
    for folder, folders, names in os.walk(os.path.dirname(__file__)):
        folders[:] = set(folders) - {"__pycache__"}
        files += [os.stat(os.path.join(folder, name)) for name in names if name.endswith(".py")]
    return digest(sorted((file.st_mtime, file.st_size) for file in files))  # reproducible builds give all one time


def _entry(kind: str, key: object) -> Path:
    return cache_folder() / kind / digest(release(), key)[:40]


def writable_folder(name: str) -> Path:
    """A folder of the cache. Where the usual cache is read-only, it gets whatever is newer there."""
    usual, folder = usual_cache_folder() / name, cache_folder() / name
    if folder == usual:
        return folder
    for parent, _, files in os.walk(usual):
        copies = folder / Path(parent).relative_to(usual)
        copies.mkdir(parents=True, exist_ok=True)
        for source, copy in ((Path(parent, file), copies / file) for file in files):
            written = source.stat().st_mtime_ns
            if not copy.exists() or copy.stat().st_mtime_ns < written:
                write_file(copy, File(source.read_bytes()))
                os.utime(copy, ns=(written, written))
    return folder


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def load(kind: str, key: object) -> Any:
    """The stored value, or None."""
    try:  # mapped and not read, since fresh memory for a large render costs more than unpickling it
        with _entry(kind, key).open("rb") as stream, mmap(stream.fileno(), 0, access=ACCESS_READ) as stored:
            data, checksum = memoryview(stored)[4:], stored[:4]
            with data:
                return pickle.loads(data) if data and checksum == _checksum(data) else None
    except (OSError, ValueError):  # the second: it is empty
        return None


def store(kind: str, key: object, value: object) -> None:
    data = pickle.dumps(value)
    with suppress(OSError):  # a full cache costs speed, not the command
        write_file(_entry(kind, key), File(_checksum(data) + data))
        _drop_old_entries(kind)


def remember(kind: str, key: object, compute: Callable[[], T]) -> T:
    """The stored value, computed and stored first if need be. The key holds all that it depends on."""
    value: T | None = load(kind, key)
    if value is None:
        value = compute()
        store(kind, key, value)
    return value


class Table:
    """Many small values in one entry, each under a key that holds all that it depends on."""

    def __init__(self, kind: str, key: object) -> None:
        self._name = kind, key
        self._stored: dict[Hashable, Any] = load(kind, key) or {}
        self._used: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._used:
            self._used[key] = self._stored[key] if key in self._stored else compute()
        value: T = self._used[key]
        return value

    def save(self) -> None:
        """Only the values that this run has asked for are kept."""
        if not self._used.keys() <= self._stored.keys():
            store(*self._name, self._used)


@cache
def _drop_old_entries(kind: str) -> None:
    drop_old_files(cache_folder() / kind)
