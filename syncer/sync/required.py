"""Required blocks that a project has dropped, alone or with their file, and how they are put back."""

from collections.abc import Collection

from syncer.disk import File
from syncer.formats.blocks import RequiredBlock, required_blocks
from syncer.formats.document import ScopeError
from syncer.sync.incoming import Incoming
from syncer.sync.outcome import Outcome
from syncer.text import decode_text, lines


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


def required_again(incoming: Incoming, path: str) -> Outcome | None:
    """The blocks alone, unless another file still has them or the deletion is waived."""
    baseline, old_name = incoming.baseline, incoming.old_name(path)
    if baseline.places.get(old_name) != path or b"wf:required" not in incoming.render.files[path].data:
        return None
    (deletion,) = baseline.changes_in(old_name, None)
    tagged = baseline.project.ledger.tagged(deletion.id)
    text = decode_text(incoming.file(path).data, path)
    if not text or not (blocks := required_blocks(text.body)) or (tagged and tagged.tag == "project" and tagged.why):
        return None
    files = (baseline.ours(name) for name, file in baseline.files.items() if b"wf:required" in file.data)
    texts = (decode_text(file.data, path) for file in files if file)
    elsewhere = {block.name for other in texts if other for block in required_blocks(other.body)}
    missing = ["".join(lines(text.body)[block.start : block.end]) for block in blocks if block.name not in elsewhere]
    if not missing:
        return Outcome(path, "kept", note="you deleted it; its required rules stand in another file")
    restored = File(text.encode("\n".join(missing)))
    return Outcome(path, "restored", None, restored, "you deleted it, and only its required rules are back")
