"""Merge JSON, YAML and TOML: by lines where that gives sound data, else by key."""

import re
from collections import Counter
from collections.abc import Iterator

from syncer.formats.data import read_data
from syncer.formats.data_items import name_of
from syncer.formats.data_tree import Node
from syncer.formats.registry import Format
from syncer.merge.blend import blend
from syncer.merge.regions import narrowed
from syncer.merge.result import Merged, assemble, one_sided
from syncer.merge.tree import TreeMerge
from syncer.merge.versions import Versions
from syncer.text import lines

_FIRST_INDENT = re.compile(r'^([ \t]+)["\[{]', re.MULTILINE)


def merge_data(name: str, form: Format, base: str, ours: str, theirs: str) -> Merged:
    if merged := one_sided(base, ours, theirs):
        return merged
    versions = Versions.of(name, base, ours, theirs)
    by_lines = versions.merged(Versions.conflict)
    tree = read_data(by_lines.text, form, name) if by_lines.outcome == "merged" else None
    if tree and not _doubled(tree):
        return by_lines
    mine, new = read_data(ours, form, name), read_data(theirs, form, name)
    if not mine or not new:
        merged = versions.merged(blend)
        return by_lines if (mine or new) and not read_data(merged.text, form, name) else merged
    if tree and not _doubled(tree) - (_doubled(mine) | _doubled(new)):
        return by_lines
    if by_key := merge_by_key(name, form, base, ours, theirs):
        return by_key
    merged = versions.merged(blend)
    if merged.outcome == "conflict" or (merged.outcome == "blended" and read_data(merged.text, form, name)):
        return merged
    return assemble(narrowed(lines(ours), lines(theirs)), blended=True)


def merge_by_key(name: str, form: Format, base: str, ours: str, theirs: str) -> Merged | None:
    """None if a version cannot be read, or if the text of the result would not hold the merged data."""
    if form == "json":
        base, theirs = _indented_like(ours, base), _indented_like(ours, theirs)
    trees = []
    for text in (base, ours, theirs):
        tree = read_data(text, form, name) if text.strip() else Node("map", close=f"\n{text}")
        if not tree or tree.text != f"\n{text}":
            return None
        trees.append(tree)
    for_project, for_template = (TreeMerge(name, side).entry(*trees) for side in (False, True))
    results = {tree.text: tree for tree in (for_project, for_template)}
    if not all(_holds(text, tree, form, name) for text, tree in results.items()):
        return None
    mine, new = (lines(tree.text.removeprefix("\n")) for tree in (for_project, for_template))
    return assemble(narrowed(mine, new), blended=True)


def _indented_like(model: str, text: str) -> str:
    wanted, found = _FIRST_INDENT.search(model), _FIRST_INDENT.search(text)
    if not wanted or not found or wanted[1] == found[1]:
        return text
    return re.sub(f"(?m)^(?:{found[1]})+", lambda steps: steps[0].replace(found[1], wanted[1]), text)


def _holds(text: str, meant: Node, form: Format, name: str) -> bool:
    """Whether the text, read afresh, gives the data that the merge meant."""
    from deepdiff import DeepDiff

    read = read_data(text.removeprefix("\n"), form, name)
    if not read or not text.endswith("\n"):
        return False
    wanted, found = _plain(meant), _plain(read)
    # A value that was merged line by line is known only from the text.
    return wanted == found or not DeepDiff(wanted, found, exclude_types=[type(None)], zip_ordered_iterables=True)


def _plain(node: Node) -> object:
    return [(entry.key or "", _plain(entry)) for entry in node.entries] if node.is_container else node.value


def _doubled(tree: Node) -> Counter[tuple[str, ...]]:
    """The list items that stand more than once in their list."""
    return Counter({item: count for item, count in Counter(_items(tree, ())).items() if count > 1})


def _items(node: Node, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for entry in node.entries:
        place = (*path, name_of(entry) or entry.meaning if entry.key is None else entry.key)
        if entry.key is None:
            yield place
        yield from _items(entry, place)
