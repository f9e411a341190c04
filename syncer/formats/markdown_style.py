"""A document's way of formatting, learnt from rules that it spells otherwise than another version does."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from syncer.diff import hunks
from syncer.formats.document import Document, Rule
from syncer.formats.wording import CODE_SPAN, cells_of, wording_of

ITEM_START = re.compile(r"([ \t]*)([-*+]|\d{1,9}[.)])([ \t]*)")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*\*|__|\*|_)(?![\s*_])((?:[^*_]|(?<=\w)_(?=\w))+?)(?<![\s\\])\1(?![\w*])")
_UNBROKEN = re.compile(r"(?:`[^`]*`|\[[^\]]*\]\([^)]*\)|\S)+")
_STARTS_A_BLOCK = re.compile(r"[-+*=_]+$|#{1,6}$|\d+[.)]$|[>|<]|```|~~~")
_HARD_BREAK = re.compile(r"(?:  |\\)\n(?!\Z)|\n\s*\n|```|~~~|\n\s*(?:[-*+]|\d+[.)]) ")
_OTHER_MARK = {"*": "_", "_": "*", "**": "__", "__": "**"}
_USUAL_WIDTHS = (80, 100, 120, 72, 88, 79)
_SPACED_WORD = re.compile(rf"\s*{_UNBROKEN.pattern}")
_NARROWEST, _MOST_MISFITS = 40, 0.15
_UNWRAPPED = 1_000_000
_PROSE = ("paragraph", "item")


@dataclass(frozen=True)
class MarkdownStyle:
    """Only what is known to differ. The default changes nothing."""

    differs: bool = False
    marks: dict[str, str] = field(default_factory=dict)  # `*` and `**`, or `_` and `__`: what they become
    bullets: dict[str, str] = field(default_factory=dict)
    rewraps: bool = False
    width: int | None = None
    pads_tables: bool | None = None
    counts_steps: bool = True
    gaps: dict[tuple[str, str], str] = field(default_factory=dict)  # between two kinds of rule

    def applied(self, rule: Rule, was: Rule | None) -> str:
        """The rule's text in this style. `was` is its earlier wording, as the document has that."""
        text = rule.text
        if not self.differs or rule.kind in ("code", "html", "other") or "```" in rule.wording:
            return text
        if self.marks:
            text = _with_marks(text, self.marks)
        if rule.kind == "item" and (start := ITEM_START.match(text)):
            text = start[1] + self.bullets.get(start[2], start[2]) + text[start.end(2) :]
        if rule.kind == "row" and rule.role == "rule" and self.pads_tables is False:
            return f"{lead_of(text, rule)}| {' | '.join(cells_of(text))} |\n"
        if not self.rewraps or not _can_wrap(rule):
            return text
        if was and was.kind == rule.kind and was.key != rule.key and _can_wrap(was):
            text = _with_new_words(was, text)
        return _wrapped(text, rule, self.width) if self.width else text


def style_of(document: Document, pairs: Iterable[tuple[Rule, Rule]]) -> MarkdownStyle:
    """Each pair is a rule of the document, and that rule in the other version."""
    same = [(own, other) for own, other in pairs if own.key == other.key and own.text and not own.node]
    respelt = [(own, other) for own, other in same if own.text != other.text]
    respaced = [own for own, other in same if own.gap != other.gap and _is_after_the_same(own, other)]
    if not respelt and not respaced:
        return MarkdownStyle()
    padding = [len(own.text) - len(other.text) for own, other in respelt if own.kind == "row"]
    is_rewrapped = any(_can_wrap(own) and _line_lengths(own) != _line_lengths(other) for own, other in respelt)
    return MarkdownStyle(
        differs=True,
        marks=_only_marks(document) | _changed_marks(same),
        bullets=_changed_bullets(same),
        rewraps=is_rewrapped,
        width=_width(document) if is_rewrapped else None,
        pads_tables=sum(padding) > 0 if padding else None,
        gaps=_usual_gaps(document, {kinds_around(rule.previous, rule) for rule in respaced}),
    )


def _changed_marks(same: list[tuple[Rule, Rule]]) -> dict[str, str]:
    marks = (zip(_marks(other.text), _marks(own.text), strict=False) for own, other in same if own.kind != "code")
    return _usual_changes(pair for found in marks for pair in found)


def _changed_bullets(same: list[tuple[Rule, Rule]]) -> dict[str, str]:
    starts = ((ITEM_START.match(own.text), ITEM_START.match(other.text)) for own, other in same if own.kind == "item")
    return _usual_changes((other[2], own[2]) for own, other in starts if own and other and own[2] in "-*+")


def _is_after_the_same(own: Rule, other: Rule) -> bool:
    return bool(own.previous and other.previous and own.previous.key == other.previous.key)


def _usual_changes(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What each mark mostly becomes, if that is another of its length."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for old, new in pairs:
        seen[old][new] += 1
    usual = {old: counts.most_common(1)[0][0] for old, counts in seen.items()}
    return {old: new for old, new in usual.items() if new != old and len(new) == len(old)}


def _only_marks(document: Document) -> dict[str, str]:
    """Where the document always uses one of two marks, the other becomes that."""
    used = {mark for rule in document.rules if rule.kind != "code" for mark in _marks(rule.text)}
    return {other: mark for mark, other in _OTHER_MARK.items() if mark in used and other not in used}


def kinds_around(above: Rule | None, below: Rule) -> tuple[str, str]:
    return above.kind if above else "", below.kind


def _usual_gaps(document: Document, changed: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Between the kinds whose spacing has changed, if the document always has the same there."""
    seen: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for rule in document.rules:
        seen[kinds_around(rule.previous, rule)].add(rule.gap)
    return {kinds: gaps.pop() for kinds, gaps in seen.items() if kinds in changed and len(gaps) == 1}


def _outside_code(text: str) -> str:
    return CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)


def _marks(text: str) -> list[str]:
    return [found[1] for found in _EMPHASIS.finditer(_outside_code(text))] if "*" in text or "_" in text else []


def _with_marks(text: str, marks: dict[str, str]) -> str:
    for found in _EMPHASIS.finditer(_outside_code(text)):
        mark = marks.get(found[1], found[1])
        text = text[: found.start()] + mark + text[found.start(2) : found.end(2)] + mark + text[found.end() :]
    return text


def columns(text: str) -> int:
    """How wide it is on a screen."""
    return len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(one) in "WF" for one in text))


def _can_wrap(rule: Rule) -> bool:
    return rule.kind in _PROSE and not _HARD_BREAK.search(rule.text)


def _line_lengths(rule: Rule) -> list[int]:
    return [len(line.split()) for line in rule.text.splitlines()]


def _width(document: Document) -> int | None:
    """The width at which the document is wrapped, if it is that of a program's wrapping."""
    widths, overflows = [], []
    for rule in filter(_can_wrap, document.rules):
        rows = rule.text.splitlines()
        if columns(rule.text) > len(rule.text):  # Chinese has no spaces to show where it could have been broken
            continue
        widths += [columns(row) for row in rows if len(_UNBROKEN.findall(row.lstrip("-*+ "))) > 1]
        overflows += [columns(f"{row} {_UNBROKEN.findall(after)[0]}") for row, after in pairwise(rows) if after.strip()]
    if not overflows:
        return _UNWRAPPED

    def misfits(width: int) -> int:
        return sum(found > width for found in widths) + sum(found <= width for found in overflows)

    best = min((*_USUAL_WIDTHS, max([_NARROWEST, *widths])), key=misfits)
    return best if misfits(best) <= _MOST_MISFITS * len(overflows) else None


def lead_of(text: str, rule: Rule) -> str:
    """Its indentation and list marker."""
    start = ITEM_START.match(text) if rule.kind == "item" else None
    return start[0] if start else text[: len(text) - len(text.lstrip())]


def _with_new_words(was: Rule, text: str) -> str:
    """The text, with the words that it has kept spelled and wrapped as they were."""
    old, new = (_SPACED_WORD.findall(one[len(lead_of(one, was)) :]) for one in (was.text, text))
    for hunk in reversed(hunks(*([wording_of(word) for word in side] for side in (old, new)))):
        old[hunk.start : hunk.end] = [f" {word.strip()}" for word in new[hunk.new_start : hunk.new_end]]
    body = "".join(word if word[0].isspace() else f" {word}" for word in old).strip()
    return f"{lead_of(was.text, was)}{body}\n"


def _wrapped(text: str, rule: Rule, width: int) -> str:
    lead = lead_of(text, rule)
    words: list[str] = []
    for word in _UNBROKEN.findall(re.sub(r"\s*\n\s*", " ", text[len(lead) :])):
        if words and _STARTS_A_BLOCK.match(word):
            words[-1] += f" {word}"
        else:
            words.append(word)
    rows = [lead + "".join(words[:1])]
    for word in words[1:]:
        if columns(rows[-1]) + 1 + columns(word) <= width:
            rows[-1] += f" {word}"
        else:
            rows.append(" " * len(lead) + word)
    return "".join(f"{row}\n" for row in rows)
