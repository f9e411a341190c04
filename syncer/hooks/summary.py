"""How a project stands with its templates, kept so that a hook need not render or compare."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from syncer import cache
from syncer.git import Git
from syncer.stamps import is_unchanged

MOVED = "The template has moved, and this project is behind: `wf-sync pull` merges the update."


@dataclass(frozen=True)
class StatusSummary:
    """Numbers only: no word of the template's, not even a tag's name, may reach an agent before it is pulled."""

    watched: dict[str, str]  # the stamp of each file and folder that the rest depends on
    is_remote: bool = False  # no stamp shows when a template on another machine moves
    left_by_hooks: bool = False  # an update that the person lets them pull is still there
    moved: bool = False
    restorable: bool = False  # no new version, and still a pull would write
    untagged: int = 0
    conflicts: int = 0

    def store(self, root: Path) -> None:
        cache.store("status-summaries", str(root), self)


def current_summary(root: Path) -> StatusSummary | None:
    stored: StatusSummary | None = cache.load("status-summaries", str(root))
    return stored if stored and is_unchanged(stored.watched) else None


def forget_summary(root: Path) -> None:
    cache.store("status-summaries", str(root), None)


def ref_files(repository: Path) -> Iterator[str]:
    """What changes when a ref moves or a remote is set. Git replaces a ref's file, which its folder shows."""
    found = Git(repository).maybe("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
    if not found:  # a bundle, gone, or no repository yet
        yield from (str(folder / ".git") for folder in repository.parents)
        yield str(repository)
        return
    own, _, common = found.partition("\n")
    yield from (os.path.join(folder, name) for folder in (own, common) for name in ("HEAD", "reftable"))
    yield from (os.path.join(common, name) for name in ("config", "packed-refs"))
    yield from (folder for folder, _, _ in os.walk(os.path.join(common, "refs")))
