"""Required blocks: put back when dropped, and noticed when altered."""

from collections.abc import Collection

from syncer.changes.change import Change
from syncer.diff import hunks
from syncer.formats.blocks import RequiredBlock, required_blocks
from syncer.text import lines


def _content(all_lines: list[str], block: RequiredBlock) -> str:
    """The block's words, however they are wrapped."""
    return " ".join("".join(all_lines[block.start + 1 : block.end - 1]).split())


def dropped_blocks(base: str, ours: str) -> list[RequiredBlock]:
    """The base's blocks that the project's text lacks, or has with nothing in them."""
    blocks = required_blocks(base)
    if not blocks:
        return []
    old, new = lines(base), lines(ours)
    present = {block.name for block in required_blocks(ours) if _content(new, block)}
    return [block for block in blocks if block.name not in present and _content(old, block)]


def restore_blocks(base: str, ours: str, names: Collection[str]) -> str:
    """The project's text with those of the named blocks that it dropped. Nothing that it wrote is removed."""
    for block in dropped_blocks(base, ours):
        if block.name in names:
            ours = "".join(_restored(lines(base), lines(ours), block))
    return ours


def _restored(old: list[str], new: list[str], block: RequiredBlock) -> list[str]:
    place: dict[int, int] = {}  # where each line of the base stands in the project's text, or would
    kept: set[int] = set()
    index = at = 0
    for start, end, new_start, new_end in [*hunks(old, new), (len(old), len(old), len(new), len(new))]:
        kept.update(range(index, start))
        place.update((line, at + line - index) for line in range(index, start))
        place.update((line, min(new_start + line - start, new_end)) for line in range(start, end))
        index, at = end, new_end
    first, last = block.start, block.end - 1
    if any(line in kept and old[line].strip() for line in range(first + 1, last)):  # only a marker is gone
        for marker in (last, first):
            new[place[marker] : place[marker]] = [] if marker in kept else [old[marker]]
        return new
    for marker in (last, first):
        if marker in kept:
            del new[place[marker]]
    at = place[first]
    above = ["\n"] if at and first and new[at - 1].strip() and not old[first - 1].strip() else []
    below = ["\n"] if new[at:] and old[last + 1 :] and new[at].strip() and not old[last + 1].strip() else []
    return [*new[:at], *above, *old[first : last + 1], *below, *new[at:]]


def altered_blocks(base: str, ours: str, changes: list[Change]) -> dict[str, str]:
    """The ids of the changes that take words out of a required block, with the block's name. Adding is allowed."""
    new = lines(ours)
    now = {block.name: _content(new, block) for block in required_blocks(ours)}
    altered = {}
    for block in required_blocks(base):
        for change in changes:
            inner = (
                line
                for splice in change.splices
                for index, line in enumerate(splice.removed, splice.start)
                if block.start < index < block.end - 1
            )
            if any(" ".join(line.split()) not in now.get(block.name, "") for line in inner):
                altered[change.id] = block.name
    return altered
