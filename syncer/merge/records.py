"""Entries of a mapping that merge one by one, and together say what neither side did."""

import re
from collections.abc import Iterator
from itertools import combinations

from syncer.formats.data_records import decision_of, differ_in_subject, outer_tables
from syncer.formats.data_tree import Node
from syncer.merge.identity import Entries

_MOST_PATTERNS = 300  # each is compared with each


def mixes_subjects(ours: Node, theirs: Node, merged: Node) -> bool:
    """Whether what one side said of a record's subject would be said of the other side's."""
    return differ_in_subject(ours, theirs) and merged.meaning not in (ours.meaning, theirs.meaning)


def in_changed_tables(old: Entries, side: Entries, other: Entries) -> Iterator[int]:
    """The side's new or edited TOML tables, inside one that the other side has removed or given another subject."""
    tables = {node.key: at for at, node in old.items() if (node.key or "").startswith("[")}
    still_there = {key for node in other.values() for key in outer_tables(node)}
    for at, node in side.items() if tables else ():
        if any(at in version and version[at].meaning == node.meaning for version in (old, other)):
            continue
        for key in filter(tables.__contains__, outer_tables(node)):
            was, changed = old[tables[key]], other.get(tables[key])
            if not changed and at not in old and key not in still_there:
                yield at
            elif changed and all(differ_in_subject(changed, one) for one in (was, side.get(tables[key], was))):
                yield from (at, tables[key])


def has_a_meant_order(base: Node, ours: Node, theirs: Node, merged: Node) -> bool:
    """Where two patterns may match one thing and decide it differently, a side must have chosen their order."""
    if len(merged.entries) > _MOST_PATTERNS:
        return False
    old, *sides = ({entry.key: at for at, entry in enumerate(node.entries)} for node in (base, ours, theirs))
    for first, second in combinations(merged.entries, 2):
        one, other = first.key or "", second.key or ""
        if (decision_of(first) and decision_of(first) == decision_of(second)) or not _may_overlap(one, other):
            continue
        agree = {side[one] < side[other] for side in sides if one in side and other in side}
        if len(agree) > 1 and one in old and other in old:
            agree.remove(old[one] < old[other])
        if agree != {True}:
            return False
    return True


def _may_overlap(one: str, other: str) -> bool:
    """By what stands before the first wildcard and after the last. `git *` matches a bare `git` too."""
    parts = [re.split(r" ?\*|\?", pattern) for pattern in (one, other)]
    starts, ends = (sorted((part[edge] for part in parts), key=len) for edge in (0, -1))
    return max(map(len, parts)) > 1 and starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
