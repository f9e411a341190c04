"""What a file of the template should render as, once it has some of the project's changes."""

from collections.abc import Sequence

from syncer.backflow.refusal import MOVED_ON, Refused
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.changes.selection import with_only
from syncer.formats.document import ScopeError
from syncer.merge.text import merge_text


def wanted_text(comparison: Comparison, head: str, changes: Sequence[Change]) -> str:
    """The head with exactly these changes, each in its own scope and in the template's formatting."""
    merged = merge_text(comparison.path, comparison.base.text, head, _on_base(comparison, changes))
    if merged.outcome == "conflict":
        raise Refused(MOVED_ON)
    return merged.text


def _on_base(comparison: Comparison, changes: Sequence[Change]) -> str:
    if whole := next((change for change in changes if change.kind == "rewritten"), None):
        return whole.added
    own_texts = ((change, comparison.differences[change.id].new) for change in changes)
    wordings = {change.id: change.added for change, rule in own_texts if rule and rule.text != change.added}
    try:
        return with_only(comparison, [change.id for change in changes], wordings)
    except ScopeError as error:
        raise Refused(f"{error}; share that change too, or make this one in the template itself") from error
