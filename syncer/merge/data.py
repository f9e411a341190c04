"""Merge JSON, YAML, TOML and requirements files by key and item. A clean line merge stands if it has that data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from syncer.formats.data import read_data
from syncer.formats.data_style import own_style, restyled
from syncer.formats.data_tree import Node
from syncer.formats.registry import Format
from syncer.merge.lines import join_lines, merge_lines, side_by_side
from syncer.merge.regions import narrowed
from syncer.merge.result import Conflict, Merged, Part, assemble, one_sided
from syncer.merge.tree import DISPUTE_EDGE, merge_trees
from syncer.text import lines

_Read = Callable[[str], Node | None]

_TOP_KEY = re.compile(r"^[\w-]+(?=:)", re.MULTILINE)


def merge_data(name: str, form: Format, base: str, ours: str, theirs: str, *, lenient: bool = False) -> Merged:
    """With an empty base, every entry of both sides is kept. `lenient` is as in `read_data`."""
    if merged := one_sided(base, ours, theirs):
        return merged

    @cache
    def read(text: str) -> Node | None:
        tree = read_data(text, form, name, lenient=lenient) if text.strip() else Node("map", close=f"\n{text}")
        return tree if tree and tree.text == f"\n{text}" else None

    old, mine, new = map(read, (base, ours, theirs))
    if not old or not mine or not new or (form == "yaml" and not _same_documents(old, mine, new)):
        return _as_lines(form, read, base, ours, theirs)
    style = own_style(mine, old)
    given = restyled(new, style)
    sides = [side for side in merge_trees(form, restyled(old, style), mine, given) if side]
    texts = [side.text.replace(DISPUTE_EDGE, "").removeprefix("\n") for side in sides]
    by_lines = merge_lines(base, ours, theirs)
    line_tree = read(by_lines.text) if by_lines.outcome == "merged" else None
    lines_agree = line_tree is not None and all(_holds(line_tree, side) for side in sides)
    is_sound = _read_back(read, texts, sides)
    is_settled = is_sound and texts[0] == texts[1]
    if lines_agree and not (is_settled and given.text != new.text):
        return by_lines
    if is_settled:
        return assemble(texts[:1], blended=not lines_agree)
    return assemble(_conflicts(*sides), blended=True) if is_sound else side_by_side(ours, theirs)


def _read_back(read: _Read, texts: list[str], trees: list[Node]) -> bool:
    """Whether each text is whole lines, and parses as its tree."""
    return all(_holds(read(text), tree) and text[-1:] in "\n" for text, tree in zip(texts, trees, strict=True))


def _same_documents(*trees: Node) -> bool:
    """The documents of a YAML file are known by their position, which a new or removed one would shift."""
    return len({len(tree.entries) for tree in trees} - {0}) <= 1


def _as_lines(form: Format, read: _Read, base: str, ours: str, theirs: str) -> Merged:
    """For what cannot be taken apart, such as YAML with another tool's placeholders."""
    merged = merge_lines(base, ours, theirs) if base.strip() else join_lines(ours, theirs)
    if merged.outcome == "conflict" or read(merged.text):
        return merged
    got, mine, new = (Counter(_TOP_KEY.findall(text)) for text in (merged.text, ours, theirs))
    if (read(ours) and read(theirs)) or (form == "yaml" and got - (mine | new)):
        return side_by_side(ours, theirs)
    return merged


def _holds(read: Node | None, meant: Node) -> bool:
    """Whether a text, read afresh, has the data that the merge meant."""
    if read is None or (found := _plain(read)) == (wanted := _plain(meant)):
        return read is not None
    from deepdiff import DeepDiff

    # A value that was merged line by line is known only from the text.
    return not DeepDiff(wanted, found, exclude_types=[type(None)], zip_ordered_iterables=True)


def _plain(node: Node) -> object:
    entries = sorted(node.entries, key=lambda entry: entry.key or "")
    return [f"{node.kind} {node.key} {node.tag}", list(map(_plain, entries)) if node.is_container else node.value]


def _conflicts(ours: Node, theirs: Node) -> Iterator[Part]:
    for part in narrowed(_labelled(ours, "project"), _labelled(theirs, "template")):
        yield _unlabelled(part) if isinstance(part, str) else Conflict(_unlabelled(part.ours), _unlabelled(part.theirs))


def _labelled(tree: Node, side: str) -> list[str]:
    """The lines, with those of disputed entries made unlike any of the other side, so that no entry is cut."""
    found, is_inside = [], False
    for line in lines(tree.text):
        edges = line.count(DISPUTE_EDGE)
        plain = line.replace(DISPUTE_EDGE, "")
        found.append(f"{DISPUTE_EDGE}{side} {plain}" if is_inside or edges else plain)
        is_inside ^= edges % 2 == 1
    return found[1:]  # a tree starts with a line break of its own


def _unlabelled(text: str) -> str:
    return re.sub(rf"{DISPUTE_EDGE}\w+ ", "", text)
