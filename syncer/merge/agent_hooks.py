"""The hooks of one event in an agent's settings. They stand in groups, of which several may have one matcher."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from syncer.formats.data_tree import Node
from syncer.merge.identity import Entries, item_name

_Hook = tuple[str | None, str]  # its matcher and what it runs


def _hooks(group: Node) -> Iterator[tuple[_Hook, Node]]:
    matcher = item_name(group, "hooks")
    for entry in group.entries:
        for hook in entry.entries if entry.key == "hooks" else [entry] if entry.tag.startswith("[[") else []:
            yield (matcher, item_name(hook, "hooks") or hook.meaning), hook


def shared_groups(ours: Entries, theirs: Entries) -> dict[int, int]:
    """For the template's new groups, a new one of the project's that has one of the same hooks."""
    holders = {name: at for at, group in ours.items() for name, _ in _hooks(group)}
    partners = {holders[name]: at for at, group in theirs.items() for name, _ in _hooks(group) if name in holders}
    return {at: own for own, at in partners.items()}


def each_hook_once(merged: Sequence[Node], base: Node, ours: Node, theirs: Node) -> list[Node] | None:
    """The groups without the hooks that the merge has doubled.

    None if two copies have different settings, or if a removed hook is back in another group.
    """
    old, mine, new = (_counts(version.entries) for version in (base, ours, theirs))
    if (old.keys() - (mine & new).keys()) & _counts(merged).keys():
        return None
    allowed = mine | new
    first: dict[_Hook, Node] = {}
    groups = []
    for group in merged:
        surplus = []
        for name, hook in _hooks(group):
            allowed[name] -= 1
            if first.setdefault(name, hook) is not hook and allowed[name] < 0:
                if first[name].meaning != hook.meaning:
                    return None
                surplus.append(hook)
        if not surplus:
            groups.append(group)
        elif len(surplus) < len(list(_hooks(group))):
            groups.append(replace(group, children=tuple(_without(entry, surplus) for entry in group.children)))
    return groups


def _counts(groups: Iterable[Node]) -> Counter[_Hook]:
    return Counter(name for group in groups for name, _ in _hooks(group))


def _without(entry: Node, hooks: list[Node]) -> Node:
    return replace(entry, children=tuple(child for child in entry.children if all(child is not one for one in hooks)))
