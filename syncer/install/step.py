"""One thing that install does, or leaves undone, and what that is for a text that the user may have edited."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from syncer.diff import unified
from syncer.formats.documents import same_wording
from syncer.formats.registry import format_of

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


def is_unedited(name: str, installed: str | None, now: str) -> bool:
    """What a formatter does is no edit."""
    return installed is not None and (installed == now or same_wording(format_of(name), installed, now, name))


def update(path: Path, base: str | None, ours: str, theirs: str) -> tuple[InstallStep, str]:
    """The step, and the text that it leaves. `base` is the text last installed, if it is known."""
    name = path.name
    if is_unedited(name, theirs, ours):
        return InstallStep(path, "unchanged"), ours
    if is_unedited(name, base, ours):
        return InstallStep(path, "updated"), theirs
    if base == theirs:
        return InstallStep(path, "unchanged", "has your edit"), ours
    from syncer.merge.text import merge_text

    merged = None if base is None else merge_text(name, base, ours, theirs)
    if merged is None or merged.outcome == "conflict":  # ours stays: no agent should read markers
        note = "not updated: your edit and the template's text disagree, as below"
        return InstallStep(path, "conflict", note, diff=unified(name, ours, theirs)), ours
    diff = unified(name, ours, merged.text) if merged.outcome == "blended" else ""
    return InstallStep(path, merged.outcome, "your edit is kept", diff=diff), merged.text
