"""The Markdown files, for the quick commands: git is asked only if its answer may have changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from syncer import cache
from syncer.agents import NOT_SEARCHED
from syncer.git import Git
from syncer.project.listing import as_work_tree, markdown_files
from syncer.stamps import is_unchanged, stamp, stamps_of

_FAT_NANOSECONDS = 10**7  # FAT and exFAT keep no finer times, and under Windows a new file leaves its folder's alone
_NO_USERS_PATTERNS = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.excludesFile",
    "GIT_CONFIG_VALUE_0": os.devnull,
}


class _FileList(NamedTuple):
    """With the stamps of all that it depends on."""

    folders: dict[str, str]
    ignore_files: dict[str, str]  # one for each folder
    settings: dict[str, str]
    files: list[str]


def current_markdown_files(root: Path) -> list[str]:
    if root.stat().st_mtime_ns % _FAT_NANOSECONDS == 0:
        return markdown_files(root)
    known: _FileList | None = cache.load("markdown-files", root)
    if known and not is_unchanged(known.ignore_files):
        known = None
    if not known or not is_unchanged(known.settings) or not is_unchanged(known.folders):
        folders = _folders(root, known.folders if known else {})
        ignore_files = stamps_of(root, (os.path.join(folder, ".gitignore") for folder in folders))
        known = _FileList(folders, ignore_files, stamps_of(root, _settings(root)), markdown_files(root))
        cache.store("markdown-files", root, known)
    return known.files


def _folders(root: Path, known: dict[str, str]) -> dict[str, str]:
    """Those that the project's own ignore files leave. A known one is looked into only if it has changed."""
    found: dict[str, str] = {}
    waiting = {str(root), *known}
    while waiting:
        stamps = {folder: now for folder in waiting if (now := stamp(folder))}
        found |= stamps
        changed = (folder for folder, now in stamps.items() if now != known.get(folder))
        waiting = {inner for folder in changed for inner in _subfolders(folder) if inner not in found}
        if waiting:
            with as_work_tree(root) as git:
                names = (Path(folder).relative_to(root).as_posix() for folder in waiting)
                ignored = git.with_env(**_NO_USERS_PATTERNS).ignored(names)
            waiting -= {str(root / folder) for folder in ignored}
    return found


def _subfolders(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (one.path for one in entries if one.is_dir(follow_symlinks=False) and one.name not in NOT_SEARCHED)


def _settings(root: Path) -> Iterator[str]:
    """The other files that say what git tracks or ignores, also those that are not there yet."""
    git, user = Git(root), Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    yield from map(str, (Path.home() / ".gitconfig", user / "config", user / "ignore"))
    yield from (str(folder / name) for folder in root.parents for name in (".gitignore", ".git/HEAD"))
    wanted = ("--show-toplevel", "--git-path", "index", "--git-path", "info/exclude")
    top, *own = (git.maybe("rev-parse", "--path-format=absolute", *wanted) or "").split("\n")
    origins = (git.maybe("config", "--list", "--null", "--show-origin") or "").split("\0")[::2]
    named = [git.maybe("config", "--path", "core.excludesFile"), *(one.partition("file:")[2] for one in origins)]
    yield from (os.path.join(top, path) for path in (*own, *named) if path)
