"""Labels: lines such as `**Never**`, `❌ Bad` or `<forbidden>`, which seem to speak of what follows them.

Markdown does not say how far one reaches, so it is no scope. It can only turn a merge or a share into a stop.
The same goes for conditions: the keys of front matter that say where or when an agent loads the file.
"""

import re
from typing import NamedTuple

from syncer.formats.document import Document, Rule
from syncer.formats.markdown import is_lead_in
from syncer.text import ends_in_colon

_SENTENCE, _MARKED, _TAG = 1, 2, 3  # a label ends those of its own rank and below
_OPENING_TAG = re.compile(r"(?i)<(?!(?:br|hr|img|a|p|div|table|pre)\b)[a-z][\w-]*(?: [^<>]*)?(?<!/)>")
_CLOSING_TAG = re.compile(r"(?i)</[a-z][\w-]*>$")
_STANDS_OUT = re.compile(
    r"[^\w*]*\*\*[^*]+\*\*\W*(?:[(（][^)）]*[)）]\W*)?|\*[^*.。]+\*[:：]?|【[^】]+】[:：]?"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff][^.。!！]{1,40}"
)
_POINTS_DOWN = re.compile(r"(?i)\b(?:these|below)\b[^.。]{0,30}[.。]?$|(?:下面|这些)[^.。]{0,30}[.。]?$")
_LONGEST, _MOST_IN_FORCE = 200, 4
_CONDITIONS = (
    *("paths", "globs", "alwaysApply", "regex"),  # Claude Code, Cline, Cursor, Continue
    *("applyTo", "excludeAgent"),  # Copilot
    *("trigger", "triggers", "inclusion", "fileMatchPattern"),  # Windsurf, OpenHands, Kiro
)
_FILE_PATTERNS = ("paths", "globs", "applyTo", "fileMatchPattern")
_LISTED = re.compile(r"(?:\{[^{}]*\}|[^\s,\[\]\"'])+")
_EVERYWHERE = frozenset(["true", "always", "always_on", "**", "**/*"])


def _rank(rule: Rule) -> int:
    """0 for what is no label."""
    wording = rule.wording
    if rule.kind in ("item", "row"):  # an item without children, or a row of one cell, that divides the others
        divides = wording.endswith((":**", "：**") if rule.kind == "item" else "**") and not rule.children
        return _MARKED if divides and _STANDS_OUT.fullmatch(wording) else 0
    if rule.owner or rule.kind in ("heading", "code", "front_matter"):
        return 0
    if rule.kind == "html":
        opened = _OPENING_TAG.match(wording)
        return _TAG if opened and f"</{opened[0][1:-1].split()[0]}>" not in wording else 0
    if len(wording) > _LONGEST:
        return _SENTENCE if is_lead_in(rule) else 0
    if _STANDS_OUT.fullmatch(wording) and not is_a_sentence(rule):
        return _MARKED
    return _SENTENCE if is_lead_in(rule) or _POINTS_DOWN.search(wording) else 0


def is_a_sentence(rule: Rule) -> bool:
    """One in bold type is a rule, whatever else it may be."""
    return rule.wording.rstrip("*").endswith((".", "。", "!", "！"))


def is_label(rule: Rule) -> bool:
    return bool(_rank(rule))


def opens_with_a_label(text: str) -> bool:
    """For a block of several lines."""
    first = text.partition("\n")[0].lstrip("> \t").rstrip()
    return bool(_OPENING_TAG.fullmatch(first) or _STANDS_OUT.fullmatch(first) or ends_in_colon(first))


class Reach(NamedTuple):
    """The labels that are in force below a rule, the outermost first."""

    labels: tuple[Rule, ...] = ()
    is_fresh: bool = False  # nothing stands under the last one yet

    def over(self, rule: Rule) -> tuple[Rule, ...]:
        """Those that would speak of the rule if it came next."""
        if rule.kind == "heading" or (rule.kind == "html" and not is_label(rule) and rule.wording.startswith("</")):
            return ()
        ended = _MARKED if rule.wording == "---" else max(_rank(rule), _SENTENCE if rule.kind == "paragraph" else 0)
        return self.labels if self.is_fresh else tuple(label for label in self.labels if _rank(label) > ended)

    def past(self, rule: Rule) -> "Reach":
        if is_label(rule):
            return Reach((*self.over(rule), rule)[-_MOST_IN_FORCE:], not rule.children)
        if not self.labels or rule.role == "marker" or rule.wording.startswith("<!--"):
            return self
        return Reach() if _CLOSING_TAG.search(rule.wording) else Reach(self.over(rule))


class Labels:
    """For the Markdown documents of one comparison or merge."""

    def __init__(self) -> None:
        self._above: dict[Rule, Reach] = {}

    def above(self, rule: Rule) -> Reach:
        if rule not in self._above:
            reach = Reach()
            for sibling in rule.parent.children if rule.parent else [rule]:
                self._above[sibling], reach = reach, reach.past(sibling)
        return self._above[rule]

    def below(self, rule: Rule | None) -> Reach:
        return self.above(rule).past(rule) if rule else Reach()

    def of(self, rule: Rule) -> list[Rule]:
        """Also those of what it stands under."""
        return [label for one in (*rule.ancestors(), rule) for label in self.above(one).over(one)]


def is_condition(rule: Rule) -> bool:
    return rule.kind == "key" and not rule.node and rule.name in _CONDITIONS


def _condition_keys(document: Document) -> list[Rule]:
    return [key for first in document.root.children[:1] for key in first.children if is_condition(key)]


def _listed(key: Rule) -> frozenset[str]:
    value = re.sub(r"\s#.*", "", key.text.partition(":")[2])
    return frozenset(_LISTED.findall(value)) - {"-"}


def conditions_of(document: Document) -> dict[str, frozenset[str]]:
    """What each lists, however it is spelled. One that is empty, or that another makes idle, is none."""
    found = {key.name: listed for key in _condition_keys(document) if (listed := _listed(key))}
    if "globs" in found:
        found.pop("globs" if "true" in found.get("alwaysApply", ()) else "alwaysApply", None)
    return found


def is_wider(name: str, old: frozenset[str], new: frozenset[str]) -> bool:
    """Whether the condition still holds wherever it did, because it only gained patterns for more files."""
    return name in _FILE_PATTERNS and bool(old) and old <= new and not any(one.startswith("!") for one in new - old)


def limit_of(document: Document) -> Rule | None:
    """The condition for which the file's rules do not always hold, if there is one."""
    limits = {name for name, listed in conditions_of(document).items() if listed - _EVERYWHERE}
    return next((key for key in _condition_keys(document) if key.name in limits), None)
