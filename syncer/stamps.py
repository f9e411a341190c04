"""Whether files have changed, without reading them."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from syncer import cache

T = TypeVar("T")
_SECOND = 10**9
_COARSE_TICK, _FINE_TICK = 2 * _SECOND, _SECOND // 50  # FAT and HFS+; the system clock behind other disks


def stamp(path: str) -> str:
    """Changes whenever the file, or a folder's list of names, does. Empty for what is not there.

    Take it before reading the file. A second edit within one tick of the disk's clock would leave it as it is,
    so for a file that was written just now, this waits until that tick is over.
    """
    found, changed = _stamp_and_time(path)
    tick = _FINE_TICK if changed % _SECOND else _COARSE_TICK
    if 0 < (left := changed + tick - time.time_ns()) <= 2 * tick:  # Windows rounds FAT's times up
        time.sleep(left / _SECOND)
    return found


def _stamp_and_time(path: str) -> tuple[str, int]:
    try:
        found = os.stat(path)
    except OSError:
        return "", 0
    times = found.st_mtime_ns, found.st_ctime_ns
    return f"{times[0]} {times[1]} {found.st_size} {found.st_ino}", max(times)


def stamps_of(root: Path, paths: Iterable[str]) -> dict[str, str]:
    return {whole: stamp(whole) for whole in (os.path.join(root, path) for path in paths)}


def is_unchanged(stamps: dict[str, str]) -> bool:
    return all(_stamp_and_time(path)[0] == was for path, was in stamps.items())


def while_unchanged(
    kind: str, key: object, watch: Callable[[], dict[str, str]], compute: Callable[[], T]
) -> tuple[dict[str, str], T]:
    """As `cache.remember`, for a value that also depends on files. `watch` takes their stamps, which come with it."""
    known: tuple[dict[str, str], T] | None = cache.load(kind, key)
    if not known or not is_unchanged(known[0]):
        known = watch(), compute()
        cache.store(kind, key, known)
    return known
