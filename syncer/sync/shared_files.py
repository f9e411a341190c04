"""Files that also hold another template's rules, or another tool's block. One template's update leaves those alone."""

from syncer.changes.selection import with_changes
from syncer.disk import File
from syncer.sync.baseline import Baseline
from syncer.text import text_of


def base_for_update(baseline: Baseline, path: str, theirs: File) -> File:
    """The base, less the rules that the new version drops and another template has in the same scope."""
    base, new = baseline.files[path], text_of(theirs, path)
    if new is None or text_of(base, path) is None:
        return base
    update = baseline.comparison(path, new)
    held = {(rule.scope, rule.key) for other in update.other_documents for rule in other.rules}
    gone = {name: one.rule for name, one in update.differences.items() if not one.new}
    stay = [name for name, rule in gone.items() if (rule.scope, rule.key) in held]
    return with_changes(base, update, stay)


def base_for_taking(baseline: Baseline, path: str, ours: File) -> File | None:
    """The project's file without what is another's: merged from that, the template's text replaces all the rest.

    None if the file has no such text.
    """
    text = text_of(ours, path)
    if text is None or text_of(baseline.files.get(path), path) is None:
        return None
    own = baseline.comparison(path, text)
    if not own.other_documents and not any(rule.owner == "foreign" for rule in own.ours.rules):
        return None
    return with_changes(baseline.files[path], own, list(own.differences))
