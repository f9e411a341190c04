"""Values that one side took to another mapping or list, while the other removed them or took them elsewhere."""

from collections import defaultdict

from syncer.formats.data_items import PERMISSION_KEYS, Place, place_of
from syncer.formats.data_tree import Node

_Places = defaultdict[tuple[str | None, str], set[Place]]  # for each key with its value, or item, where it stands


def contested_places(base: Node, ours: Node, theirs: Node) -> set[Place]:
    """The new places of such values, and every place on the way to them."""
    old, mine, new = (_places(tree, (), defaultdict(set)) for tree in (base, ours, theirs))
    found: set[Place] = set()
    for value in mine.keys() | new.keys():
        ours_alone, theirs_alone = mine[value] - old[value] - new[value], new[value] - old[value] - mine[value]
        # A value that the base has several times is a common setting, and no sign of a move.
        has_left = len(old[value]) == 1 and not old[value] & (mine[value] | new[value])
        if (has_left and not mine[value] & new[value]) or (_permits(ours_alone) and _permits(theirs_alone)):
            found |= ours_alone | theirs_alone
    return {place[:depth] for place in found for depth in range(len(place) + 1)}


def _permits(places: set[Place]) -> bool:
    """One permission under `allow` on one side and under `deny` on the other is a disagreement too."""
    return any(place[-2] in PERMISSION_KEYS for place in places if len(place) > 1)


def _places(node: Node, place: Place, found: _Places) -> _Places:
    if node.kind == "value":
        found[node.key, node.meaning].add(place)
    for entry in node.entries:
        _places(entry, place_of(entry, place), found)
    return found
