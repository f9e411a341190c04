"""Commit what a pull wrote, and nothing that the person had yet to commit."""

import shutil
from collections.abc import Mapping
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
from syncer.trees import nul_separated

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_INDEX = ":0"


def commit_pull(pulled: Pulled) -> str | None:
    """Returns why not, if it could not. Files that git ignores stay out."""
    if pulled.conflicts:
        return "there are conflicts"
    try:
        repository = open_repository(pulled.root)
        if pulled.written:
            _commit(repository, pulled)
    except SyncError as error:  # the pull itself is done
        return error.cause.rstrip(".")
    return None


def _commit(repository: LocalRepository, pulled: Pulled) -> None:
    git, prefix = repository.git, repository.prefix
    if operation := unfinished_operation(git):
        raise SyncError(f"a {operation} is under way", "")
    paths = {prefix + path for path in pulled.written}
    present = paths & _listed(git, "ls-files", "--cached", "--others", "--exclude-standard")
    # The ledger goes whole, since a pull gives its records new ids.
    reversal = (one for one in Transaction(pulled.root).reversal() if one.path != LEDGER_FILE)
    edits = [FileEdit(one.path, one.after, one.before) for one in reversal if prefix + one.path in present]
    committed, staged = (_updated(repository, version, edits, pulled) for version in ("HEAD", _INDEX))
    if present:
        git.must("add", "--force", *_FROM_STDIN, stdin=nul_separated(present))
    _stage(git, committed)
    others = _staged_paths(git) - paths
    # Not `git commit PATH...`, which takes the modes from the disk and so loses those that only the index has.
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        if others or staged != committed:
            index = shutil.copy2(git.folder / git.text("rev-parse", "--git-path", "index"), Path(scratch, "index"))
            _stage(git, {path: (git.folder / path).read_bytes() for path in committed} | staged)
            git = git.with_env(GIT_INDEX_FILE=str(index))
        if others:
            git.must("reset", "--quiet", *_FROM_STDIN, stdin=nul_separated(others))
        subject = f"Update the template to {', '.join(step.new for step in pulled.steps)}"
        if _staged_paths(git) and (done := git.run("commit", "--quiet", "--message", subject)).status:
            raise SyncError(done.reason, "")


def _updated(repository: LocalRepository, version: str, edits: list[FileEdit], pulled: Pulled) -> dict[str, bytes]:
    """For each text that the pull did not find as that version has it: the version with the pull's edit alone."""
    git, updated = repository.git, {}
    names = [f"{version}:{repository.prefix}{edit.path}" for edit in edits]
    for edit, name, blob in zip(edits, names, git.blobs(names), strict=True):
        found = text_of(edit.before, edit.path)
        if found is None or _text(blob, name) == found:
            continue
        saved = None if blob is None else git.must("cat-file", "--filters", name).stdout
        if _text(saved, name) != found:
            updated[repository.prefix + edit.path] = _with_edit(saved, edit, pulled)
    return updated


def _text(data: bytes | None, name: str) -> str | None:
    return None if data is None else text_of(File(data), name)


def _with_edit(saved: bytes | None, edit: FileEdit, pulled: Pulled) -> bytes:
    path = edit.path
    if any(path == step.answers_file for step in pulled.steps):
        raise SyncError(f"{path} had uncommitted changes, so an earlier pull would be left half committed", "")
    found, own, left = text_of(edit.before, path), _text(saved, path), text_of(edit.after, path)
    is_moved = any(one.old_path and path in (one.path, one.old_path) for one in pulled.files)
    if found is not None and own is not None and left is not None and not is_moved:
        merged = merge_text(path, found, own, left)
        if merged.outcome != "conflict":
            return decode(saved or b"", path).encode(merged.text)
    raise SyncError(f"the update cannot be parted from your uncommitted edits of {path}", "")


def _stage(git: Git, files: Mapping[str, bytes]) -> None:
    """With the modes that they have in the index."""
    for path, data in files.items():
        mode = git.text("ls-files", "--stage", "--", path)[:6]
        blob = git.text("hash-object", "-w", f"--path={path}", "--stdin", stdin=data)
        git.must("update-index", "--cacheinfo", mode, blob, path)


def _staged_paths(git: Git) -> set[str]:
    return _listed(git, "diff", "--cached", "--name-only", "--no-renames")


def _listed(git: Git, *command: str) -> set[str]:
    return set(git.text(*command, "-z").split("\0")) - {""}
