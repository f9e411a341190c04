"""A folder's Markdown files, found by git's rules whether or not it is a repository."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.agents import MAIN_FILES, NOT_SEARCHED
from syncer.formats.history import CONTEXT_FILE
from syncer.git import Git

# Workflow documents by their names alone, for when the template cannot say which files are its own.
WELL_KNOWN = (
    *MAIN_FILES,
    "WORKFLOW.md",
    "CROSS-MACHINE.md",
    "PARALLEL-WORK.md",
    "GATES.md",
    ".workflow/REPO.md",
    CONTEXT_FILE,
)
_PATTERNS = ("*.[mM][dD]", "*.md[cx]", "*.markdown")


@contextmanager
def as_work_tree(folder: Path) -> Iterator[Git]:
    """Git with an empty repository behind the folder, so that only its ignore and attribute files speak."""
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        Git(Path(scratch)).must("init", "--quiet", "--bare", "--template=")
        yield Git(folder, {"GIT_DIR": scratch, "GIT_WORK_TREE": str(folder)})


def markdown_files(root: Path) -> list[str]:
    """Those that git does not ignore. A tracked one may be gone from the disk."""
    if found := _listed(Git(root)):
        return found
    with as_work_tree(root) as git:  # no repository, or one around the folder that ignores all of it
        return _listed(git)


def _listed(git: Git) -> list[str]:
    skipped = (f"--exclude={name}/" for name in NOT_SEARCHED)
    command = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", *skipped, "--", *_PATTERNS)
    paths = (git.with_env(GIT_LITERAL_PATHSPECS="0").maybe(*command) or "").split("\0")
    return [path for path in dict.fromkeys(paths) if path and NOT_SEARCHED.isdisjoint(path.split("/"))]
