"""Commit what a pull wrote, and nothing that the person had yet to commit."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.disk import File
from syncer.errors import SyncError
from syncer.git import Git
from syncer.merge.text import merge_text
from syncer.project.draft import FileEdit
from syncer.project.root import LEDGER_FILE
from syncer.project.transaction import Transaction
from syncer.repository import LocalRepository, open_repository, unfinished_operation
from syncer.sync.pull import Pulled
from syncer.text import decode, text_of
from syncer.trees import LINK, Entry, entries, mode_of, stage


def commit_pull(pulled: Pulled) -> str | None:
    """Returns why not, if it could not, and then the index is as it was. Files that git ignores stay out."""
    if pulled.conflicts:
        return "there are conflicts"
    try:
        for file in (step.answers_file for step in pulled.steps if step.answers_file not in pulled.written):
            if Git(pulled.root).maybe("--no-optional-locks", "status", "--porcelain", "--untracked-files", "--", file):
                raise _after_earlier_pull(file)
        if pulled.written:
            _commit(open_repository(pulled.root), pulled)
    except SyncError as error:  # the pull itself is done
        return error.cause.rstrip(".")
    return None


def _after_earlier_pull(answers_file: str) -> SyncError:
    return SyncError(f"an earlier pull or adoption is uncommitted in {answers_file}, so commit it all yourself", "")


def _commit(repository: LocalRepository, pulled: Pulled) -> None:
    """Through an index of its own. `git commit PATH...` would take whole files, and their modes, from the disk."""
    git = repository.git
    if operation := unfinished_operation(git):
        raise SyncError(f"a {operation} is under way", "")
    if not repository.commit_of("HEAD"):
        raise SyncError("the branch has no commit yet", "")
    git.must("update-index", "--force-write-index")  # a locked index must not come to light after the commit
    edits = _edits(repository, pulled.root)
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        index = shutil.copy2(git.folder / git.text("rev-parse", "--git-path", "index"), Path(scratch, "index"))
        aside = git.with_env(GIT_INDEX_FILE=str(index))
        aside.must("read-tree", "--reset", "HEAD")
        head, staged = entries(aside), entries(git)
        own = [path for path in edits if staged.get(path) != head.get(path)]
        stays_staged = {path: _updated(git, path, staged.get(path), edits[path], pulled) for path in own}
        stage(aside, {path: _updated(git, path, head.get(path), edit, pulled) for path, edit in edits.items()})
        subject = f"Update the template to {', '.join(step.new for step in pulled.steps)}"
        if entries(aside) != head and (done := aside.run("commit", "--quiet", "--message", subject)).status:
            raise SyncError(done.reason, "")
        committed = entries(aside)  # a hook may have changed or added files
    following = (path for path in head | committed if committed.get(path) != head.get(path) == staged.get(path))
    stage(git, {path: committed.get(path) for path in following} | stays_staged)


def _edits(repository: LocalRepository, root: Path) -> dict[str, FileEdit]:
    """What the pull did, by git's name for each file that it would add."""
    listed = repository.git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    seen = set(listed.casefold().split("\0"))  # where the disk ignores letter case, git lists one spelling
    edits = {
        repository.prefix + one.path: FileEdit(one.path, one.after, one.before) for one in Transaction(root).reversal()
    }
    return {path: edit for path, edit in edits.items() if path.casefold() in seen}


def _updated(git: Git, path: str, entry: Entry | None, edit: FileEdit, pulled: Pulled) -> Entry | None:
    """The entry with the pull's edit alone."""
    saved = File(git.must("cat-file", "blob", entry.blob).stdout, link=entry.mode == LINK) if entry else None
    found, left = edit.before, edit.after

    def store(file: File) -> str:
        is_raw = file.link or (saved and b"\r\n" in saved.data)  # as git leaves a file that was committed with CRLF
        return git.text("hash-object", "-w", "--no-filters" if is_raw else f"--path={path}", "--stdin", stdin=file.data)

    if entry and saved and found:
        is_as_found = saved.data == found.data or entry.blob == store(found)
    else:  # an empty entry is from `git add --intent-to-add`
        is_as_found = not found and not (saved and saved.data)
    if not is_as_found and edit.path != LEDGER_FILE:  # that goes whole, since a pull gives its records new ids
        left = _with_edit(saved, edit, pulled)
    if not left or not edit.after:
        return None
    keeps_mode = found and mode_of(found) == mode_of(edit.after)
    return Entry(entry.mode if entry and keeps_mode else mode_of(edit.after), store(left))


def _with_edit(saved: File | None, edit: FileEdit, pulled: Pulled) -> File:
    path = edit.path
    found, own, left = (text_of(file, path) for file in (edit.before, saved, edit.after))
    if own != found and any(path == step.answers_file for step in pulled.steps):
        raise _after_earlier_pull(path)
    is_moved = any(one.old_path and path in (one.path, one.old_path) for one in pulled.files)
    if saved and found is not None and own is not None and left is not None and not is_moved:
        merged = merge_text(path, found, own, left)
        if merged.outcome != "conflict":
            return File(decode(saved.data, path).encode(merged.text))
    raise SyncError(f"the update cannot be parted from your uncommitted edits of {path}", "")
