"""The template's new text, brought into a copy that the user may have edited."""

from dataclasses import dataclass

from syncer.diff import unified
from syncer.formats.documents import same_wording
from syncer.formats.registry import format_of
from syncer.install.step import Action
from syncer.merge.text import merge_text


@dataclass(frozen=True)
class TextUpdate:
    action: Action
    text: str
    note: str = ""
    diff: str = ""


def is_unedited(name: str, installed: str | None, now: str) -> bool:
    """What a formatter does is no edit."""
    return installed is not None and same_wording(format_of(name), installed, now, name)


def update(name: str, base: str | None, ours: str, theirs: str) -> TextUpdate:
    """`base` is the text last installed, if it is known. A conflict leaves ours: no agent should read markers."""
    if is_unedited(name, theirs, ours):
        return TextUpdate("unchanged", ours)
    if is_unedited(name, base, ours):
        return TextUpdate("updated", theirs)
    if base == theirs:
        return TextUpdate("unchanged", ours, "has your edit")
    merged = None if base is None else merge_text(name, base, ours, theirs)
    if merged is None or merged.outcome == "conflict":
        note = "not updated: your edit and the template's text disagree, as below"
        return TextUpdate("conflict", ours, note, unified(name, ours, theirs))
    diff = unified(name, ours, merged.text) if merged.outcome == "blended" else ""
    return TextUpdate(merged.outcome, merged.text, "your edit is kept", diff)
