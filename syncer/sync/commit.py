"""Commit what a pull wrote, and nothing else."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.errors import SyncError
from syncer.git import Done, Git
from syncer.protocols.machines.checkout import unfinished_operation
from syncer.protocols.repository import LocalRepository, open_repository
from syncer.sync.pull import Pulled

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def commit_pull(pulled: Pulled) -> str | None:
    """Returns why not, if it could not. Files that git ignores stay out."""
    if pulled.conflicts:
        return "there are conflicts"
    subject = f"Update the template to {', '.join(step.new for step in pulled.steps)}"
    try:
        repository = open_repository(pulled.root)
        if pulled.written and (operation := unfinished_operation(repository)):
            return f"a {operation} is under way"
        done = _commit(repository, {repository.prefix + path for path in pulled.written}, subject)
    except SyncError as error:  # the pull itself is done
        return error.cause.rstrip(".")
    return done.reason if done and done.status else None


def _commit(repository: LocalRepository, paths: set[str], subject: str) -> Done | None:
    git = repository.git
    if present := paths & _listed(git, "ls-files", "--cached", "--others", "--exclude-standard"):
        git.must("add", "--force", *_FROM_STDIN, stdin=_joined(present))
    staged = _listed(git, "diff", "--cached", "--name-only", "--no-renames")
    if not staged & paths:
        return None
    if staged <= paths:
        return git.run("commit", "--quiet", "--message", subject)
    # Not `git commit PATH...`, which takes the modes from the disk and so loses those that only the index has.
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        index = shutil.copy2(git.folder / git.text("rev-parse", "--git-path", "index"), Path(scratch, "index"))
        partial = git.with_env(GIT_INDEX_FILE=str(index))
        partial.must("reset", "--quiet", *_FROM_STDIN, stdin=_joined(staged - paths))
        return partial.run("commit", "--quiet", "--message", subject)


def _listed(git: Git, *command: str) -> set[str]:
    return set(git.text(*command, "-z").split("\0")) - {""}


def _joined(paths: Iterable[str]) -> bytes:
    return "\0".join(paths).encode("utf-8", "surrogateescape")
