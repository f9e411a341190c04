"""Mappings and sets, whose entries are told apart by key or value and not by position."""

from collections.abc import Iterator

from syncer import likeness
from syncer.formats.data_items import ListKind
from syncer.formats.data_tree import Node
from syncer.merge.agent_hooks import shared_groups
from syncer.merge.identity import Entries, Matching, exact_mark, item_name, paired, without_comments
from syncer.merge.order import by_place
from syncer.merge.records import in_changed_tables


def match_keyed(matching: Matching, kind: ListKind) -> None:
    """Match the sides' additions, and dispute each that stands for an entry which the other side changed."""

    def additions() -> tuple[Entries, Entries]:
        return matching.added(matching.mine), matching.added(matching.new)

    matching.join(paired(*additions(), exact_mark))
    if kind == "hooks":
        matching.join(shared_groups(*additions()))
    matching.join(paired(*additions(), lambda node: None if _is_group(node) else item_name(node, kind)))
    for side, other in ((matching.mine, matching.new), (matching.new, matching.mine)):
        matching.disputed.update(_contested(matching.old, side, other, kind))
        matching.disputed.update(in_changed_tables(matching.old, side, other))


def _is_group(node: Node) -> bool:
    return any(entry.key == "hooks" or entry.tag.startswith("[[") for entry in node.entries)


def _contested(old: Entries, side: Entries, other: Entries, kind: ListKind) -> Iterator[int]:
    """The side's renamings, rewordings and copies of entries that the other side has changed or removed."""
    old, side = without_comments(old), without_comments(side)
    come = {at: node for at, node in side.items() if at not in old}
    touched = {at: node for at, node in old.items() if at not in other or other[at].meaning != node.meaning}
    if not come or not touched:
        return
    removed = {exact_mark(node) for node in touched.values()} - {exact_mark(node) for node in other.values()}
    yield from (at for at, node in come.items() if at not in other and exact_mark(node) in removed)
    successors = _Successors(old, side, come, kind)
    for at in touched.keys() - side.keys():
        if (successor := successors.of(at)) is not None and successor not in other:
            yield successor


class _Successors:
    """Finds the new entry that seems to stand for one that a side no longer has."""

    def __init__(self, old: Entries, side: Entries, come: Entries, kind: ListKind) -> None:
        self.old, self.come, self.kind = old, come, kind
        self.index = likeness.Index((node.text, at) for at, node in come.items())
        self.by_value = {node.meaning: at for at, node in come.items()}
        self.went, self.came = by_place(old, side.__contains__), by_place(side, old.__contains__)
        self.slots = {at: slot for runs in (self.went, self.came) for slot, run in runs.items() for at in run}

    def of(self, at: int) -> int | None:
        gone, slot = self.old[at], self.slots[at]
        renamed = self.by_value.get(gone.meaning)
        # Many keys are `true` or `1`, so such a value shows a renaming only in place.
        if renamed is not None and (self.slots[renamed] == slot or not (gone.value or "").startswith("!")):
            return renamed
        for score, candidate in self.index.nearest(gone.text):
            if self.slots[candidate] == slot and score >= likeness.EDITED:
                return candidate
            has_same_stance = likeness.stance(gone.text) == likeness.stance(self.come[candidate].text)
            if score >= likeness.EDITED_AND_MOVED and has_same_stance:
                return candidate
        if len(self.went[slot]) == 1 == len(self.came[slot]):
            (only,) = self.came[slot]
            is_named = gone.key is not None or self.kind == "requirements"
            if not is_named or likeness.similarity(gone.text, self.come[only].text) >= likeness.REPLACED_IN_PLACE:
                return only
        return None
