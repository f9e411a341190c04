"""How a project stands with its templates, kept so that a hook need not render or compare."""

from dataclasses import dataclass
from pathlib import Path

from syncer import cache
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
