"""A data file as a tree that holds every character of it: keys, items, comments and layout."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

Kind = Literal["value", "comment", "map", "list"]

_COMMENT = r"(?:#|//|---|\.\.\.|%)[^\n]*|/\*.*?\*/"  # YAML's document marks and directives are carried like comments
_TRAIL = re.compile(rf"[ \t]*+(?>{_COMMENT})(?=[ \t]*(?:\n|\Z))|[ \t]*(?=\n)|", re.DOTALL)
_OWN_COMMENT = re.compile(rf"(\s*+)({_COMMENT})", re.DOTALL)
_COMMA = re.compile(rf"(?:\s|(?>{_COMMENT}))*+,", re.DOTALL)
_TOML_LONG_STRING = re.compile(r"""(?:[^\n:=]*=\s*)?(?:"{3}|'{3})""")  # its indentation is part of its value


class UnreadableError(ValueError):
    """The text is not data that can be taken apart and put together again."""


@dataclass(slots=True)
class EntrySpan:
    """Where a reader found an entry. `inner` is just after its opening bracket, colon, dash or table header."""

    kind: Kind
    start: int
    end: int
    key: str | None = None
    value: str = ""
    inner: int = 0
    bracketed: bool = False
    children: "list[EntrySpan]" = field(default_factory=list)
    tag: str = ""


@dataclass(frozen=True)
class Node:
    """A key with its value, a list item (which has no key), or a comment. Fields from `lead` on are in text order."""

    kind: Kind
    key: str | None = None
    value: str | None = None  # of a value or comment, however it is spelled; None where a merge has made it
    bracketed: bool = False
    lead: str = ""  # the line break and indentation before it
    head: str = ""  # the text up to its children, or all of it if it can have none
    note: str = ""  # a comment after the head
    pad: str | None = None  # stands for the first child's lead, where that child is on the head's line
    children: "tuple[Node, ...]" = ()
    last_comma: bool = False
    close: str = ""
    trail: str = ""  # a comment after it on its last line
    tag: str = ""  # what the head says besides the key: YAML's anchor and tag, or the header of a TOML `[[table]]`

    @property
    def is_container(self) -> bool:
        return self.kind in ("map", "list")

    @cached_property
    def entries(self) -> "list[Node]":
        return [child for child in self.children if child.kind != "comment"]

    @cached_property
    def meaning(self) -> str:
        """The same for two nodes that hold the same data."""
        if not self.is_container:
            return f"{self.kind[0]}{self.tag} {self.value!r}"
        entries = sorted(self.entries, key=lambda entry: entry.key or "")  # items have no key, and keep their order
        inside = ",".join(f"{entry.key or ''} {entry.meaning}" for entry in entries)
        return f"{self.kind[0]}{self.tag}({inside})"

    @cached_property
    def comments(self) -> tuple[str, ...]:
        own = self.head if self.kind == "comment" else self.note, self.trail
        return (*filter(None, map(str.strip, own)), *(text for child in self.children for text in child.comments))

    @cached_property
    def indent(self) -> str | None:
        """The children's indentation, or None if they do not start lines."""
        leads = (child.lead for child in self.entries or self.children if "\n" in child.lead)
        return next((lead.rpartition("\n")[2] for lead in leads), None)

    @cached_property
    def text(self) -> str:
        """From the head to the close."""
        pieces, comment = [self.head, self.note], self.note
        commas = len(self.entries) - (not self.last_comma) if self.bracketed else 0
        for index, child in enumerate(self.children):
            lead = self.pad if index == 0 and self.pad is not None else child.lead
            pieces += [_clear_of(comment, lead, self.indent) if child.head else lead, child.text]
            if child.kind != "comment" and commas > 0:
                pieces.append(",")
                commas -= 1
            pieces.append(child.trail)
            comment = child.head if child.kind == "comment" else child.trail
        return "".join([*pieces, _clear_of(comment, self.close, "") if self.bracketed else self.close])

    def shifted(self, old: str, new: str) -> "Node":
        """The node with the indentation `old` at the start of each line changed to `new`."""
        inside = re.compile(f"\n{old}(?!\n|\\Z)" if not old else f"\n{old}")
        blank, newline, last = self.lead.rpartition("\n")
        return replace(
            self,
            lead=f"{blank}\n{new}{last.removeprefix(old)}" if newline else self.lead,
            head=self.head if _TOML_LONG_STRING.match(self.head) else inside.sub(f"\n{new}", self.head),
            close=inside.sub(f"\n{new}", self.close),
            children=tuple(child.shifted(old, new) for child in self.children),
        )


def laid_out(node: Node, layout: Node) -> Node:
    """The node with its children placed as those of `layout` are."""
    if node.indent == layout.indent or not node.children or not layout.children:
        return node
    if node.indent is not None and layout.indent is not None:
        return replace(node, children=tuple(child.shifted(node.indent, layout.indent) for child in node.children))
    lead = layout.children[0].lead if layout.indent is None else f"\n{layout.indent}"
    return replace(node, children=tuple(replace(child, lead=lead) for child in node.children))


def _clear_of(comment: str, following: str, indent: str | None) -> str:
    """What follows a comment that runs to the end of its line must start a new one."""
    if comment.strip() and not comment.endswith("*/") and "\n" not in following:
        return f"\n{indent or ''}{following.lstrip()}"
    return following


def build(text: str, span: EntrySpan) -> Node:
    """The node for a span, with the text between its children shared out among them."""
    if span.kind == "value":
        return Node("value", span.key, span.value, head=text[span.start : span.end], tag=span.tag)
    keys = [child.key for child in span.children if child.key is not None]
    if len(set(keys)) < len(keys):
        raise UnreadableError
    starts = [*(child.start for child in span.children), span.end - span.bracketed]
    note, children, lead, _ = _gap(text[span.inner : starts[0]])
    comma = False
    for child, following in zip(span.children, starts[1:], strict=True):
        trail, comments, next_lead, comma = _gap(text[child.end : following])
        children += [replace(build(text, child), lead=lead, trail=trail), *comments]
        lead = next_lead
    pad = None
    if span.children and "\n" not in children[0].lead and span.inner > 0:
        pad = children[0].lead
        if span.bracketed:
            usual = children[1].lead if len(children) > 1 else " "
        else:
            usual = "\n" + " " * (starts[0] - text.rfind("\n", 0, starts[0]) - 1)
        children[0] = replace(children[0], lead=usual)
    head, close = text[span.start : span.inner], lead + text[starts[-1] : span.end]
    node = Node(span.kind, span.key, None, span.bracketed, "", head, note, pad, tuple(children), comma, close)
    return replace(node, tag=span.tag) if span.tag else node


def _gap(text: str) -> tuple[str, list[Node], str, bool]:
    """What stands between two entries: the first's trail, comments, the second's lead, and whether a comma."""
    if comma := _COMMA.match(text):
        text = text[: comma.end() - 1] + text[comma.end() :]
    trail = match[0] if (match := _TRAIL.match(text)) else ""
    at, comments = len(trail), []
    while match := _OWN_COMMENT.match(text, at):
        comments.append(Node("comment", value=match[2].strip(), lead=match[1], head=match[2]))
        at = match.end()
    if text[at:].strip():
        raise UnreadableError
    return trail, comments, text[at:], bool(comma)
