"""Merge one file that the project and the template both have."""

from dataclasses import replace

from syncer.disk import File
from syncer.formats.blocks import required_blocks
from syncer.formats.registry import format_of
from syncer.merge.result import Merged, one_sided
from syncer.merge.text import merge_text, merge_unrelated
from syncer.sync.outcome import Action, Outcome
from syncer.sync.required import restore_blocks
from syncer.text import decode, text_of, utf8_share, why_not_text


def same_content(one: File, other: File, path: str) -> bool:
    """Whether they differ at most in how they were saved and formatted."""
    if one.link != other.link or one.data == other.data:
        return one.link == other.link
    from syncer.formats.documents import same_wording

    first, second = text_of(one, path), text_of(other, path)
    return first is not None and second is not None and same_wording(format_of(path), first, second, path)


def merge_file(path: str, base: File | None, ours: File, theirs: File, returned: str | None = None) -> Outcome | None:
    """None if there is nothing to do or to say. `returned` is the project's text once its proposals have given way."""
    executable = ours.executable if base and base.executable == theirs.executable else theirs.executable
    executable |= ours.executable and not base
    old, mine, new = ((file.data, file.link) if file else None for file in (base, ours, theirs))
    if mine in (old, new) and returned is None:
        outcome = Outcome(path, "updated", ours, theirs)
    elif old == new and returned is None and (b"wf:required" not in theirs.data or _obstacle(base, ours, theirs)):
        outcome = Outcome(path, "updated", ours, ours)
    elif cause := _obstacle(base, ours, theirs):
        note = f"changed on both sides and cannot be merged as text, being {cause}"
        return Outcome(path, "kept", ours, ours, note, waits=True)
    else:
        outcome = _merged(path, base, ours, theirs, returned)
    assert outcome.after
    after = replace(outcome.after, executable=executable and not outcome.after.link, permissions=ours.permissions)
    if after == ours:
        return None
    return replace(outcome, after=after, action="updated" if after.data == ours.data else outcome.action)


def _obstacle(base: File | None, ours: File, theirs: File) -> str | None:
    for file in filter(None, (base, ours, theirs)):
        if cause := "a symbolic link" if file.link else why_not_text(file.data):
            return cause
    return "no longer UTF-8 (save it as UTF-8)" if base and _is_recoded(base, ours) else None


def _is_recoded(base: File, ours: File) -> bool:
    """A line in another encoding merges. A whole file saved in one would end up in two."""
    own = [line.strip() for line in base.data.split(b"\n") if not line.isascii()]
    return bool(own) and utf8_share(ours.data) < 1 and not any(line in ours.data for line in own)


def _merged(path: str, base: File | None, ours: File, theirs: File, returned: str | None) -> Outcome:
    mine, new = decode(ours.data, path), decode(theirs.data, path)
    old = decode(base.data, path) if base else None
    text = mine.body if returned is None else returned
    names = {block.name for block in required_blocks(new.body)}
    restored = restore_blocks(path, old.body, text, names) if old else text
    if old and new.body == old.body and restored == mine.body:
        return Outcome(path, "updated", ours, ours)
    result, action = _merged_text(path, old.body if old else None, restored, new.body, is_proposal=returned is not None)
    notes = []
    if restored != text:
        notes.append("a required block is back")
        action = action if action in ("conflict", "blended") else "restored"
    if text != mine.body:
        notes.append("your proposal came back, as the template has it")
        action = action if action == "conflict" else "blended"
    style = replace(mine, final_newline=new.final_newline) if old and old.final_newline == mine.final_newline else mine
    conflict = (result, style) if action == "conflict" else None
    return Outcome(path, action, ours, File(style.encode(result.text)), "; ".join(notes), conflict=conflict)


def _merged_text(path: str, base: str | None, ours: str, theirs: str, *, is_proposal: bool) -> tuple[Merged, Action]:
    """A file that the project proposed is no stranger to the template's, though it has no base."""
    if trivial := one_sided(base or "", ours, theirs):
        return trivial, "updated"
    is_unrelated = base is None and not is_proposal
    merged = merge_unrelated(path, ours, theirs) if is_unrelated else merge_text(path, base or "", ours, theirs)
    return merged, merged.outcome
