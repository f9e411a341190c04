"""Where new text goes in the source, when several places would render it alike for this project.

They differ for other projects. Text goes into the branch that holds what it belongs to: its line, list or section.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from syncer.backflow.source import Source
from syncer.backflow.trace import Branches, Span, Trace
from syncer.formats.registry import is_markdown

_HEADING = re.compile(r"(#{1,6}) ")
_TABLE = re.compile(r"(\[)\[?[\w\"']")


@dataclass(frozen=True)
class Place:
    position: int
    order: int  # of the span
    text: str
    span: Span


def heading_pattern(path: str) -> re.Pattern[str]:
    return _HEADING if is_markdown(path) else _TABLE


def rotations(rendered: str, start: int, end: int, text: str) -> Iterator[tuple[int, str]]:
    """The shifts by which an insertion of `text` (or its removal) can slide over newlines, with the text there."""
    yield 0, text
    shift, moved = 0, text
    while moved.endswith("\n") and start + shift > 0 and rendered[start + shift - 1] == "\n":
        shift, moved = shift - 1, "\n" + moved[:-1]
        yield shift, moved
    shift, moved = 0, text
    while moved.startswith("\n") and rendered.startswith("\n", end + shift):
        shift, moved = shift + 1, moved[1:] + "\n"
        yield shift, moved


def best_place(
    path: str,
    trace: Trace,
    sources: Mapping[str, Source],
    position: int,
    text: str,
    bounds: tuple[tuple[int, int], int],
) -> Place | None:
    """`bounds` are the position and span order of the edit before, and the position of the next."""
    floor, ceiling = bounds
    places = [
        Place(position + shift, order, moved, span)
        for shift, moved in rotations(trace.text, position, position, text)
        for order, span in trace.touching(position + shift, position + shift)
        if span.kind == "literal" and floor <= (position + shift, order) and position + shift <= ceiling
    ]
    if not places:
        return None
    leads_in = _leads_into_what_follows(trace.text, position, text)
    differ = len({place.span.branches for place in places}) > 1
    home = _home(path, trace, position, text, leads_in) if differ else ()
    # What follows a block's closing marker is no part of that block's fragment.
    above = trace.text[max(0, position - 40) : position].rstrip()
    outside = above.endswith("-->") and "<!-- /wf:" in above and not leads_in
    # The line ends after a fragment, even that of its last line, may be those of the source that includes it.
    is_a_section = text.lstrip("\n").startswith(("# ", "## ")) and not outside
    before = position if is_a_section else _end_of_words(trace.text, position)
    neighbour = trace.at(position if leads_in else max(0, before - 1))
    first, last = min(places, key=lambda place: place.order).span, max(places, key=lambda place: place.order).span
    skipped = sources[first.source].literals[first.index + 1 : last.index] if first.source == last.source else []
    goes_last = leads_in or _would_adopt(path, text, "".join(literal.text for literal in skipped))

    def cost(place: Place) -> tuple[int, ...]:
        source, span = sources[place.span.source], place.span
        shared = len(_common(span.branches, home))
        return (
            len(span.branches) - shared if differ else 0,
            -shared,
            source.strips(span.index, place.position - span.start, place.text),
            (span.source != neighbour.source) != outside,
            -place.order if goes_last and not leads_in else 0,
            source.literals[span.index].raw != source.dialect.needs_escaping(text),
            abs(place.position - position),
            span.start == span.end,
            -place.order if leads_in else place.order,
        )

    return min(places, key=cost)


def _end_of_words(rendered: str, position: int) -> int:
    """Where the whitespace before the position starts."""
    while position and rendered[position - 1].isspace():
        position -= 1
    return position


def _would_adopt(path: str, text: str, unrendered: str) -> bool:
    """Whether lines that only other projects have would end up under the new text, were it put before them."""
    new, hidden = text.lstrip("\n"), unrendered.lstrip("\n")
    if not hidden.strip() or heading_pattern(path).match(hidden):
        return False
    return bool(heading_pattern(path).match(new)) or len(hidden) - len(hidden.lstrip()) > len(new) - len(new.lstrip())


def _common(one: Branches, other: Branches) -> Branches:
    return one[: next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(other))]


def _leads_into_what_follows(rendered: str, position: int, text: str) -> bool:
    """Whether it is the start of a line, or of a list, that is already there."""
    before = rendered[max(0, position - 2) : position]
    if not text.endswith("\n"):
        return not text.startswith("\n") and not rendered[rendered.rfind("\n", 0, position) + 1 : position].strip()
    return not before.strip("\n") and not text.endswith("\n\n") and rendered[position : position + 1] not in ("", "\n")


def _home(path: str, trace: Trace, position: int, text: str, leads_in: bool) -> Branches:
    rendered = trace.text

    def branches_of_line(start: int) -> Branches:
        line = rendered[start : start + 200]
        return trace.at(start + len(line) - len(line.lstrip())).branches

    if leads_in:
        last = rendered.find("\n\n", position) if "\n" in text else position + 1
        return _common(branches_of_line(position), trace.at(last - 1 if last > 0 else len(rendered) - 1).branches)
    above = rendered[:position]
    previous = trace.at(max(0, _end_of_words(rendered, position) - 1)).branches
    if not text.startswith("\n") and not above.endswith("\n"):
        return _common(branches_of_line(above.rfind("\n") + 1), previous)
    glued = not (above[len(above.rstrip()) :] + text[: len(text) - len(text.lstrip())]).count("\n") > 1
    parent = _parent_line(path, above.rstrip(), text.lstrip("\n"), glued)
    return () if parent is None else _common(branches_of_line(parent), previous)


def _parent_line(path: str, above: str, text: str, glued: bool) -> int | None:
    """The start of the line that the new lines stand under: a less indented one, their list's first, or a heading."""
    heading = heading_pattern(path)
    level = len(found[1]) if (found := heading.match(text)) else None
    indent = len(text) - len(text.lstrip())
    start = len(above) + 1
    for line in reversed(above.split("\n")):
        below, start = start, start - len(line) - 1
        found = heading.match(line)
        if found and (level is None or len(found[1]) < level):
            return start
        if level is None and line.strip() and len(line) - len(line.lstrip()) < indent:
            return start
        if level is None and glued and not indent and not line.strip():
            return below
    return 0 if glued and level is None else None
