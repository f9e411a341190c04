"""Markdown as a tree of rules: the one reading that changes, merging, recall and checks share."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from syncer.formats.blocks import OwnedBlock, owned_blocks
from syncer.formats.document import Document, Rule, new_root
from syncer.formats.markdown_blocks import blocks_of
from syncer.text import lines

_FRONT_MATTER_START = re.compile(r"---[ \t]*\n(?:[ \t]*(?:#[^\n]*)?\n)*+[^\s:][^\n:]*:")
# It ends in a colon, is all in bold, or its last sentence points to what follows.
_LEAD_IN = re.compile(
    r"(?si).*[:：]\**|[^\w*]*\*\*[^*]+\*\*\W*|.*(?:\bthe following\b|\bas follows\b|以下|下列|如下)[^.。]{0,80}[.。]?"
)
_HEADING_LINE = re.compile(r"^#{1,6} ", re.MULTILINE)
_LED_IN = ("item", "code", "row")
_YAML_SPELLING = re.compile(r"[\"']|(?<=[,\[{:])\s+|\s+(?=[,\]}])|,(?=\s*[\]}])")

_Nested = tuple[Rule, int]  # with the number of list items around it


def front_matter_end(text: str) -> int:
    """The number of lines of the YAML front matter with its two fences, or 0 if there is none."""
    if _FRONT_MATTER_START.match(text):
        for number, line in enumerate(lines(text)[1:], 2):
            if line.rstrip() in ("---", "..."):
                return number
    return 0


def rules(text: str, name: str) -> list[Rule]:
    """For reading: every non-blank line in exactly one rule, in order, also inside marked blocks."""
    return Document("markdown", text, _tree(_flat(text, name), None)).rules


def read_markdown(text: str, name: str, like: Document | None = None) -> Document:
    """A marked block is one rule. `like` is another version of the file, with which to agree on what the title is."""
    source, flat = lines(text), _flat(text, name)
    if blocks := owned_blocks(text, is_markdown=True):
        flat = list(_with_whole_blocks(flat, blocks, source))
    root = _tree(flat, like)
    root.tail = "".join(source[flat[-1][0].end if flat else 0 :])
    if flat and flat[0][0].kind == "front_matter":
        _split_into_keys(flat[0][0])
    return Document("markdown", text, root)


def _flat(text: str, name: str) -> list[_Nested]:
    return [(Rule(*fields), depth) for fields, depth in _fields_of_rules(text, name)]


@lru_cache(maxsize=32)  # a command reads one text several times, and each reading needs rules of its own
def _fields_of_rules(text: str, name: str) -> list[tuple[tuple[Any, ...], int]]:
    source, done = lines(text), front_matter_end(text)
    flat: list[tuple[tuple[Any, ...], int]] = []
    if done:
        flat.append((("front_matter", 0, done, "".join(source[:done]), "---"), 0))
    found = blocks_of(source, done, name)
    for (start, block), limit in zip(found, [*(start for start, _ in found[1:]), len(source)], strict=False):
        end = limit
        while end > start + 1 and not source[end - 1].strip():
            end -= 1
        spelled, gap, done = "".join(source[start:end]), "".join(source[done:start]), end
        wording = "\n".join(block.parts)
        flat.append(((block.kind, start, end, spelled, wording, block.level, block.name, block.role, gap), block.depth))
    return flat


def _with_whole_blocks(flat: list[_Nested], blocks: list[OwnedBlock], source: list[str]) -> Iterator[_Nested]:
    waiting = list(reversed(blocks))
    whole: Rule | None = None
    for rule, depth in flat:
        while waiting and waiting[-1].end <= rule.start:
            waiting.pop()
            whole = None
        if not waiting or rule.end <= waiting[-1].start:
            yield rule, depth
        elif whole:
            whole.text += "".join(source[whole.end : rule.end])
            whole.end, whole.wording = rule.end, f"{whole.wording}\n{rule.wording}"
        else:
            block = waiting[-1]
            whole = Rule("html", rule.start, rule.end, rule.text, rule.wording, name=block.name, gap=rule.gap)
            whole.owner = block.owner
            yield whole, depth if rule.kind != "html" else 0


def _tree(flat: list[_Nested], like: Document | None) -> Rule:
    root = new_root()
    if found := _title([rule for rule, _ in flat if rule.kind == "heading"], like):
        found.role, root.name, root.start = "title", found.name, found.start
    above: list[_Nested] = []  # each with the depth of what it holds
    for index, (rule, depth) in enumerate(flat):
        speaker, own_depth = _decides_place(flat, index) or (rule, depth)
        while above and not _holds(*above[-1], speaker, own_depth):
            above.pop()
        (above[-1][0] if above else root).adopt(rule)
        if rule.role == "scope" or rule.kind == "item" or is_lead_in(rule):
            above.append((rule, depth + (rule.kind == "item")))
    return root


def _title(headings: list[Rule], like: Document | None) -> Rule | None:
    """The top-level heading that opens the file, unless it is just the first of several such sections."""
    top = list(filter(_is_top, headings))
    known = {rule.wording: rule.role for rule in reversed(like.root.children) if _is_top(rule)} if like else {}
    if same := next((rule for rule in top if known.get(rule.wording) == "title"), None):
        return same
    if not top or top[0] is not headings[0] or top[0].wording in known:
        return None
    return None if headings[1:] and headings[1].level == 1 and "title" not in known.values() else top[0]


def _is_top(rule: Rule) -> bool:
    return rule.kind == "heading" and rule.level == 1


def is_lead_in(rule: Rule) -> bool:
    return rule.kind == "paragraph" and bool(_LEAD_IN.fullmatch(_without_last_comment(rule.wording)))


def _without_last_comment(wording: str) -> str:
    return wording.rpartition("<!--")[0].rstrip() if wording.endswith("-->") else wording


def opens_a_section(block: Rule) -> bool:
    """Whether a marked block has a heading, under which whatever follows the block would seem to stand."""
    return bool(block.owner and _HEADING_LINE.search(block.text))


def _decides_place(flat: list[_Nested], index: int) -> _Nested | None:
    """A comment in a list does not end it, and a block that opens with a heading is no part of the last section."""
    rule = flat[index][0]
    following = flat[index + 1] if index + 1 < len(flat) else None
    if rule.kind != "html" or not following or not rule.wording.startswith("<!--"):
        return None
    if following[0].kind == "heading" and rule.role == "marker" and "/wf:" not in rule.wording.replace(" ", ""):
        rule.level = following[0].level
        return following
    return following if following[0].kind == "item" else None


def _holds(outer: Rule, inner_depth: int, rule: Rule, depth: int) -> bool:
    if outer.kind == "heading":
        return rule.role != "title" and (rule.kind != "heading" or rule.level > outer.level)
    if outer.kind == "item":
        return depth >= inner_depth
    if outer.kind == "row":
        return rule.kind == "row" and rule.role == "rule"
    return depth >= inner_depth and leads_in(outer.children, rule)


def leads_in(held: Iterable[Rule], rule: Rule) -> bool:
    """Whether a lead-in that holds these would hold the rule too: it introduces one list, one table, or code."""
    kind = next((one.kind for one in held if one.kind in _LED_IN), rule.kind)
    return rule.kind == kind and kind in _LED_IN


def _split_into_keys(front_matter: Rule) -> None:
    """By lines, since front matter is often not strict YAML."""
    opening, *inner, closing = lines(front_matter.text)
    front_matter.text, front_matter.tail, front_matter.role = opening, closing, "scope"
    for number, line in enumerate(inner, 1):
        if front_matter.children and (line[0] in " \t\n-]}"):
            last = front_matter.children[-1]
            last.text, last.end = last.text + line, number + 1
        else:
            front_matter.adopt(Rule("key", number, number + 1, line, "", name=line.partition(":")[0].strip()))
    for key in front_matter.children:
        key.wording = " ".join(_YAML_SPELLING.sub("", key.text).split())
