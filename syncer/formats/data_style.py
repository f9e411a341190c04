"""The indentation and quotes of a data file, and how to give them to another version of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from syncer.formats.data_tree import Node

Style = dict[str, str]  # for each habit, such as "quote" or "list" (the indentation of one), how the file has it

_BLOCK_TEXT = re.compile(r"[^\n]*?[:-] +[|>][+-]?(?: +#[^\n]*)? *\n+( +)")
_PLAIN_STRING = re.compile(r"""[^'"\\\n]+""")


def own_style(project: Node, base: Node) -> Style:
    """The habits that the project has and did not get from the base, as after a formatter has run."""
    given, style = _tally(base), {}
    for habit, uses in _tally(project).items():
        usual = uses.most_common(1)[0][0]
        was_usual = [way for way, _ in given[habit].most_common(1)] == [usual]
        if not was_usual or len(uses) == 1 < len(given[habit]):
            style[habit] = usual
    return style


def _tally(tree: Node) -> defaultdict[str, Counter[str]]:
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for top in tree.entries:
        for habit, way in _habits(top, "" if top.bracketed else None):
            uses[habit][way] += 1
    return uses


def _habits(node: Node, margin: str | None) -> Iterator[tuple[str, str]]:
    if quote := _quote(node):
        yield "quote", quote
    if margin is not None and (step := _step(node, margin)):
        yield step
    for entry in node.entries:
        yield from _habits(entry, margin if node.indent is None else node.indent)


def _quote(node: Node) -> str | None:
    """The quote around a string that would mean the same in the other kind."""
    quote = node.head[-1:]
    is_quoted = node.kind == "value" and quote in ("'", '"') and node.head.endswith(f"{quote}{node.value}{quote}")
    return quote if is_quoted and _PLAIN_STRING.fullmatch(node.value or "") else None


def _step(node: Node, margin: str) -> tuple[str, str] | None:
    """The habit that indents what is in the node, and by how much more than `margin`, its own indentation."""
    if (indent := text_indent(node)) is not None:
        return "text", indent.removeprefix(margin)
    if node.indent is None or node.pad is not None or not node.indent.startswith(margin):
        return None
    return "brackets" if node.bracketed else node.kind, node.indent.removeprefix(margin)


def text_indent(node: Node) -> str | None:
    """The indentation of the text of a YAML `|` or `>` value."""
    return match[1] if node.kind == "value" and (match := _BLOCK_TEXT.match(node.head)) else None


def with_text_indent(node: Node, indent: str) -> Node:
    old = text_indent(node)
    return node if old is None else replace(node, head=node.head.replace(f"\n{old}", f"\n{indent}"))


def restyled(tree: Node, style: Style) -> Node:
    """The same data with these habits."""
    if not style:
        return tree
    if "map" in style:
        style = {"text": style["map"], **style}
    return replace(tree, children=tuple(_restyled(top, "" if top.bracketed else None, style) for top in tree.children))


def _restyled(node: Node, margin: str | None, style: Style) -> Node:
    if (quote := _quote(node)) and (wanted := style.get("quote")):
        start = node.head.removesuffix(f"{quote}{node.value}{quote}")
        return replace(node, head=f"{start}{wanted}{node.value}{wanted}")
    children, inner = node.children, margin if node.indent is None else node.indent
    if margin is not None and (step := _step(node, margin)) and step[0] in style:
        inner = margin + style[step[0]]
        if node.indent is None:
            return with_text_indent(node, inner)
        children = tuple(child.shifted(node.indent, inner) for child in children)
    return replace(node, children=tuple(_restyled(child, inner, style) for child in children))


def unbracketed(node: Node, model: Node) -> Node:
    """A YAML list or mapping in brackets, written without them as `model` is."""
    if not node.bracketed or node.kind != model.kind:
        return node
    dash, lead = "- " if node.kind == "list" else "", f"\n{model.indent or ''}"
    children = (
        replace(child, lead=lead, head=child.head if child.kind == "comment" else dash + child.head)
        for child in node.children
    )
    return replace(model, children=tuple(children), lead=node.lead, note=node.note, trail=node.trail)


def emptied(node: Node) -> Node:
    """A YAML list or mapping with no entries needs brackets, or it would be read as null."""
    opening, closing = "[]" if node.kind == "list" else "{}"
    return replace(node, head=f"{node.head} {opening}", bracketed=True, close=closing, pad=None)
