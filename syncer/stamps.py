"""Whether files have changed, without reading them."""

import os
from collections.abc import Iterable
from pathlib import Path


def stamp(path: str) -> str:
    """Changes whenever the file, or a folder's list of names, does. Empty for what is not there."""
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size} {found.st_ino}"


def stamps_of(root: Path, paths: Iterable[str]) -> dict[str, str]:
    return {str(root / path): stamp(str(root / path)) for path in paths}


def is_unchanged(stamps: dict[str, str]) -> bool:
    return all(stamp(path) == was for path, was in stamps.items())
