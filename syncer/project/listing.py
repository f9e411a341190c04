"""A folder's Markdown files, found by git's rules whether or not it is a repository."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.formats.history import CONTEXT_FILE
from syncer.git import Git

# Workflow documents by their names alone, for when the template cannot say which files are its own.
WELL_KNOWN = (
    "CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "WORKFLOW.md",
    "CROSS-MACHINE.md",
    "PARALLEL-WORK.md",
    "GATES.md",
    ".workflow/REPO.md",
    CONTEXT_FILE,
)
AGENT_FOLDERS = (".claude/", ".agents/", ".codex/", ".gemini/", ".cursor/")
_DEPENDENCIES = ("node_modules", "site-packages", ".venv", ".tox", ".pytest_cache")
_IN_DEPENDENCY = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, _DEPENDENCIES))})/")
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
    skipped = (f"--exclude={name}/" for name in _DEPENDENCIES)
    command = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", *skipped, "--", *_PATTERNS)
    paths = (git.with_env(GIT_LITERAL_PATHSPECS="0").maybe(*command) or "").split("\0")
    return [path for path in dict.fromkeys(paths) if path and not _IN_DEPENDENCY.search(path)]
