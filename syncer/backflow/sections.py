"""Put rules into a named section of a Markdown text."""

import re
from collections.abc import Collection
from textwrap import indent

from syncer import likeness
from syncer.backflow.refusal import Refused
from syncer.formats.document import Document, Piece, Rule, ScopeError
from syncer.formats.documents import write_document
from syncer.formats.labels import Reach, is_label
from syncer.formats.markdown import read_markdown
from syncer.formats.markdown_lists import is_step
from syncer.formats.wording import wording_of

LIST_MARKER = re.compile(r" *(?:(?:[-*+]|\d{1,9}[.)]) +)?")
_NAME = "The rule"


def heading_name(typed: str) -> str:
    return " ".join(re.sub(r"^\s*#+\s", "", typed).split())


def split_heading(heading: str) -> tuple[str, str]:
    """Of `Outer > Inner`, both. A plain heading has no outer one."""
    *outer, inner = (name.strip() for name in re.split(r"\s[>›]\s", heading))
    return " > ".join(outer), inner


def find_section(document: Document, heading: str) -> Rule | None:
    """By its heading, in any letter case and with or without its number. `Outer > Inner` tells two of a name apart."""
    sections = [rule for rule in document.rules if heading and rule.kind == "heading" and rule.role != "title"]
    for names in dict.fromkeys([(heading,), tuple(re.split("[>›]", heading))]):
        wanted = list(map(_comparable, names))
        found = [one for one in sections if _is_named(one, wanted)]
        if len(found) > 1:
            spelled = " or ".join(f'"{" > ".join((*one.headings, one.name)[-2:])}"' for one in found[:3])
            raise Refused(f"several sections are called {heading}; name one as {spelled}")
        if found:
            return found[0]
    return None


def may_have_section(text: str, heading: str) -> bool:
    """Quicker than reading the text."""
    folded = text.casefold()
    return all(word in folded for word in _comparable(re.split("[>›]", heading)[-1]).split() if word.isascii())


def _is_named(section: Rule, wanted: list[str]) -> bool:
    """What stands before a colon is name enough."""
    *outer, own = wanted
    names = (section.label, re.split("[:：]", section.label)[0])
    above = section.scope[len(section.scope) - len(outer) :]
    return own in map(_comparable, names) and list(map(_comparable, above)) == outer


def _comparable(heading: str) -> str:
    spelled = likeness.without_numbering(wording_of(heading)).casefold()
    return " ".join(re.findall(r"[^\W_]+[+#]*", spelled)) or heading.strip()


def is_projects_section(rule: Rule) -> bool:
    """Whether it is a section that holds a project block."""
    return rule.kind == "heading" and any(child.owner == "project" for child in rule.children)


def in_other_words(rule: str, words: str) -> str:
    """The words, indented and marked as the rule is."""
    start = _marker_of(rule)
    return start + indent(words_of(words), " " * len(start)).lstrip() + "\n"


def words_of(rule: str) -> str:
    """Without its marker and indentation."""
    start = _marker_of(rule)
    return re.sub(rf"(?m)^ {{1,{len(start)}}}", "", rule.removeprefix(start)).strip() if start else rule.strip()


def _marker_of(text: str) -> str:
    found = LIST_MARKER.match(text)
    return found[0] if found else ""


def pieces_of(rule: Rule) -> Piece:
    return Piece(rule, rule, None, [pieces_of(child) for child in rule.children])


def written(root: Piece, document: Document) -> str:
    try:
        return write_document(root, document, [])
    except ScopeError as error:
        raise Refused(f"{error}; write it into the file yourself") from error


class SectionWriter:
    """Adds rules to one section of a text: at its end, or above a label that would seem to speak of them.

    A section that is not there yet goes to the end of its outer one, or else above the project's own one and above
    those named in `above`.
    """

    def __init__(self, text: str, heading: str, above: Collection[str] = ()) -> None:
        self._document, self._is_changed = read_markdown(text, _NAME), False
        self._root = pieces_of(self._document.root)
        self._section = self._piece_for(heading, above)

    def _piece_for(self, heading: str, above: Collection[str]) -> Piece:
        if found := find_section(self._document, heading):
            return next(piece for piece in self._root.descendants() if piece.rule is found)
        outer, inner = split_heading(heading)
        parent = self._piece_for(outer, above) if outer else self._root
        siblings = [child.rule for child in parent.children]
        levels = [rule.level for rule in siblings if rule.kind == "heading" and rule.role != "title"]
        level = min(max(min(levels, default=0), parent.rule.level + 1, 2), 6)
        section = _new_piece(read_markdown(f"{'#' * level} {inner}\n", _NAME).rules[0])
        later = (at for at, rule in enumerate(siblings) if is_projects_section(rule) or rule.name in above)
        parent.children.insert(next(later, len(siblings)), section)
        return section

    def add(self, rules: str) -> bool:
        """Unless it has them. Returns whether the section lacked them to begin with."""
        new = read_markdown(rules, _NAME).root.children
        is_added = _add(self._section, new)
        self._is_changed |= is_added
        return is_added or _add(pieces_of(self._section.rule), new)

    def text(self) -> str:
        return written(self._root, self._document) if self._is_changed else self._document.text


def _new_piece(rule: Rule) -> Piece:
    return Piece(rule, None, rule, [_new_piece(child) for child in rule.children])


def is_independent(rule: Rule) -> bool:
    """Whether it means the same in any order of its siblings, as a step, a paragraph or a label does not."""
    is_a_bullet = rule.kind == "item" and not is_step(rule)
    return rule.kind == "heading" or ((is_a_bullet or rule.kind == "row") and not is_label(rule))


def _add(parent: Piece, rules: list[Rule]) -> bool:
    """Rules that depend on their order are added as they are, all or none. Returns whether anything was new."""
    if len(rules) != 1 and all(map(is_independent, rules)):
        added = [_add(parent, [rule]) for rule in rules]
        return any(added)
    first, places = rules[0], _free_places(parent.children, rules[0])
    for at in places:
        there = parent.children[at : at + len(rules)]
        if not there or there[0].rule.key != first.key:
            continue
        if _are_the_same(there, rules):
            return False
        inner = [*first.children, *(child.rule for child in there[0].children)]
        if len(rules) == 1 and (first.kind == "heading" or all(map(is_independent, inner))):
            return _add(there[0], first.children)
    parent.children[places[-1] : places[-1]] = map(_new_piece, rules)
    return True


def _free_places(siblings: list[Piece], rule: Rule) -> list[int]:
    """Those at which no label would speak of the rule."""
    places, reach = [0], Reach()
    for at, sibling in enumerate(siblings, 1):
        if sibling.rule.kind == "heading" and rule.kind != "heading":
            break
        reach = reach.past(sibling.rule)
        if not reach.labels or not reach.over(rule):
            places.append(at)
    return places


def _are_the_same(pieces: list[Piece], rules: list[Rule]) -> bool:
    pairs = zip(pieces, rules, strict=True)
    return len(pieces) == len(rules) and all(
        piece.rule.key == rule.key and _are_the_same(piece.children, rule.children) for piece, rule in pairs
    )
