"""Find the projects under some folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from syncer.agents import (
    AGENT_FOLDERS,
    INSTRUCTION_FILES,
    MAIN_FILES,
    NOT_SEARCHED,
    RULE_FOLDERS,
    WORKTREES,
    is_personal,
)
from syncer.errors import SyncError
from syncer.fleet.contact import uses
from syncer.project.draft import Draft
from syncer.project.root import is_project

_MARKS_A_TOOLS_FOLDER = frozenset(["CACHEDIR.TAG", "pyvenv.cfg"])


def find_projects(roots: Sequence[Path], only: str | None = None) -> list[Path]:
    """Each project once, by its real path. `only` is the identity of a template that it must have."""
    for root in roots:
        if not root.exists():
            raise SyncError(f"There is no folder {root}.", "Name the folders that hold your projects.")
    found = sorted({project for root in roots for project in projects_under(root.resolve())})
    if not found:
        raise SyncError(
            f"There is no project under {', '.join(map(str, roots))}: no folder there has a Copier answers file.",
            "Name the folders that hold your projects, or attach one with `wf-sync adopt TEMPLATE`.",
        )
    if not (users := [root for root in found if uses(root, only)]):
        raise SyncError(f"No project there uses {only}.", "Name the template by the `_src_path` of an answers file.")
    return users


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


def find_repositories(roots: Sequence[Path]) -> list[Path]:
    """The repositories with rule files. A folder that holds no repository counts as one itself."""
    found = set()
    for root in map(Path.resolve, roots):
        if not root.is_dir():
            raise SyncError(f"There is no folder {root}.", "Name your projects, or the folders that hold them.")
        is_one = (root / ".git").exists() and _has_rule_files(root)
        found.update([root] if is_one else list(_repositories_under(root)) or [root])
    return sorted(filter(_has_rule_files, found))


def _repositories_under(root: Path) -> Iterator[Path]:
    """Not submodules or linked worktrees, whose `.git` is a file, nor what a repository or a hidden folder holds."""
    for name, folders, files in os.walk(root):
        is_checkout = name != str(root) and ".git" in (*folders, *files)
        if is_checkout and ".git" in folders:
            yield Path(name)
        is_closed = is_checkout or _MARKS_A_TOOLS_FOLDER.intersection(files)
        folders[:] = [] if is_closed else [one for one in folders if one not in NOT_SEARCHED and one[0] != "."]


def _has_rule_files(root: Path) -> bool:
    from syncer.sync.evident import CLAUDE_FILES

    folders = {top if top.startswith(".github") else top + name for top in AGENT_FOLDERS for name in RULE_FOLDERS}
    names = (name for name in (*INSTRUCTION_FILES, *CLAUDE_FILES) if not is_personal(name))
    has_one = any(os.path.lexists(root / name) for name in (*names, *folders))
    return has_one or any(map(Draft(root).other_spelling, MAIN_FILES))
