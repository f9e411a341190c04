"""Rules that moved to another file, and left an import of it or a link behind. That is followed like a rename."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping

from syncer.changes.renames import distinct_pieces
from syncer.disk import File
from syncer.formats.registry import is_markdown

_IMPORT = re.compile(rb"(?<![^\s(])@([\w./-]+\.md)\b")
_HALF = 0.5


def _pointed_to(path: str, file: File | None) -> Iterator[str]:
    if file and (file.link or b"@" in file.data) and is_markdown(path):
        targets = [file.data] if file.link else _IMPORT.findall(file.data)
        yield from (posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(one))) for one in targets)


def _share_in(file: File | None, path: str, rules: File) -> float:
    """How much of the rules the file holds."""
    wanted = distinct_pieces(path, rules.data)
    return len(wanted & distinct_pieces(path, file.data)) / len(wanted) if file and wanted else 0


def _has_moved(path: str, rules: File, left: File | None, there: File | None) -> bool:
    """Whether most of the rules stand there now, and no longer where they were."""
    return not rules.link and _share_in(there, path, rules) > _HALF > _share_in(left, path, rules)


def moved_by_project(path: str, base: File, read: Callable[[str], File | None]) -> str | None:
    """The file that the project's own now only imports."""
    ours = read(path)
    if ours == base:
        return None
    return next((target for target in _pointed_to(path, ours) if _has_moved(path, base, ours, read(target))), None)


def moved_by_template(old: Mapping[str, File], new: Mapping[str, File]) -> dict[str, str]:
    """The old version's name for each file that has taken over its rules, to or from behind an import."""
    changed = [path for path in old.keys() & new.keys() if old[path] != new[path]]
    moves = [(path, target) for path in changed for target in _pointed_to(path, new[path])]
    moves += [(target, path) for path in changed for target in _pointed_to(path, old[path])]
    # A file that held the same rules already takes nothing over, least of all what the project wrote for another agent.
    moves = [(was, to) for was, to in moves if was in old and _share_in(old.get(to), was, old[was]) <= _HALF]
    return {to: was for was, to in moves if _has_moved(was, old[was], new.get(was), new.get(to))}
