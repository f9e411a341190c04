"""What every format is read into: a tree of rules, each under its scope."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from syncer.formats.registry import Format

if TYPE_CHECKING:
    from syncer.formats.data_tree import Node

Kind = Literal[
    "heading", "paragraph", "item", "row", "code", "quote", "html", "front_matter", "key", "entry", "line", "other"
]
# A `scope` is there only for what stands under it. A `marker`, such as a link's definition, means the same anywhere.
Role = Literal["rule", "scope", "title", "marker"]
Owner = Literal["", "project", "foreign"]  # whose marked block it is, or stands in
Scope = tuple[str, ...]


@dataclass(eq=False, slots=True)
class Rule:
    """Lines `start` up to `end`, counted from 0. `text` and `wording` are without what stands under it."""

    kind: Kind
    start: int
    end: int
    text: str
    wording: str
    level: int = 0  # of a heading; for an item or paragraph, the number of items that it is in
    name: str = ""  # what tells it from its siblings while its wording changes: a key, a row's first cell
    role: Role = "rule"
    gap: str = ""  # the blank lines above it
    owner: Owner = ""
    tail: str = ""  # what closes it, after all that stands under it
    node: "Node | None" = None
    parent: "Rule | None" = field(default=None, repr=False)
    previous: "Rule | None" = field(default=None, repr=False)  # in the order of the text
    children: "list[Rule]" = field(default_factory=list, repr=False)

    def adopt(self, child: "Rule") -> None:
        child.parent = self
        self.children.append(child)

    def descendants(self) -> "Iterator[Rule]":
        for child in self.children:
            yield child
            if child.children:
                yield from child.descendants()

    def ancestors(self) -> "list[Rule]":
        """What it stands under, the outermost first."""
        return [*self.parent.ancestors(), self.parent] if self.parent and self.parent.parent else []

    @property
    def key(self) -> tuple[str, str]:
        """The same for two rules with one wording."""
        return self.kind, self.label if self.kind == "heading" else self.wording

    @property
    def label(self) -> str:
        """What it is called in the scope of those under it."""
        return (self.name or "-") if self.node else self.wording.casefold()

    @property
    def scope(self) -> Scope:
        return tuple(outer.label for outer in self.ancestors())

    @property
    def whole_wording(self) -> str:
        return "\n".join([self.wording, *(rule.wording for rule in self.descendants())])

    @property
    def headings(self) -> tuple[str, ...]:
        """For showing: the file's title and the headings above it, as they are spelled."""
        outer = self.ancestors()
        title = (outer[0] if outer else self).parent
        above = [title.name] if title and title.name and self.start > title.start else []
        return (*above, *(rule.name for rule in outer if rule.kind == "heading"))


def new_root() -> Rule:
    return Rule("other", 0, 0, "", "", role="scope")


class Document:
    """The root has the title's `name` and `start`, and as its `tail` the blank lines at the end."""

    def __init__(self, form: Format, text: str, root: Rule) -> None:
        self.form, self.text, self.root = form, text, root
        self.rules = list(root.descendants())
        for previous, rule in zip(self.rules, self.rules[1:], strict=False):
            rule.previous = previous


@dataclass(eq=False, slots=True)
class Piece:
    """A rule of a text that is put together from two versions: its `own`, whose formatting it keeps, and another."""

    rule: Rule  # gives the text: one of the two, or a rule made from them
    own: Rule | None
    other: Rule | None
    children: "list[Piece]" = field(default_factory=list)

    def descendants(self) -> "Iterator[Piece]":
        for child in self.children:
            yield child
            yield from child.descendants()


class ScopeError(ValueError):
    """Put together, the rules would not read as they were meant: one would stand in another scope."""
