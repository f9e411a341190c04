"""Make rules from two versions of a file into one list, or one table."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from syncer.formats.document import Piece, Rule
from syncer.formats.markdown_style import ITEM_START, columns
from syncer.formats.wording import cells_of
from syncer.text import lines


class ItemStart(NamedTuple):
    indent: int
    marker: str
    spacing: int

    @classmethod
    def of(cls, text: str) -> "ItemStart":
        return _item_start(text)

    @property
    def column(self) -> int:
        """Where the item's text starts, and so whatever stands under it."""
        return self.indent + len(self.marker) + (self.spacing if 0 < self.spacing <= 4 else 1)

    @property
    def number(self) -> int | None:
        return int(self.marker[:-1]) if self.marker[1:] else None


@lru_cache(maxsize=20_000)
def _item_start(text: str) -> ItemStart:
    found = ITEM_START.match(text.partition("\n")[0].expandtabs(4))
    return ItemStart(len(found[1]), found[2], len(found[3])) if found else ItemStart(indent_of(text), "", 0)


def is_step(rule: Rule) -> bool:
    """Whether it is an item of a numbered list."""
    return rule.kind == "item" and rule.text.lstrip()[:1].isdigit()


def indent_of(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip(" \t"))].expandtabs(4))


def shifted(text: str, by: int) -> str:
    if not by:
        return text
    return "".join(" " * (indent_of(line) + by) + line.lstrip(" \t") if line.strip() else line for line in lines(text))


def offset_of(rule: Rule) -> int:
    """How far it is indented beyond the text of the item that it stands in."""
    item = rule.parent.parent if rule.parent and rule.parent.kind == "paragraph" else rule.parent
    return max(0, indent_of(rule.text) - (ItemStart.of(item.text).column if item and item.kind == "item" else 0))


def restarted(text: str, start: ItemStart) -> str:
    """The item with another indentation or marker."""
    old, found = ItemStart.of(text), ITEM_START.match(text)
    if old == start or not found:
        return text
    first, _, rest = text[found.end() :].partition("\n")
    lead = " " * start.indent + start.marker + " " * start.spacing
    return f"{(lead + first) if first else lead.rstrip()}\n{shifted(rest, start.column - old.column)}"


def lists_among(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Each run of bullets, and each run of numbered steps."""

    def kind_of_list(piece: Piece) -> bool | None:
        return not is_step(piece.rule) if piece.rule.kind == "item" else None

    return (list(run) for kind, run in groupby(pieces, kind_of_list) if kind is not None)


def fit_items(items: list[Piece], texts: dict[Piece, str], column: int, parent: Piece, *, counts: bool) -> None:
    """Give the items of one list the indentation, bullet and numbers that make them one."""
    at_home = dict.fromkeys(item for item in items if item.own and item.own.parent is parent.own)
    model = next((item for item in at_home if item.other), next(iter(at_home), items[0]))
    wanted = ItemStart.of(texts[model])
    numbers = [ItemStart.of(texts[item]).number for item in items]
    above: ItemStart | None = None
    for item, number in zip(items, _counted(numbers, model) if counts else numbers, strict=True):
        start = ItemStart.of(texts[item])
        offset = offset_of(item.rule if item in at_home and item.rule is item.own else _indented_like(item, model))
        marker = start.marker if number is None else f"{number}{wanted.marker[-1]}"
        if number is None and not _is_set_apart(item, model):
            marker = wanted.marker
        is_too_deep = above and column + offset >= above.column  # it would stand under the item above
        above = start._replace(indent=above.indent if above and is_too_deep else column + offset, marker=marker)
        texts[item] = restarted(texts[item], above)


def _indented_like(item: Piece, model: Piece) -> Rule:
    """The rule whose indentation the item takes."""
    if item.rule is item.other and _is_set_apart(item, model):
        return item.rule
    return model.own if model.own and model.own.kind == "item" else model.rule


def _is_set_apart(item: Piece, model: Piece) -> bool:
    """Whether the version that the item comes from has it start otherwise than the model."""
    twin = model.other if item.rule is item.other else model.own
    if not twin or twin.parent is not item.rule.parent:
        return False
    one, other = (ItemStart.of(rule.text) for rule in (item.rule, twin))
    return one.indent != other.indent or (one.number is None and one.marker != other.marker)


def _counted(numbers: list[int | None], model: Piece) -> list[int | None]:
    """A step's number is formatting: the list goes on counting as it did, by one or not at all."""
    if None in numbers:
        return numbers
    for version in (model.own, model.other):
        steps = _numbers_around(version) if version else []
        rises = {later - earlier for earlier, later in pairwise(steps)}
        if rises in ({0}, {1}):
            return [steps[0] + place * min(rises) for place in range(len(numbers))]
        if rises:
            break
    return numbers


def _numbers_around(item: Rule) -> list[int]:
    """The numbers of the list that the item is in."""
    siblings = item.parent.children if item.parent else [item]
    numbered = ((rule, ItemStart.of(rule.text).number if rule.kind == "item" else None) for rule in siblings)
    for _, group in groupby(numbered, lambda entry: entry[1] is None):
        run = dict(group)
        if item in run:
            return [number for number in run.values() if number is not None]
    return []


def padded_table(texts: list[str]) -> list[str]:
    """The head, with the dashes under it, and the rows, with their columns aligned."""
    head, dashes = lines(texts[0])[:2]
    rows = [cells_of(row) for row in (head, *texts[1:])]
    widths = [max(3, *map(columns, column)) for column in zip_longest(*rows, fillvalue="")]
    marks = [*cells_of(dashes), *["-"] * len(widths)]
    indent = " " * indent_of(head)

    def line(cells: list[str]) -> str:
        return f"{indent}| {' | '.join(map(_aligned, cells, widths, marks))} |\n"

    rule = line([re.sub("-+", "-" * (width - mark.count(":")), mark) for mark, width in zip(marks, widths)])  # noqa: B905
    return [line(rows[0]) + rule, *map(line, rows[1:])]


def _aligned(cell: str, width: int, mark: str) -> str:
    spare = width - columns(cell)
    left = 0 if not mark.endswith(":") else spare // 2 if mark.startswith(":") else spare
    return " " * left + cell + " " * (spare - left)
