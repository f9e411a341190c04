"""The changes between a file's base and the project's version of it."""

from collections.abc import Sequence
from dataclasses import replace

from syncer.changes.change import ID_LENGTH, Change, Kind
from syncer.changes.comparison import Comparison
from syncer.disk import File, digest
from syncer.formats.blocks import owned_blocks, required_blocks
from syncer.formats.documents import read_document
from syncer.formats.registry import format_of, is_markdown
from syncer.text import lines, text_of


def find_changes(
    path: str, base: File | None, ours: File | None, *, id_name: str = "", others: Sequence[str] = ()
) -> list[Change]:
    """In the order of the file. `id_name` is the file's name in ids; `others` are as for a `Comparison`."""
    if (base and base.data) == (ours and ours.data):
        return []
    old, new, name = text_of(base, path), text_of(ours, path), id_name or path
    if ours is None:
        required = next((block.name for block in required_blocks(old or "")), None)
        return [replace(_whole(path, name, "deleted", ""), removed=old or "", required=required)]
    if new is None or (base and old is None):
        return [_whole(path, name, "replaced" if base else "new", ours.data)]
    comparison = Comparison(path, old or "", new, id_name=name, others=others)
    if base and not comparison.is_rewritten:
        return comparison.changes
    return _as_one_change(comparison, name, "rewritten" if base else "new", old or "", new)


def _as_one_change(comparison: Comparison, id_name: str, kind: Kind, old: str, new: str) -> list[Change]:
    """What stands in project blocks is no part of it."""
    path = comparison.path
    own = without_blocks(path, new)
    private = [change for change in comparison.changes if change.private and change.added]
    if new and not own.strip():
        return private
    required = next(filter(None, (change.required for change in comparison.changes)), None)
    whole = _whole(path, id_name, kind, _wording(path, own))
    return [replace(whole, removed=old, added=own, required=required, base_lines=range(len(lines(old)))), *private]


def _whole(path: str, id_name: str, kind: Kind, content: object) -> Change:
    return Change(digest(id_name, kind, content)[:ID_LENGTH], digest(kind, content or id_name)[:ID_LENGTH], path, kind)


def _wording(path: str, text: str) -> object:
    document = read_document(format_of(path), text, path)
    return [(rule.scope, rule.wording) for rule in document.rules] if document else text


def without_blocks(path: str, text: str) -> str:
    """The text less the blocks that are the project's own, or another tool's."""
    source = lines(text)
    for block in reversed(owned_blocks(text, is_markdown=is_markdown(path))):
        is_set_off = (
            block.start and not "".join(source[block.start - 1 : block.start] + source[block.end :][:1]).strip()
        )
        del source[block.start - 1 if is_set_off else block.start : block.end]
    return "".join(source)
