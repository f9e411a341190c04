"""A document cut into the passages that a search can return."""

import math
import re
from collections.abc import Iterator

from syncer.formats.document import Rule
from syncer.formats.history import CONTEXT_FILE, read_history
from syncer.recall.corpus import Passage, PassageLocation
from syncer.text import ends_in_colon, lines

_PASSAGE_CHARACTERS = 900
_LEAD_LINES = 20
_CONTEXT_CHARACTERS = 300  # of a heading or lead, which is indexed again with each passage under it
_MARKER = re.compile(r"(?i)\s*<!--\s*/?\s*wf:[^>]*-->\s*")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/=]{16,}|END [A-Z0-9 ]*PRIVATE KEY")
_PAST_BY_NAME = re.compile(r"(?i)(^|/)(change-?log|history|archived?|deprecated|更新日志|归档)(/|\.\w+$)")
_SUPERSEDED = re.compile(r"(?im)^\W*(status\W+(superseded|deprecated|rejected)|superseded by|状态\W+已?(废弃|被取代))")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def without_secrets(body: str) -> list[str]:
    """The lines, with each one that holds a secret left blank."""
    from syncer.hazards import scan as hazards

    found = lines(body)
    for hazard in hazards.secrets(body):
        found[hazard.line - 1] = "\n"
        at = hazard.line
        while "private key" in hazard.what and at < len(found) and _KEY_BODY.search(found[at]):
            found[at] = "\n"
            at += 1
    return found


def passages(path: str, body: str, *, is_story: bool = False) -> list[Passage]:
    """One a rule; more for a long one. Headings and front matter only say what the passages under them are about."""
    from syncer.formats.markdown import rules

    saved, shown = lines(body), without_secrets(body)
    past_from = _start_of_the_past(path, body)
    found: list[Passage] = []
    heading, title, outer = None, "", path
    secret_headings: set[str] = set()
    lead: int | None = None  # the passage that introduces the list or table that we are in
    for rule in rules(body, path):
        if rule.kind not in ("item", "row", "code"):
            lead = None
        if rule.kind == "heading":
            if shown[rule.start : rule.end] != saved[rule.start : rule.end]:
                secret_headings.add(rule.name)
            title = shown[rule.start][:_CONTEXT_CHARACTERS]
            outer = " ".join([path, *(name for name in rule.headings if name not in secret_headings)])
            heading = rule.start if title.strip() else None
        if _says_nothing(rule):
            continue
        above = outer if lead is None else f"{outer} {found[lead].text[:_CONTEXT_CHARACTERS]}"
        for start, end in _pieces(shown, rule):
            place = PassageLocation(path, start, end, heading, "", start >= past_from)
            text = _LINK_TARGET.sub("]", "".join(shown[start:end]))
            found.append(Passage(place, text, title, above[:_CONTEXT_CHARACTERS]))
        if lead is not None:
            found[lead] = _reaching(found[lead], rule.end, shown, saved)
        elif _leads_in(rule, shown) and found and found[-1].place.end == rule.end:
            lead = len(found) - 1
    return _with_what_follows(found, shown, saved) if is_story else found


def _with_what_follows(found: list[Passage], shown: list[str], saved: list[str]) -> list[Passage]:
    """In a story, the cure comes after the symptom that was searched for."""
    longer = []
    for at, passage in enumerate(found):
        longer.append(passage)
        for following in found[at + 1 : at + _LEAD_LINES]:
            longer[-1] = _reaching(longer[-1], max(following.place.end, longer[-1].place.end), shown, saved)
    return longer


def _says_nothing(rule: Rule) -> bool:
    return rule.kind in ("heading", "front_matter") or ("<!--" in rule.text and bool(_MARKER.fullmatch(rule.text)))


def _start_of_the_past(path: str, body: str) -> float:
    """The line from which a document tells what once happened, rather than what holds today."""
    if _PAST_BY_NAME.search(path) or _SUPERSEDED.search(body, 0, _PASSAGE_CHARACTERS):
        return 0
    entries = read_history(body).entries if path == CONTEXT_FILE else []
    return entries[0].line if entries else math.inf


def _pieces(shown: list[str], rule: Rule) -> Iterator[tuple[int, int]]:
    """Runs of lines with no blank one, so that a secret's line is never inside a passage."""
    start, size = rule.start, 0
    for at in range(rule.start, rule.end + 1):
        blank = at == rule.end or not shown[at].strip()
        if blank or size + len(shown[at]) > _PASSAGE_CHARACTERS:
            if start < at:
                yield start, at
            start, size = (at + 1 if blank else at), 0
        size += 0 if blank else len(shown[at])


def _leads_in(rule: Rule, shown: list[str]) -> bool:
    return rule.kind == "row" or (rule.kind == "paragraph" and ends_in_colon(shown[rule.end - 1]))


def _reaching(lead: Passage, end: int, shown: list[str], saved: list[str]) -> Passage:
    """A sentence that ends in a colon, or a table's header, says nothing alone: it is shown with what follows."""
    start = lead.place.start
    if end - start > _LEAD_LINES or shown[start:end] != saved[start:end]:
        return lead
    fits = sum(map(len, shown[start:end])) <= _PASSAGE_CHARACTERS
    return lead._replace(place=lead.place._replace(end=end)) if fits else lead
