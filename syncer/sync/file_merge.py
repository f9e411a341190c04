"""Merge one file that the project and the template both have."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from syncer.disk import File
from syncer.formats.blocks import required_blocks
from syncer.merge.result import Merged
from syncer.merge.text import merge_text, merge_unrelated
from syncer.sync.outcome import Action, Outcome
from syncer.sync.required import restore_blocks
from syncer.text import Text, decode, why_not_text

_SAVE_AS_UTF8 = "to merge it: `wf-sync undo`, save it as UTF-8, and pull again"


@dataclass(frozen=True)
class Instead:
    """A text to merge in place of the project's own, and what to replace in the result afterwards."""

    text: str
    afterwards: list[tuple[str, str]]


def same_content(one: File, other: File, path: str) -> bool:
    """Whether they differ at most in how they were saved."""
    if one.link != other.link or one.data == other.data:
        return one.link == other.link
    texts = not (one.link or why_not_text(one.data) or why_not_text(other.data))
    return texts and decode(one.data, path).body == decode(other.data, path).body


def merge_file(
    path: str, base: File | None, ours: File, theirs: File, instead: Instead | None = None
) -> Outcome | None:
    """None if there is nothing to do or to say."""
    executable = ours.executable if base and base.executable == theirs.executable else theirs.executable
    executable |= ours.executable and not base

    def outcome(action: Action, data: bytes, link: bool = False, note: str = "") -> Outcome | None:
        after = File(data, executable and not link, link, ours.permissions)
        return None if after == ours else Outcome(path, "updated" if data == ours.data else action, ours, after, note)

    def content(file: File | None) -> tuple[bytes, bool] | None:
        return (file.data, file.link) if file else None

    if content(ours) in (content(base), content(theirs)) and instead is None:
        return outcome("updated", theirs.data, theirs.link)
    unchanged = content(base) == content(theirs)
    if cause := _why_no_merge(base, ours, theirs) or _why_recoded(base, ours):
        if unchanged:
            return outcome("updated", ours.data, ours.link)
        return Outcome(
            path, "kept", ours, ours, f"changed on both sides and {cause}, so the template's change is not applied"
        )
    if unchanged and instead is None and b"wf:required" not in theirs.data:
        return outcome("updated", ours.data)
    mine, new = decode(ours.data, path), decode(theirs.data, path)
    old = decode(base.data, path) if base else None
    text = instead.text if instead else mine.body
    names = {block.name for block in required_blocks(new.body)}
    restored = restore_blocks(old.body, text, names) if old else text
    style = replace(mine, final_newline=new.final_newline) if old and old.final_newline == mine.final_newline else mine
    note = _note(restored != text, text != mine.body, names)
    if old and new.body == old.body and restored == mine.body:
        return outcome("updated", ours.data)
    result, is_trivial = _merged(path, old, restored, new.body)
    for theirs_alone, with_ours in instead.afterwards if instead else ():
        result = _replaced_once(result, theirs_alone, with_ours)
    action: Action = "updated" if is_trivial else result.outcome
    if action != "conflict" and note:
        action = "blended" if text != mine.body or action == "blended" else "restored"
    found = outcome(action, style.encode(result.text), note=note)
    return found and replace(found, conflict=(result, style) if action == "conflict" else None)


def _why_no_merge(*files: File | None) -> str | None:
    for file in filter(None, files):
        if cause := "a symbolic link" if file.link else why_not_text(file.data):
            advice = f"UTF-16 ({_SAVE_AS_UTF8})"
            return f"cannot be merged as text, being {advice if 'UTF-16' in cause else cause}"
    return None


def _why_recoded(base: File | None, ours: File) -> str | None:
    """A line in another encoding merges. A whole file saved in one would end up in two."""
    own = [line.strip() for line in base.data.split(b"\n") if not line.isascii()] if base else []
    if own and not any(line in ours.data for line in own) and ours.data.decode("utf-8", "ignore").encode() != ours.data:
        return f"cannot be merged as text, being no longer UTF-8 ({_SAVE_AS_UTF8})"
    return None


def _note(restored: bool, came_back: bool, names: Collection[str]) -> str:
    notes = {
        "a required block is back": restored and names,
        "your proposal came back, as the template has it": came_back,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _merged(path: str, base: Text | None, ours: str, theirs: str) -> tuple[Merged, bool]:
    """The result, and whether it is simply one of the sides."""
    if ours == theirs or (base and base.body in (ours, theirs)):
        return Merged("merged", (ours if base and base.body == theirs else theirs,)), True
    return (merge_text(path, base.body, ours, theirs) if base else merge_unrelated(path, ours, theirs)), False


def _replaced_once(merged: Merged, old: str, new: str) -> Merged:
    parts = list(merged.parts)
    for index, part in enumerate(parts):
        if old in (part if isinstance(part, str) else part.ours):
            parts[index] = (
                part.replace(old, new, 1)
                if isinstance(part, str)
                else replace(part, ours=part.ours.replace(old, new, 1))
            )
            break
    return replace(merged, parts=tuple(parts))
