"""Write Markdown that is put together from two versions, so that it reads as it was meant."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from syncer.formats.document import Document, Piece, Rule, Scope, ScopeError
from syncer.formats.markdown import is_lead_in, leads_in, read_markdown
from syncer.formats.markdown_lists import (
    ItemStart,
    fit_items,
    indent_of,
    lists_among,
    offset_of,
    padded_table,
    shifted,
)
from syncer.formats.markdown_style import MarkdownStyle, kinds_around

_HASHES = re.compile(r"^( {0,3})#{1,6}(?= )")


@dataclass(frozen=True)
class Written:
    piece: Piece
    gap: str
    text: str


def write_markdown(root: Piece, style: MarkdownStyle, like: Document) -> list[Written]:
    """Each rule's text, in order. The root's tail follows them. `like` is the version that tells the title."""
    for attempt in (style, MarkdownStyle(counts_steps=style.counts_steps)) if style.differs else (style,):
        texts: dict[Piece, str] = {}
        _fit(root, 0, 0, attempt, texts)
        written = list(_spaced(root, attempt, texts))
        if _reads_as_meant(root, joined(written, root), like):
            return written
    raise ScopeError("a rule would stand under another heading, line or item than it does now")


def joined(written: list[Written], root: Piece) -> str:
    return "".join(one.gap + one.text for one in written) + root.rule.tail


def _fit(parent: Piece, column: int, level: int, style: MarkdownStyle, texts: dict[Piece, str]) -> None:
    """Settle the text of all that stands under the parent, whose own starts in `column`, below a heading of `level`."""
    parent.children = children = _arranged(parent.children)
    for child in children:
        texts[child] = child.rule.text if child.rule is child.own else style.applied(child.rule, child.own)
        if child.rule.kind != "item" and child.rule.role != "marker" and not child.rule.owner:
            texts[child] = _indented(child, texts[child], column)
    for items in lists_among(children):
        fit_items(items, texts, column, parent, counts=style.counts_steps)
    if parent.rule.kind == "row" and style.pads_tables and any(row.rule is not row.own for row in children):
        table = [parent, *children]
        texts.update(zip(table, padded_table([texts[row] for row in table]), strict=True))
    deepest = 6
    for child in children:
        own_level = level
        if child.rule.kind == "heading" and child.rule.role != "title":
            own_level = deepest = min(max(child.rule.level, level + 1), deepest)
            if own_level != child.rule.level:
                texts[child] = _at_level(texts[child], child.rule, own_level)
        deepest = 6 if child.rule.role == "title" else deepest
        if child.children:
            inner = ItemStart.of(texts[child]).column if child.rule.kind == "item" else column
            _fit(child, inner, own_level, style, texts)


def _indented(piece: Piece, text: str, column: int) -> str:
    """Rows stand where their table's head does, and all else as far beyond its item's text as it did."""
    rule = piece.rule
    is_in_item = any(outer.kind == "item" for outer in rule.ancestors())
    if not column and not is_in_item:
        return text
    leader = rule.parent if rule.parent and rule.parent.kind == "row" else rule
    return shifted(text, column + offset_of(leader) - indent_of(text))


def _at_level(text: str, heading: Rule, level: int) -> str:
    changed, count = _HASHES.subn(r"\1" + "#" * level, text, 1)
    return changed if count else f"{'#' * level} {heading.name}\n"


def _arranged(children: list[Piece]) -> list[Piece]:
    """A rule goes above the sibling, a section or a lead-in, that would otherwise take it in."""
    title = next((at for at, child in enumerate(children) if child.rule.role == "title"), -1)
    loose: list[Piece] = []
    sections: list[Piece] = []
    for child in children[title + 1 :]:
        if child.rule.kind == "heading" or (child.rule.role == "marker" and child.rule.level):
            sections.append(child)
            continue
        at = len(loose)
        while at and _would_take_in(loose[at - 1], child):
            at -= 1
        loose.insert(at, child)
    return [*children[: title + 1], *loose, *sections]


def _would_take_in(above: Piece, piece: Piece) -> bool:
    return is_lead_in(above.rule) and leads_in((child.rule for child in above.children), piece.rule)


def _spaced(root: Piece, style: MarkdownStyle, texts: dict[Piece, str]) -> Iterator[Written]:
    followers = {rule.previous: rule for rule in _versions_in(root) if rule.previous}
    previous: Piece | None = None
    for piece in root.children:
        # Front matter is closed after its keys, so it is written in one go.
        inner = "".join(texts[key] for key in piece.children) + piece.rule.tail if piece.rule.tail else ""
        yield Written(piece, _gap(previous, piece, style, followers), texts[piece] + inner)
        previous = piece.children[-1] if inner and piece.children else piece
        for below in () if inner else piece.descendants():
            yield Written(below, _gap(previous, below, style, followers), texts[below])
            previous = below


def _versions_in(root: Piece) -> Iterator[Rule]:
    return (rule for version in (root.own, root.other) if version for rule in version.descendants())


def _gap(previous: Piece | None, piece: Piece, style: MarkdownStyle, followers: dict[Rule, Rule]) -> str:
    """As in a version that has the two one after the other, or else one of them beside a rule like the other."""
    own, other, kinds = piece.own, piece.other, kinds_around(previous.rule if previous else None, piece.rule)
    if previous is None:
        return piece.rule.gap if piece.rule.previous is None else ""
    if own and previous.own and own.previous is previous.own and kinds_around(previous.own, own) == kinds:
        return own.gap
    if kinds in style.gaps:
        return style.gaps[kinds]
    if other and previous.other and other.previous is previous.other and not _joins_own_list(previous, piece):
        return other.gap
    if piece.rule.kind == "paragraph" and previous.rule.kind in ("paragraph", "item", "quote", "row"):
        return "\n"  # or it would run on
    alike = (followers.get(previous.own) if previous.own else None, own, other, followers.get(previous.rule))
    found = (rule.gap for rule in alike if rule and kinds_around(rule.previous, rule) == kinds)
    return next(found, "" if kinds in (("item", "item"), ("row", "row")) else "\n")


def _joins_own_list(previous: Piece, piece: Piece) -> bool:
    """Whether it is an item of a list that the two versions space differently."""
    own, other = previous.own, previous.other
    if not (own and other and own.previous and other.previous) or not own.kind == piece.rule.kind == "item":
        return False
    return own.previous.kind == other.previous.kind == "item" and own.gap != other.gap


def _reads_as_meant(root: Piece, text: str, like: Document) -> bool:
    read = read_markdown(text, "The merged text", like)
    return not Counter(_meant(root, ())) - Counter((rule.scope, rule.key) for rule in read.rules)


def _meant(parent: Piece, scope: Scope) -> Iterator[tuple[Scope, tuple[str, str]]]:
    """Each rule in its scope. Text that a person has typed in has no known wording, and comments no scope."""
    for piece in parent.children:
        rule = piece.rule
        if rule.wording and rule.role != "marker" and rule.kind != "html":
            yield scope, rule.key
            if piece.children:
                yield from _meant(piece, (*scope, rule.label))
