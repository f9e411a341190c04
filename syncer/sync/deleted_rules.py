"""A deleted file stays deleted, but its required blocks must not go with it."""

from syncer.disk import File
from syncer.formats.blocks import required_blocks
from syncer.sync.incoming import Incoming
from syncer.sync.outcome import Outcome
from syncer.text import decode_text, lines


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
