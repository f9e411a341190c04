"""How a project stands with its templates, kept so that a hook need not render or compare."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from syncer import cache
from syncer.stamps import is_unchanged

_DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class StatusSummary:
    """Numbers only: no word of the template's, not even a tag's name, may reach an agent before it is pulled."""

    watched: dict[str, str]  # the stamp of each file and folder that the rest depends on
    attempts: list[str]  # for each template, the file that dates the last try at refreshing it
    moved: bool = False
    restorable: bool = False  # no new version, and still a pull would write
    untagged: int = 0
    conflicts: int = 0

    def store(self, root: Path) -> None:
        cache.store("status-summaries", str(root), self)


def current_summary(root: Path) -> StatusSummary | None:
    stored: StatusSummary | None = cache.load("status-summaries", str(root))
    return stored if stored and is_unchanged(stored.watched) else None


def is_due(attempt: str) -> bool:
    return not os.path.exists(attempt) or abs(time.time() - os.path.getmtime(attempt)) >= _DAY_SECONDS
