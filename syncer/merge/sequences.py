"""Lists whose order matters, such as steps and commands: what the two sides did must leave one order."""

from typing import NamedTuple

from syncer.formats.data_items import ListKind
from syncer.formats.data_tree import Node
from syncer.merge.identity import Entries, Matching, exact_mark, item_name, paired, without_comments
from syncer.merge.order import by_place, successors


class _Gap(NamedTuple):
    """What each version has between two items that both sides kept."""

    old: Entries
    mine: Entries
    new: Entries


def match_sequence(matching: Matching, kind: ListKind) -> bool:
    """Match the sides' additions and note the disputes. False if the whole list is one."""
    if kind == "command" and _both_changed_the_arguments(matching):
        return False
    if not _have_one_order(matching):
        return False
    kept = set(matching.shared_order(matching.old))
    versions = matching.old, matching.mine, matching.new
    runs = [by_place(side, kept.__contains__) for side in versions]
    pairs: dict[int, int] = {}
    for after in runs[1].keys() | runs[2].keys():
        gap = _Gap(*({at: side[at] for at in run[after]} for side, run in zip(versions, runs, strict=True)))
        ours, theirs = ({at: side[at] for at in side if at not in matching.old} for side in (gap.mine, gap.new))
        if _is_settled(gap):
            pairs |= _same_additions(ours, theirs)
        else:
            common = _common_ends(gap.mine, gap.new)
            pairs |= {at: own for at, own in common.items() if at in theirs and own in ours}
            matching.disputed |= gap.mine.keys() ^ {pairs.get(at, at) for at in gap.new}
    matching.join(pairs)
    _dispute_repeats(matching, kind)
    return True


def _meanings(entries: Entries) -> list[str]:
    return [node.meaning for node in without_comments(entries).values()]


def _both_changed_the_arguments(matching: Matching) -> bool:
    """Two edits in place may both hold. An argument more or less can change what the others mean."""
    old, mine, new = map(_meanings, (matching.old, matching.mine, matching.new))
    return mine != new and old not in (mine, new) and len(old) not in (len(mine), len(new))


def _have_one_order(matching: Matching) -> bool:
    """Where one side has moved items, the other must not have removed one, nor added one between two that parted."""
    mine, new = matching.shared_order(matching.mine), matching.shared_order(matching.new)
    if mine != new and sorted(mine) not in (mine, new):
        return False
    for mover, other in ((matching.mine, matching.new), (matching.new, matching.mine)):
        order = [at for at in without_comments(mover) if at in matching.old]
        if order == sorted(order):
            continue
        if any(at not in other for at in order):
            return False
        moved, stayed = (successors(matching.shared_order(side)) for side in (mover, other))
        if any(moved[after] != stayed[after] for after in by_place(without_comments(other), set(mine).__contains__)):
            return False
    return True


def _is_settled(gap: _Gap) -> bool:
    old, mine, new = map(_meanings, gap)
    if mine == new or old in (mine, new):
        return True
    if not old:
        return _is_within(mine, new) or _is_within(new, mine)
    # Lines of a script that touch are a conflict, as in git. A step is a whole in itself.
    has_plain_items = any(node.kind == "value" for side in gap for node in side.values())
    return not has_plain_items and _steps_fit(_Gap(*map(without_comments, gap)))


def _steps_fit(gap: _Gap) -> bool:
    """Where steps were removed, one side may add others, unless in their stead or in their midst."""
    left = gap.mine | gap.new
    if any(at in left and left[at].meaning != node.meaning for at, node in gap.old.items()):
        return False
    ours, theirs = ([node.meaning for at, node in side.items() if at not in gap.old] for side in (gap.mine, gap.new))
    if ours == theirs:
        return True
    if (ours and theirs) or gap.old.keys() - left.keys():
        return False
    order = list(gap.mine if ours else gap.new)
    return order[0] not in gap.old or order[-1] not in gap.old


def _is_within(short: list[str], long: list[str]) -> bool:
    rest = iter(long)
    return all(meaning in rest for meaning in short)


def _same_additions(ours: Entries, theirs: Entries) -> dict[int, int]:
    """The items of the shorter run are all in the longer, in the same order."""
    short, long = sorted((without_comments(ours), without_comments(theirs)), key=len)
    rest = iter(long)
    pairs: dict[int, int] = {}
    for at, item in short.items():
        if (other := next((one for one in rest if long[one].meaning == item.meaning), None)) is not None:
            pairs |= {at: other} if at in theirs else {other: at}
    return pairs | paired(ours, theirs, lambda node: node.meaning if node.kind == "comment" else None)


def _common_ends(ours: Entries, theirs: Entries) -> dict[int, int]:
    """For the template's entries that both runs start or end with, the project's."""
    mine, new, pairs = list(ours), list(theirs), {}
    for _ in range(2):
        while mine and new and ours[mine[-1]].meaning == theirs[new[-1]].meaning:
            pairs[new.pop()] = mine.pop()
        mine.reverse()
        new.reverse()
    return pairs


def _dispute_repeats(matching: Matching, kind: ListKind) -> None:
    """One item that the sides added at different places may be meant to run once, or twice."""

    def name(node: Node) -> str | None:
        own = item_name(node, kind)
        return None if own is None or own.startswith("uses ") else own

    ours, theirs = (without_comments(matching.added(side)) for side in (matching.mine, matching.new))
    for mark in (exact_mark, name):
        pairs = paired(ours, theirs, mark)
        matching.disputed.update(pairs, pairs.values())
