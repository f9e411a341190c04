"""A guess at a change's tag, for a person to confirm."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from syncer.changes.change import Change
from syncer.changes.names import name_pattern
from syncer.likeness import NEARLY_THE_SAME, similarity

_PATH = re.compile(r"(?<![\w./-])\.?[\w-]+(?:[./][\w-]+)+/?|(?<![\w./-])[\w-]+/", re.ASCII)


@dataclass(frozen=True)
class Suggestion:
    tag: str
    reason: str


def suggest(change: Change, names: Iterable[str], only_here: Callable[[str], bool]) -> Suggestion | None:
    """`names` are the project's own; `only_here` tells whether the project has a path that the template has not."""
    for name in names:
        if len(name_pattern(name).findall(change.added)) > len(name_pattern(name).findall(change.removed)):
            return Suggestion("project", f"names this project ({name})")
    for path in _PATH.findall(change.added):
        if path not in change.removed and only_here(path):
            return Suggestion("project", f"names a path that only this project has ({path})")
    if not change.is_move and similarity(change.added, change.removed) >= NEARLY_THE_SAME:
        return Suggestion("shared", "fixes the template's own wording")
    return None
