"""One thing that install does, or leaves undone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Action = Literal["added", "updated", "merged", "blended", "linked", "removed", "unchanged", "kept", "conflict"]


@dataclass(frozen=True)
class InstallStep:
    """`apply` writes the file, then the record."""

    path: Path
    action: Action
    note: str = ""
    apply: Callable[[], None] = lambda: None
    diff: str = ""  # of a blend

    @property
    def needs_a_person(self) -> bool:
        return self.action in ("kept", "conflict")
