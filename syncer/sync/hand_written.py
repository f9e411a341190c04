"""Join a hand-written document and the template's."""

from contextlib import suppress

from syncer.changes.comparison import Comparison
from syncer.changes.selection import with_only
from syncer.formats.document import ScopeError
from syncer.merge.prose import merge_prose
from syncer.merge.result import Merged


def joined_with_template(path: str, ours: str, theirs: str, older: str) -> Merged:
    """The project's title and text, then the template's. What it had pasted from an `older` version is updated."""
    pasted = Comparison(path, older, ours)
    missing = [name for name, difference in pasted.differences.items() if not difference.new]
    base = ""
    with suppress(ScopeError):
        base = (
            with_only(pasted, missing) if older != theirs and any(rule.role == "rule" for rule in pasted.heirs) else ""
        )
    merged = merge_prose(path, base, ours, theirs, is_join=True)
    return merged if not base or merged.outcome != "conflict" else merge_prose(path, "", ours, theirs, is_join=True)
