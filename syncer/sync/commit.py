"""Commit the files that a pull wrote, and no others."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.errors import SyncError
from syncer.git import Done, Git
from syncer.protocols.machines.checkout import unfinished_operation
from syncer.protocols.repository import LocalRepository, open_repository
from syncer.sync.pull import Pulled
from syncer.text import readable, why_not_text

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
        notes = _own_edits(repository, pulled)
        message = "\n\n".join([subject, *notes])
        done = _commit(repository, {repository.prefix + path for path in pulled.written}, message)
    except SyncError as error:  # the pull itself is done
        return error.cause.rstrip(".")
    if done and done.status:
        return done.reason
    pulled.notes.extend(notes if done else [])
    return None


def _own_edits(repository: LocalRepository, pulled: Pulled) -> list[str]:
    """Files are committed whole."""
    before = {one.old_path or one.path: one.before for one in pulled.files if one.writes and one.before}
    committed = repository.git.blobs([f"HEAD:{repository.prefix}{path}" for path in before])
    edited = [
        path
        for (path, file), data in zip(before.items(), committed, strict=True)
        if data is not None and not why_not_text(file.data) and readable(data) != readable(file.data)
    ]
    return [f"The commit also holds the edits of {', '.join(edited)} that were uncommitted."] if edited else []


def _commit(repository: LocalRepository, paths: set[str], message: str) -> Done | None:
    git = repository.git
    if present := paths & _listed(git, "ls-files", "--cached", "--others", "--exclude-standard"):
        git.must("add", "--force", *_FROM_STDIN, stdin=_joined(present))
    staged = _listed(git, "diff", "--cached", "--name-only", "--no-renames")
    if not staged & paths:
        return None
    if staged <= paths:
        return git.run("commit", "--quiet", "--message", message)
    # Not `git commit PATH...`, which takes the modes from the disk and so loses those that only the index has.
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        index = shutil.copy2(git.folder / git.text("rev-parse", "--git-path", "index"), Path(scratch, "index"))
        partial = git.with_env(GIT_INDEX_FILE=str(index))
        partial.must("reset", "--quiet", *_FROM_STDIN, stdin=_joined(staged - paths))
        return partial.run("commit", "--quiet", "--message", message)


def _listed(git: Git, *command: str) -> set[str]:
    return set(git.text(*command, "-z").split("\0")) - {""}


def _joined(paths: Iterable[str]) -> bytes:
    return "\0".join(paths).encode("utf-8", "surrogateescape")
