"""Put rules into a named section of a Markdown text."""

import re
from collections.abc import Collection
from textwrap import indent

from syncer import likeness
from syncer.backflow.refusal import Refused
from syncer.formats.document import Document, Piece, Rule, ScopeError
from syncer.formats.documents import write_document
from syncer.formats.markdown import read_markdown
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


def with_rules(text: str, heading: str, rules: str, above: Collection[str] = ()) -> str:
    """The rules go to the end of the section, unless it has them.

    A section that is not there yet goes to the end of its outer one, or else above the project's own one and above
    those named in `above`.
    """
    document = read_markdown(text, _NAME)
    root = pieces_of(document.root)
    if section := find_section(document, heading):
        parent = next(piece for piece in root.descendants() if piece.rule is section)
        return written(root, document) if _graft(parent, read_markdown(rules, _NAME).root.children) else text
    missing: list[str] = []
    while heading and not (section := find_section(document, heading)):
        heading, inner = split_heading(heading)
        missing.insert(0, inner)
    parent = next((piece for piece in root.descendants() if piece.rule is section), root)
    levels = [rule.level for rule in parent.rule.children if rule.kind == "heading" and rule.role != "title"]
    level = max(min(levels, default=0), parent.rule.level + 1, 2)
    headings = "".join(f"{'#' * min(level + depth, 6)} {name}\n\n" for depth, name in enumerate(missing))
    (new, *_) = read_markdown(headings + rules, _NAME).root.children
    later = (at for at, one in enumerate(parent.rule.children) if is_projects_section(one) or one.name in above)
    parent.children.insert(next(later, len(parent.children)), _new_piece(new))
    return written(root, document)


def _new_piece(rule: Rule) -> Piece:
    return Piece(rule, None, rule, [_new_piece(child) for child in rule.children])


def _graft(parent: Piece, rules: list[Rule]) -> bool:
    """Returns whether anything was new. A step that the rules have twice is added twice."""
    unmatched, is_new = list(parent.children), False
    for rule in rules:
        if same := next((child for child in unmatched if child.rule.key == rule.key), None):
            unmatched.remove(same)
            is_new |= _graft(same, rule.children)
        else:
            parent.children.append(_new_piece(rule))
            is_new = True
    return is_new
