"""Making commits beside the user's work, and moving their branch without disturbing it."""

from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.git import Done, GitError
from syncer.protocols import context_file
from syncer.protocols.machines.context_merge import MergedContext, merge_context
from syncer.protocols.shared_ref import SharedRef
from syncer.repository import LocalRepository, fast_forward
from syncer.trees import LINK, PLAIN, Entry, commit_tree, entries, stage, tree_with_blobs


def remote_branch(repository: LocalRepository, remote: str, branch: str) -> SharedRef:
    return SharedRef(repository.git, remote, f"refs/heads/{branch}", f"refs/remotes/{remote}/{branch}")


def uncommitted(repository: LocalRepository) -> list[str]:
    """The project's staged, edited and untracked files, from the top of the work tree."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    listed = repository.git.text("--no-optional-locks", "status", *options, "--", repository.prefix or ".")
    return [entry[3:] for entry in listed.split("\0") if entry]


def store_blob(repository: LocalRepository, data: bytes) -> str:
    """Store the bytes as `git add` would store context.md, line-ending rules included."""
    path = context_file.git_path(repository)
    return repository.git.text("hash-object", "-w", f"--path={path}", "--stdin", stdin=data)


def _entry(repository: LocalRepository, commit: str | None = None) -> Entry | None:
    """Of context.md; by default, in the index."""
    path = context_file.git_path(repository)
    return entries(repository.git, commit, path).get(path)


def _stage(repository: LocalRepository, entry: Entry | None) -> None:
    stage(repository.git, {context_file.git_path(repository): entry})


def tree_with_context(repository: LocalRepository, start: str | None, blob: str | None) -> str:
    return tree_with_blobs(repository.git, start, {context_file.git_path(repository): blob})


def commit(repository: LocalRepository, tree: str, parents: list[str | None], message: str) -> str:
    signs = repository.git.maybe("config", "--type=bool", "commit.gpgSign") == "true"
    done = commit_tree(repository.git, tree, parents, message, signs=signs)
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
    staged = _entry(repository)
    trees = [tree_with_context(repository, commit, staged.blob if staged else None) for commit in (head, target)]
    return not repository.git.run("read-tree", "--dry-run", "-m", "-u", *trees).status


def follow(repository: LocalRepository, head: str | None, target: str, staged: str | None = None) -> str | None:
    """Move the branch and every file but context.md on to `target`; `staged` is to be that file's text in the index.

    Returns git's reason if uncommitted work is in the way, and then nothing has changed.
    """
    before, arriving = _entry(repository), _entry(repository, target)
    if arriving and arriving.mode == LINK:
        return f"{CONTEXT_FILE} has become a symbolic link"
    try:  # git leaves a file alone, edited or not, when the index already holds the version that is arriving
        _stage(repository, arriving)
    except GitError as error:
        return error.cause.rstrip(".")
    moved = False
    try:
        done = _move_branch(repository, head, target)
        moved = not done.status
    finally:
        if not moved:
            _stage(repository, before)
    if moved and staged is not None:
        blob = store_blob(repository, staged.encode("utf-8", "surrogateescape"))
        _stage(repository, Entry(arriving.mode if arriving else PLAIN, blob))
    return None if moved else done.reason.removeprefix("error: ")


def _move_branch(repository: LocalRepository, head: str | None, target: str) -> Done:
    """A merge looks at every file of the work tree, which is needless if none of them is to change."""
    git = repository.git
    changed = git.text("diff-tree", "-r", "-z", "--name-only", head, target) if head else ""
    if not head or changed != f"{context_file.git_path(repository)}\0":
        return fast_forward(git, target)
    done = git.run("update-ref", "-m", f"wf-sync: fast-forward to {target}", "HEAD", target, head)
    if not done.status:
        git.run("hook", "run", "--ignore-missing", "post-merge", "--", "0")
    return done


def update_context(repository: LocalRepository, old: str, new: str) -> MergedContext:
    """Take the file from `old` to `new`. It is read at the last moment, so that any edit since `old` stays.

    Call this before `follow`: if the run died between the two the other way round, the arriving entries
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
