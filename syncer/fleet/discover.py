"""Find the projects under some folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from syncer.agents import NOT_SEARCHED, WORKTREES
from syncer.errors import SyncError
from syncer.project.root import is_project

_MARKS_A_TOOLS_FOLDER = frozenset(["CACHEDIR.TAG", "pyvenv.cfg"])


def find_projects(roots: Sequence[Path]) -> list[Path]:
    """Each project once, by its real path."""
    for root in roots:
        if not root.exists():
            raise SyncError(f"There is no folder {root}.", "Name the folders that hold your projects.")
    found = sorted({project for root in roots for project in projects_under(root.resolve())})
    if not found:
        raise SyncError(
            f"There is no project under {', '.join(map(str, roots))}: no folder there has a Copier answers file.",
            "Name the folders that hold your projects, or attach one with `wf-sync adopt TEMPLATE`.",
        )
    return found


def projects_under(root: Path) -> Iterator[Path]:
    """Nested ones too. Links are not followed, so the search neither loops nor leaves the root."""
    for name, folders, files in os.walk(root):
        folder = Path(name)
        if _MARKS_A_TOOLS_FOLDER.intersection(files) or folder.parts[-2:] == WORKTREES:
            folders[:] = []
        folders[:] = sorted(set(folders) - NOT_SEARCHED)
        try:
            found = is_project(folder)
        except OSError:  # an answers file that cannot be read: let its row say so
            found = True
        if found:
            yield folder
