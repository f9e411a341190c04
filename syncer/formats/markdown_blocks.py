"""Cut Markdown into its smallest blocks, each with its wording. Nothing here knows what stands under what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from syncer import limits
from syncer.formats.blocks import is_required_marker
from syncer.formats.document import Kind, Role
from syncer.formats.fences import outside_fences
from syncer.formats.wording import cells_of, wording_of
from syncer.text import lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "blockquote_open": "quote",
    "html_block": "html",
    "hr": "other",
    "definition": "other",
}
_ONE_LINE = re.compile(r"(?:(#{1,6}) +|([-*+]) )?((?:[^\W\d_]|\*\*\w|`[^`])[^\n]*[^#\s])[ \t]*\n\s*")
_RAW_HTML = re.compile(r"(?i) {0,3}<(?:(!--)|pre\b|script\b|style\b|textarea\b)")
_RAW_HTML_END = re.compile(r"(?i)</(?:pre|script|style|textarea)>")
_TERM = re.compile(r"\*\*([^*]+?)(?:[:：]\*\*|\*\* ?[:：—–]|\*\* - )|(`[^`]+`)(?: ?[:：—–]| - )")


@dataclass(slots=True)
class Block:
    """It runs from line `start` to the next block. `depth` is the number of list items around it."""

    kind: Kind
    start: int
    depth: int = 0
    level: int = 0
    role: Role = "rule"
    name: str = ""
    parts: list[str] = field(default_factory=list)  # of its wording


def blocks_of(source: list[str], first: int, name: str) -> list[tuple[int, Block]]:
    """Each block from line `first` on, with the line that it starts at."""
    starts = [*_independent_starts(source, first), len(source)]
    parts = [(start, *_parsed("".join(source[start:end]))) for start, end in pairwise(starts)]
    limits.enforce(name, "levels of nesting", max(nesting for _, _, nesting in parts), limits.NESTING)
    return [(start + block.start, block) for start, blocks, _ in parts for block in blocks]


def _independent_starts(source: list[str], first: int) -> Iterator[int]:
    """The lines from which the text reads the same whatever is above. Versions of a file share most such parts."""
    yield first
    in_html = False
    html_end: re.Pattern[str] | None = None
    was_text = True
    for index, line, is_text in outside_fences(source[first:]):
        if index and not html_end and (is_text or was_text) and line[0] not in " \t\n":
            follows_blank = was_text and not source[first + index - 1].strip()
            if follows_blank or (is_text and not in_html and _starts_an_item(line)):
                in_html = False
                yield first + index
        if in_html and not is_text:  # in HTML that is no fence, so from here on only the parser can tell
            return
        if is_text and "<" in line:
            in_html = in_html or _opens_html(line)
            html_end = html_end or _raw_html_end(line)
        if html_end and html_end.search(line):
            html_end = None
        was_text = is_text


def _starts_an_item(line: str) -> bool:
    return line.startswith(("- ", "* ")) and bool(line[2:].strip())


def _opens_html(line: str) -> bool:
    return line.lstrip().startswith("<") and not line.rstrip().endswith("-->")


def _raw_html_end(line: str) -> re.Pattern[str] | None:
    """What ends the comment, script or the like that the line opens. A blank line does not."""
    if not (raw := _RAW_HTML.match(line)):
        return None
    return re.compile("-->") if raw[1] else _RAW_HTML_END


@lru_cache(maxsize=50_000)
def _parsed(text: str) -> tuple[list[Block], int]:
    """The blocks, and how deeply they are nested."""
    if found := _ONE_LINE.fullmatch(text):  # most rules are such, and then the parser need not even be imported
        kind: Kind = "heading" if found[1] else "item" if found[2] else "paragraph"
        block = Block(kind, 0, level=len(found[1] or found[2] or ""))
        _add_text(block, found[3])
        return [block], 1
    if is_required_marker(text):
        return [Block("html", 0, role="marker", parts=[" ".join(text.lower().split())])], 1
    tokens = _parser().parse(text.replace("\r", " "))  # it would take a lone carriage return for a line's end
    return _from_tokens(tokens, lines(text)), max((token.level for token in tokens), default=0)


def _from_tokens(tokens: "list[Token]", source: list[str]) -> list[Block]:
    blocks: list[Block] = []
    depth = quotes = 0
    for index, token in enumerate(tokens):
        kind = _KINDS.get(token.type)
        if kind and token.map and not quotes and not (blocks and blocks[-1].start == token.map[0]):
            blocks.append(_new_block(token, kind, depth, is_table_head=tokens[index - 1].type == "thead_open"))
            if kind == "row":
                _add_cells(blocks[-1], source[token.map[0]])
        depth += token.nesting if token.tag == "li" else 0
        quotes += token.nesting if token.tag == "blockquote" else 0
        if blocks and blocks[-1].kind != "row":
            _add_token(blocks[-1], token)
    return blocks


def _new_block(token: "Token", kind: Kind, depth: int, *, is_table_head: bool) -> Block:
    assert token.map
    block = Block("paragraph" if kind == "heading" and depth else kind, token.map[0], depth)
    if block.kind == "heading":
        block.level = int(token.tag[1])
    elif kind == "item":
        block.level = depth + 1
    elif block.kind == "paragraph":
        block.level = depth
    elif is_table_head:
        block.role = "scope"
    elif token.type == "definition" or (kind == "html" and is_required_marker(token.content)):
        block.role, block.depth = "marker", 0
    return block


def _add_cells(block: Block, line: str) -> None:
    cells = [wording_of(cell.replace("\\|", "|")) for cell in cells_of(line)]
    block.name = cells[0] if cells and block.role == "rule" else ""
    block.parts.append(" | ".join(cells).rstrip(" |"))


def _add_text(block: Block, text: str) -> None:
    block.parts.append(wording_of(text))
    if block.kind == "heading":
        block.role, block.name = "scope", " ".join(text.split())
    elif block.kind == "item" and len(block.parts) == 1 and (term := _TERM.match(block.parts[0])):
        block.name = (term[1] or term[2]).casefold()


def _add_token(block: Block, token: "Token") -> None:
    if token.type == "inline":
        _add_text(block, token.content)
    elif token.type in ("fence", "code_block"):
        code = (line.rstrip() for line in token.content.rstrip().split("\n"))  # Prettier strips these spaces too
        block.parts.append("\n".join([f"```{' '.join(token.info.split())}", *code]))
    elif token.type == "html_block":
        said = " ".join(token.content.split())
        block.parts.append(said.lower() if block.role == "marker" else said)
    elif token.type == "hr":
        block.parts.append("---")
    elif token.type == "definition":
        block.name = token.meta["id"].lower()
        block.parts.append(f"[{block.name}]: {token.meta['url']} {token.meta['title']}".rstrip())


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"maxNesting": limits.NESTING + 2, "inline_definitions": True}
    return MarkdownIt("commonmark", options).enable("table").disable(["inline", "text_join"])
