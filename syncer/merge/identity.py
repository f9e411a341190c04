"""Which entries of the versions of a mapping or list are the same entry."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from syncer import likeness
from syncer.diff import hunks, unchanged
from syncer.formats.data_items import ListKind, name_of, package_of
from syncer.formats.data_tree import Node

Entries = dict[int, Node]
Mark = Callable[[Node], str | None]

_LABELS = ("name", "label")  # names that say nothing of what an item does


@dataclass
class Matching:
    """The children of the base, the project and the template, in order. One entry has one number in all three."""

    old: Entries
    mine: Entries
    new: Entries
    disputed: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, base: Node, ours: Node, theirs: Node, kind: ListKind) -> "Matching":
        """What a side added is not yet matched with what the other added."""
        old = dict(enumerate(base.children))
        sides, unused = [], len(old)
        for side in (ours, theirs):
            origins = _origins(old, dict(enumerate(side.children)), kind)
            sides.append({origins.get(at, unused + at): node for at, node in enumerate(side.children)})
            unused += len(side.children)
        return cls(old, sides[0], sides[1])

    def added(self, side: Entries) -> Entries:
        """What only this side has."""
        other = self.new if side is self.mine else self.mine
        return {at: node for at, node in side.items() if at not in self.old and at not in other}

    def join(self, pairs: dict[int, int]) -> None:
        """Take each of the template's additions for the project's that it is paired with."""
        self.new = {pairs.get(at, at): node for at, node in self.new.items()}

    def shared_order(self, side: Entries) -> list[int]:
        """The entries of the base that both sides kept, as this side has them."""
        return [at for at in without_comments(side) if at in self.old and at in self.mine and at in self.new]


def without_comments(entries: Entries) -> Entries:
    return {at: node for at, node in entries.items() if node.kind != "comment"}


def exact_mark(node: Node) -> str:
    return node.meaning if node.key is None else f"key {node.key}"


def item_name(node: Node, kind: ListKind) -> str | None:
    """What stays the same when an item is edited."""
    if node.key is not None or node.kind == "comment":
        return None
    if node.kind != "map":
        return package_of(node.value or "") if kind == "requirements" else None
    if kind != "hooks":
        return f"{name}{node.tag}" if (name := name_of(node)) else None
    given = {entry.key: entry for entry in node.entries}
    if "hooks" in given:
        return f"matcher {given['matcher'].value if 'matcher' in given else ''}"
    return " ".join(given[key].meaning for key in ("matcher", "command", "args", "if") if key in given) or None


def paired(one: Entries, other: Entries, mark: Mark) -> dict[int, int]:
    """For entries of `other`, the first free one in `one` that has the same mark."""
    free: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for at, node in one.items():
        if (own := mark(node)) is not None:
            free[own].append(at)
    return {at: places.popleft() for at, node in other.items() if (places := free.get(mark(node)))}


def _origins(base: Entries, side: Entries, kind: ListKind) -> dict[int, int]:
    """For places in `side`, the place in `base` of the entry that it was."""
    changed = hunks(*([exact_mark(node) for node in nodes.values()] for nodes in (base, side)))
    found = {new_at: at for at, new_at in unchanged(changed, len(base))}
    taken = set(found.values())

    def free(old: Sequence[int], new: Sequence[int]) -> tuple[Entries, Entries]:
        return {at: base[at] for at in old if at not in taken}, {at: side[at] for at in new if at not in found}

    def record(pairs: dict[int, int]) -> None:
        found.update(pairs)
        taken.update(pairs.values())

    everywhere = list(base), list(side)
    record(paired(*free(*everywhere), exact_mark))
    names = [Counter(item_name(node, kind) for node in nodes.values()) for nodes in (base, side)]
    unique = {name for name, count in names[0].items() if count == 1 == names[1][name]}
    record(paired(*free(*everywhere), lambda node: name if (name := item_name(node, kind)) in unique else None))
    for hunk in changed:
        record(_edited(*free(range(*hunk[:2]), range(*hunk[2:])), kind))
    return found


def _edited(gone: Entries, come: Entries, kind: ListKind) -> dict[int, int]:
    """Among what went and came at one place, the comments and mappings that were only edited."""
    index = likeness.Index((node.text, at) for at, node in gone.items() if node.key is None and node.kind != "value")
    hits = [
        (score, at, origin)
        for at, node in come.items()
        if node.key is None and node.kind != "value"
        for score, origin in index.nearest(node.text)
        if score >= likeness.EDITED and _is_edit(gone[origin], node, kind)
    ]
    pairs: dict[int, int] = {}
    for _, at, origin in sorted(hits, key=lambda hit: -hit[0]):
        pairs.setdefault(origin, at)
    return {at: origin for origin, at in reversed(pairs.items())}


def _is_edit(old: Node, new: Node, kind: ListKind) -> bool:
    """Likeness is not enough to carry one side's edits over: at least half of the item must still be there."""
    if (old.kind, old.tag) != (new.kind, new.tag):
        return False
    names = {item_name(node, kind) for node in (old, new)}
    if len(names) > 1 and not all(name is None or name.startswith(_LABELS) for name in names):
        return False
    before, after = _settings(old), _settings(new)
    return 2 * len("".join(before & after)) >= len("".join(before))


def _settings(node: Node) -> set[str]:
    """Every value in it, with its key."""
    if node.kind == "value":
        return set() if node.key in _LABELS else {f"{node.key or ''}{node.value}"}
    return {setting for entry in node.entries for setting in _settings(entry)}
