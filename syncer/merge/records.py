"""Entries of a mapping that merge one by one, and together say what neither side did."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from syncer.formats.data_records import differ_in_subject, fields_of, is_policy, outer_tables, rival_patterns
from syncer.formats.data_tree import Node
from syncer.merge.identity import Entries


def mixes_subjects(ours: Node, theirs: Node, merged: Node) -> bool:
    """Whether what one side said of a record's subject would be said of the other side's."""
    if not differ_in_subject(ours, theirs):
        return False
    mine, new, got = map(fields_of, (ours, theirs, merged))
    # Each side may add to one list of a policy, as to any list of permissions.
    is_one_list = is_policy(merged) and sum(mine.get(key) != new.get(key) for key in mine | new) == 1
    return got not in (mine, new) and not is_one_list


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
    """Where two patterns may match one thing and decide it differently, a side must have chosen their order.

    The later one wins. So a side that decided the earlier anew must be such a side, unless the later is an exception.
    """
    old, *sides = ({entry.key: at for at, entry in enumerate(node.entries)} for node in (base, ours, theirs))
    was = {entry.key: entry.value for entry in base.entries}
    decided = [{entry.key for entry in node.entries if entry.value != was.get(entry.key)} for node in (ours, theirs)]
    for one, other in rival_patterns(merged):
        agree = {side[one] < side[other] for side in sides if one in side and other in side}
        if len(agree) > 1 and one in old and other in old:
            agree.remove(old[one] < old[other])
        if not fnmatchcase(other, one):
            agree |= {side[one] < side.get(other, 0) for side, new in zip(sides, decided, strict=True) if one in new}
        if agree != {True}:
            return False
    return True
