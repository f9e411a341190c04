"""Making commits beside the user's work, and moving their branch without disturbing it."""

import tempfile
from pathlib import Path

from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.protocols import context_file
from syncer.protocols.machines.context_merge import MergedContext, merge_context
from syncer.protocols.repository import LocalRepository
from syncer.protocols.shared_ref import SharedRef

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def remote_branch(repository: LocalRepository, remote: str, branch: str) -> SharedRef:
    return SharedRef(repository.git, remote, f"refs/heads/{branch}", f"refs/remotes/{remote}/{branch}")


def unfinished_operation(repository: LocalRepository) -> str | None:
    git_folder = Path(repository.git.text("rev-parse", "--absolute-git-dir"))
    started = next((operation for name, operation in _OPERATIONS.items() if (git_folder / name).exists()), None)
    return started or ("merge" if repository.git.text("ls-files", "--unmerged") else None)


def uncommitted(repository: LocalRepository) -> list[str]:
    """The project's staged, edited and untracked files, from the top of the work tree."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    listed = repository.git.text("--no-optional-locks", "status", *options, "--", repository.prefix or ".")
    return [entry[3:] for entry in listed.split("\0") if entry]


def store_blob(repository: LocalRepository, data: bytes) -> str:
    """Store the bytes as `git add` would store context.md, line-ending rules included."""
    path = context_file.git_path(repository)
    return repository.git.text("hash-object", "-w", f"--path={path}", "--stdin", stdin=data)


def _blob_in(repository: LocalRepository, commit: str = ":0") -> str | None:
    """By default, in the index."""
    return repository.git.maybe("rev-parse", "--quiet", "--verify", f"{commit}:{context_file.git_path(repository)}")


def _staging(repository: LocalRepository, blob: str | None) -> tuple[str, ...]:
    path = context_file.git_path(repository)
    return ("update-index", *(("--add", "--cacheinfo", "100644", blob) if blob else ("--force-remove", "--")), path)


def tree_with(repository: LocalRepository, start: str | None, blob: str | None) -> str:
    """The tree of `start` with another context.md, made without the user's index."""
    with tempfile.TemporaryDirectory() as folder:
        git = repository.git.with_env(GIT_INDEX_FILE=str(Path(folder, "index")))
        git.must("read-tree", start or "--empty")
        git.must(*_staging(repository, blob))
        return git.text("write-tree")


def commit(repository: LocalRepository, tree: str, parents: list[str | None], message: str) -> str:
    options = [word for parent in parents if parent for word in ("-p", parent)]
    if repository.git.maybe("config", "--type=bool", "commit.gpgSign") == "true":  # commit-tree does not look
        options.append("-S")
    done = repository.git.run("commit-tree", *options, tree, stdin=message.encode())
    if done.status:
        raise SyncError(f"Git could not commit: {done.reason}.", "Check git's user.name, user.email and signing key.")
    return done.text


def merged_tree(repository: LocalRepository, ours: str, theirs: str) -> str:
    """Both lines of history merged in memory. Only context.md, which we merge ourselves, may conflict."""
    done = repository.git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", theirs, ours)
    tree, *names = done.text.split("\0")
    conflicts = [name for name in names if name not in ("", context_file.git_path(repository))]
    if conflicts or done.status > 1 or not names:
        cause = f"they conflict in {', '.join(conflicts)}" if conflicts else done.reason
        raise SyncError(
            f"Your unpushed commits could not be merged with the remote's: {cause}.",
            "Merge them with `git pull --no-rebase`, then run again.",
        )
    return tree


def can_follow(repository: LocalRepository, head: str | None, target: str) -> bool:
    """Whether the work tree could go from `head` to `target`, context.md aside, with all uncommitted work kept."""
    repository.git.run("update-index", "-q", "--refresh")
    staged = _blob_in(repository)
    trees = [tree_with(repository, commit, staged) for commit in (head, target)]
    return not repository.git.run("read-tree", "--dry-run", "-m", "-u", *trees).status


def fast_forward(repository: LocalRepository, target: str, staged: str | None = None) -> str | None:
    """Move the branch and every file but context.md to `target`; `staged` is to be that file's text in the index.

    Returns git's reason if uncommitted work is in the way, and then nothing has changed.
    """
    git, before, arriving = repository.git, _blob_in(repository), _blob_in(repository, target)
    # Git leaves a file alone, edited or not, when the index already holds the version that is arriving.
    if (prepared := git.run(*_staging(repository, arriving))).status:
        return prepared.reason
    moved = False
    try:
        done = git.run(
            "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", target
        )
        moved = not done.status
    finally:
        if not moved:
            git.must(*_staging(repository, before))
    if moved and staged is not None:
        git.must(*_staging(repository, store_blob(repository, staged.encode("utf-8", "surrogateescape"))))
    return None if moved else done.reason.removeprefix("error: ")


def update_context(repository: LocalRepository, old: str, new: str) -> MergedContext:
    """Take the file from `old` to `new`. It is read at the last moment, so that any edit since `old` stays.

    Call this before `fast_forward`: if the run died between the two the other way round, the arriving entries
    would look as if the user had deleted them.
    """
    path = repository.root / CONTEXT_FILE
    current = context_file.read(repository)
    merged = merge_context(old, current.body, new)
    if merged.text and merged.text != current.body:
        context_file.write(path, current, merged.text)
    elif current.body and not merged.text:
        path.unlink(missing_ok=True)
    return merged
