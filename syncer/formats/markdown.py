"""A Markdown document as a flat list of rules: the one reading that merging, changes, recall and checks share."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from syncer import limits
from syncer.text import lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Kind = Literal["heading", "paragraph", "item", "row", "code", "quote", "html", "front_matter", "other"]

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "table_open": "row",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "blockquote_open": "quote",
    "html_block": "html",
    "hr": "other",
}
_FRONT_MATTER_START = re.compile(r"---[ \t]*\n(?:[ \t]*(?:#[^\n]*)?\n)*+[^\s:][^\n:]*:")


@dataclass(frozen=True)
class Rule:
    """Lines `start` up to `end`, counted from 0. `level` is a heading's level or an item's depth, from 1."""

    kind: Kind
    start: int
    end: int
    level: int = 0
    headings: tuple[str, ...] = ()  # the titles that it stands under; a heading's own is not among them


def front_matter_end(text: str) -> int:
    """The number of lines of the YAML front matter with its two fences, or 0 if there is none."""
    if _FRONT_MATTER_START.match(text):
        for number, line in enumerate(lines(text)[1:], 2):
            if line.rstrip() in ("---", "..."):
                return number
    return 0


def rules(text: str, name: str) -> list[Rule]:
    """Every non-blank line in exactly one rule, in order. A table's first row includes the dashes under it."""
    source = lines(text)
    skipped = front_matter_end(text)
    # The parser would take a lone carriage return for the end of a line.
    tokens = _parser().parse("\n" * skipped + "".join(source[skipped:]).replace("\r", " "))
    limits.enforce(name, "levels of nesting", max((token.level for token in tokens), default=0), limits.NESTING)
    starts = _starts(tokens)
    found = [Rule("front_matter", 0, skipped)] if skipped else []
    above: dict[int, str] = {}
    edges = sorted({skipped, *starts})
    for first, limit in zip(edges, [*edges[1:], len(source)], strict=True):
        filled = [line for line in range(first, min(limit, len(source))) if source[line].strip()]
        if not filled:
            continue
        kind, level, title = starts.get(first, ("other", 0, ""))
        if kind == "heading":
            above = {outer: name for outer, name in above.items() if outer < level}
        found.append(Rule(kind, filled[0], filled[-1] + 1, level, tuple(above.values())))
        if kind == "heading":
            above[level] = title
    return found


def _starts(tokens: "list[Token]") -> dict[int, tuple[Kind, int, str]]:
    """The kind, level and title of what is being read, for each line at which that changes."""
    starts: dict[int, tuple[Kind, int, str]] = {}
    depth = quotes = 0
    for index, token in enumerate(tokens):
        kind = _KINDS.get(token.type)
        depth += token.nesting if token.tag == "li" else 0
        is_own_rule = not depth or kind in ("item", "row") or token.type == "fence"
        if kind and token.map and is_own_rule and not quotes:
            first, end = token.map
            if kind == "heading":
                starts[first] = kind, int(token.tag[1]), " ".join(tokens[index + 1].content.split())
            else:
                starts[first] = kind, depth if kind == "item" else 0, ""
            if token.type != "tr_open":
                outer = depth - (kind == "item")
                starts.setdefault(end, ("item" if outer else "other", outer, ""))
        quotes += token.nesting if token.tag == "blockquote" else 0
    return starts


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING + 2}).enable("table")
    return parser.disable(["inline", "text_join"])
