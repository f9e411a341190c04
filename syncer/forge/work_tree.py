"""Move a branch that somebody has checked out on this machine, leaving their unfinished work as it is."""

from collections.abc import Mapping
from pathlib import Path

from syncer.errors import SyncError
from syncer.git import Git

_PATIENCE_SECONDS = 60
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")


class Overtaken(SyncError):
    """Somebody else moved the branch, or took the tag, first."""


def work_tree_on(repository: Path, branch: str) -> Path | None:
    """The folder in which the branch is checked out."""
    listed = Git(repository).maybe("worktree", "list", "--porcelain", "-z") or ""
    entries = (entry.split("\0") for entry in listed.split("\0\0"))
    found = (Path(entry[0].removeprefix("worktree ")) for entry in entries if f"branch refs/heads/{branch}" in entry)
    return next(found, None)


def advance_work_tree(folder: Path, source: Path, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    """A fast-forward keeps edits of other files, and refuses to touch an edited one. `source` has the objects."""
    from filelock import FileLock, Timeout

    git = Git(folder)
    own = Path(git.text("rev-parse", "--absolute-git-dir"))
    if any((own / name).exists() for name in _UNDER_WAY):
        raise SyncError(
            f"A merge or the like is under way in {folder}, so nothing was published.", "Finish it, then run again."
        )
    try:
        with FileLock(own / "wf-sync.lock", timeout=_PATIENCE_SECONDS):  # git would let two runs write the files
            git.must(
                "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", str(source), commit, *tags.values()
            )
            _advance(git, branch, commit, tags)
    except Timeout as error:
        raise Overtaken(f"Another wf-sync is publishing to {folder}.", "Wait for it, then run again.") from error


def _advance(git: Git, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    creating = "".join(f"create refs/tags/{name} {made}\n" for name, made in tags.items()).encode()
    is_next = git.text("rev-parse", "HEAD") == git.text("rev-parse", f"{commit}^")
    if not is_next or (tags and git.run("update-ref", "--stdin", stdin=creating).status):
        raise Overtaken(f"Somebody changed {branch} in {git.folder} meanwhile.", "Run again.")
    options = ("--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore")
    merged = git.run("merge", *options, commit)
    if merged.status:
        git.must("update-ref", "--stdin", stdin=creating.replace(b"create refs/", b"delete refs/"))
        raise SyncError(
            f"Nothing was published, so as not to disturb the work in {git.folder}: {merged.reason}.",
            "Commit or stash it there and run again, or leave --publish out to propose this on a branch.",
        )
