"""JSON, YAML and TOML as a tree of rules: keys and list items, under their parent keys."""

from dataclasses import replace
from itertools import pairwise

from syncer.formats.data import read_data
from syncer.formats.data_items import is_command_line, name_of
from syncer.formats.data_tree import Node, laid_out
from syncer.formats.document import Document, Owner, Piece, Rule, new_root
from syncer.formats.plain import owners_of
from syncer.formats.registry import Format


def read_data_rules(form: Format, text: str, name: str) -> Document | None:
    """None if the text does not parse, or could not be put together again."""
    tree = read_data(text, form, name)
    if tree is None or tree.text != f"\n{text}":
        return None
    root = new_root()
    root.node = tree
    _Reader(text).read_children(root, tree)
    return Document(form, text, root)


class _Reader:
    """Walks the text beside the tree, to learn where each node stands."""

    def __init__(self, text: str) -> None:
        self._text, self._owners = text, owners_of(text)
        self._at = self._line = 0

    def _pass(self, piece: str) -> int:
        """Go to the end of the piece, and return where it starts."""
        start = self._text.index(piece.strip(), self._at)
        end = start + len(piece.strip())
        self._line += self._text.count("\n", self._at, end)
        self._at = end
        return start

    def read_children(self, parent: Rule, node: Node) -> None:
        for child in node.children:
            parent.adopt(self._rule(child))

    def _rule(self, node: Node) -> Rule:
        start = self._pass(node.head)
        first = self._line - node.head.strip().count("\n")
        rule = Rule("entry" if node.key is None else "key", first, first, "", "", node=node)
        rule.name = node.key if node.key is not None else name_of(node) or ""
        self._pass(node.note)
        self.read_children(rule, node)
        self._pass(node.close)
        is_whole = not node.is_container or is_command_line(node)
        if is_whole:
            rule.children = []
        self._pass(node.trail)
        line_start = self._text.rfind("\n", 0, start) + 1
        start = start if self._text[line_start:start].strip() else line_start
        rule.text, rule.end = self._text[start : self._at], self._line + 1
        said = [node.key or "", node.meaning if is_whole else node.kind[0], node.note.strip(), node.trail.strip()]
        rule.wording = " ".join(filter(None, [*said, *(node.comments if is_whole and node.children else ())]))
        rule.kind = "other" if node.kind == "comment" else rule.kind
        rule.role = "rule" if is_whole or node.key is None else "scope"
        owned = (first, self._line) if rule.role == "scope" else range(first, rule.end)
        owners: set[Owner] = {self._owners.get(line, "") for line in owned} if self._owners else {""}
        rule.owner = min(owners) if rule.role == "scope" else max(owners)
        return rule


def write_data(root: Piece, pairs: list[tuple[Rule, Rule]]) -> str:
    """Each pair is a rule as the two versions have it."""
    is_reformatted = any(own.text != other.text and _is_same(own, other) for own, other in pairs)
    return _node(root, is_reformatted).text.removeprefix("\n")


def _is_same(one: Rule, other: Rule) -> bool:
    return one.wording == other.wording and bool(one.node and other.node and one.node.meaning == other.node.meaning)


def _node(piece: Piece, is_reformatted: bool) -> Node:
    node = piece.rule.node
    assert node
    if not piece.rule.children and not piece.children:
        return node
    layout = _layout(piece, is_reformatted)
    children = tuple(
        _spaced(_placed(_node(child, is_reformatted), child.rule, layout), child, above)
        for above, child in pairwise([None, *piece.children])
        if child
    )
    if not children and layout.bracketed:
        return replace(node, children=(), close=node.close.lstrip(), last_comma=False)
    return replace(layout, children=children, lead=node.lead, note=node.note, trail=node.trail)


def _spaced(node: Node, piece: Piece, above: Piece | None) -> Node:
    """Below a rule that is new, it has as many blank lines above it as the version with that rule has."""
    if not above or above.own or not piece.own or not piece.other or not (other := piece.other.node):
        return node
    is_on_own_line = "\n" in node.lead and "\n" in other.lead
    blank_lines, indent = other.lead.rpartition("\n")[0], node.lead.rpartition("\n")[2]
    return replace(node, lead=f"{blank_lines}\n{indent}") if is_on_own_line else node


def _layout(piece: Piece, is_reformatted: bool) -> Node:
    """The version of a container that places the children: the other, if their coming has spread it over lines."""
    node, other = piece.rule.node, piece.other and piece.other.node
    assert node
    if not other or not other.children or piece.rule is piece.other:
        return node
    is_spread = not is_reformatted and (node.indent is None) != (other.indent is None)
    gains = any(not child.own for child in piece.children)
    indents = (version.lead.rpartition("\n")[2] for version in (other, node))
    return other.shifted(*indents) if not node.children or (is_spread and gains) else node


def _placed(node: Node, rule: Rule, layout: Node) -> Node:
    """The rule's node, indented as its new siblings are."""
    assert rule.parent and rule.parent.node
    home = rule.parent.node
    if home.indent == layout.indent:
        return node
    return laid_out(replace(home, children=(node,)), layout).children[0]
