"""Move a branch that somebody has checked out on this machine, leaving their unfinished work as it is."""

from collections.abc import Mapping
from pathlib import Path

from syncer.errors import SyncError
from syncer.git import Git
from syncer.repository import fast_forward, fetch, unfinished_operation

_PATIENCE_SECONDS = 60


class Overtaken(SyncError):
    """Somebody else moved the branch, or took the tag, first."""


def advance_work_tree(folder: Path, source: Path, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    """`source` has the objects."""
    from filelock import FileLock, Timeout

    git = Git(folder)
    if operation := unfinished_operation(git):
        raise SyncError(
            f"A {operation} is under way in {folder}, so nothing was published.", "Finish it, then run again."
        )
    lock = Path(git.text("rev-parse", "--absolute-git-dir"), "wf-sync.lock")  # git would let two runs write the files
    try:
        with FileLock(lock, timeout=_PATIENCE_SECONDS):
            fetch(git, str(source), str(source), commit, *tags.values())
            _advance(git, branch, commit, tags)
    except Timeout as error:
        raise Overtaken(f"Another wf-sync is publishing to {folder}.", "Wait for it, then run again.") from error


def _advance(git: Git, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    creating = "".join(f"create refs/tags/{name} {made}\n" for name, made in tags.items()).encode()
    is_next = git.text("rev-parse", "HEAD") == git.text("rev-parse", f"{commit}^")
    if not is_next or (tags and git.run("update-ref", "--stdin", stdin=creating).status):
        raise Overtaken(f"Somebody changed {branch} in {git.folder} meanwhile.", "Run again.")
    merged = fast_forward(git, commit)
    if merged.status:
        git.must("update-ref", "--stdin", stdin=creating.replace(b"create refs/", b"delete refs/"))
        raise SyncError(
            f"Nothing was published, so as not to disturb the work in {git.folder}: {merged.reason}.",
            "Commit or stash it there and run again, or leave --publish out to propose this on a branch.",
        )
