"""Required blocks that a project has dropped, and how they are put back."""

from collections.abc import Collection

from syncer.formats.blocks import RequiredBlock, required_blocks
from syncer.formats.document import ScopeError
from syncer.text import lines


def dropped_blocks(base: str, ours: str) -> list[RequiredBlock]:
    """The base's blocks that the project's text lacks, or has with nothing in them."""
    blocks = _filled(base)
    present = {block.name for block in _filled(ours)} if blocks else set()
    return [block for block in blocks if block.name not in present]


def _filled(text: str) -> list[RequiredBlock]:
    blocks = required_blocks(text)
    source = lines(text) if blocks else []
    return [block for block in blocks if "".join(source[block.start + 1 : block.end - 1]).strip()]


def restore_blocks(path: str, base: str, ours: str, names: Collection[str]) -> str:
    """The project's text with what it lacks of those named blocks that it dropped. Nothing that it wrote is removed."""
    blocks = [block for block in dropped_blocks(base, ours) if block.name in names]
    if not blocks:
        return ours
    from syncer.changes.comparison import Comparison
    from syncer.changes.selection import with_only

    backwards = Comparison(path, ours, base)
    wanted = {line for block in blocks for line in range(block.start, block.end)}
    missing = [name for name, one in backwards.differences.items() if not one.old and one.rule.start in wanted]
    try:
        restored = with_only(backwards, missing)
    except ScopeError:
        restored = ours
    still_dropped = [block for block in dropped_blocks(base, restored) if block in blocks]
    if not still_dropped:
        return restored
    # What is left of the block stands in no order that its markers could hold, so it comes back whole, at the end.
    return "\n".join([ours, *("".join(lines(base)[block.start : block.end]) for block in blocks)]).lstrip("\n")
