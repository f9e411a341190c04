"""context.md in the work tree and in commits."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from syncer import disk
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE, join_blocks, open_block
from syncer.project.lock import holding
from syncer.protocols.texts import read_text
from syncer.repository import LocalRepository
from syncer.text import Text, as_text

_LOCK_SECONDS = 120


def git_path(repository: LocalRepository) -> str:
    return repository.prefix + CONTEXT_FILE


def committed(repository: LocalRepository, *commits: str | None) -> list[str]:
    """The file's text in each commit, or in the index for `:0`; empty where there is none."""
    names = [f"{commit}:{git_path(repository)}" for commit in commits if commit]
    found = iter(repository.git.blobs(names))
    return [as_text(next(found) or b"", f"{CONTEXT_FILE} in {commit}").body if commit else "" for commit in commits]


def read(repository: LocalRepository) -> Text:
    """The file on disk. A deleted one reads as last committed, so that a handoff never erases the history."""
    return read_text(repository.root / CONTEXT_FILE) or Text(committed(repository, "HEAD")[0])


def encode(style: Text, body: str) -> bytes:
    return replace(style, final_newline=style.final_newline or body != style.body).encode(body)


def write(path: Path, style: Text, body: str) -> None:
    disk.save(path, encode(style, body))


def with_entry(text: str, entry: str) -> str:
    if block := open_block(text):
        raise SyncError(
            f"{CONTEXT_FILE}, line {block.line}, opens a block that is never closed and would hide the new entry.",
            f"Close it with {block.closer}, then run again.",
        )
    return join_blocks([text or "# Context\n", entry])


def locked(root: Path) -> AbstractContextManager[None]:
    """One writer at a time: an overseer and its worker share the checkout."""
    return holding(disk.state_folder(root) / "context.lock", CONTEXT_FILE, _LOCK_SECONDS)
