"""Merge edits to different sentences of a paragraph or cells of a row, but never two edits within one."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from syncer.diff import Hunk, hunks, words
from syncer.merge.edits import edits, is_insertion, is_one_line, is_rewrite
from syncer.merge.guards import cell_count, two_wordings
from syncer.merge.outline import marker
from syncer.merge.regions import applied, regions

_TOKEN = re.compile(r"[A-Za-z0-9_]+|\s+|.", re.DOTALL)
_NUMBER = re.compile(r"[ \t]*[0-9]{1,9}[.)] +")
_SEPARATOR = re.compile(r", | · |、")
_NAMES, _NAME_WORDS = 3, 3
_CELL_EDGE = re.compile(r"((?<!\\)\|)")
_CODE_OR_STOP = re.compile(
    r"`[^`]*+`|\b(?:e\.g|i\.e|vs|etc|cf)\.|(?P<stop>[.!?][*_\")]*+(?=\s+[^\sa-z])|;(?=\s)|[。！？；][*_”）]*+)"
)


def ends_sentence(line: str) -> bool:
    """Whether a line ends with a stop, or with the two spaces that break a line in Markdown."""
    return line.rstrip('*_")”） \n').endswith(tuple(".!?:;。！？：；")) or line.endswith("  \n")


def covering(base: str, ours: str, theirs: str) -> str | None:
    """The side that has already made, to the letter, every edit that the other made."""
    old = _TOKEN.findall(base)
    mine, new = (
        {(hunk.start, hunk.end, *side[hunk.new_start : hunk.new_end]) for hunk in hunks(old, side)}
        for side in map(_TOKEN.findall, (ours, theirs))
    )
    return ours if new <= mine else theirs if mine <= new else None


def merge_row(base: str, ours: str, theirs: str) -> str | None:
    if not 0 < cell_count(base) == cell_count(ours) == cell_count(theirs):
        return None
    cells = [_merge_cell(*cell) for cell in zip(*map(_CELL_EDGE.split, (base, ours, theirs)), strict=True)]
    return None if None in cells else "".join(filter(None, cells))


def _merge_cell(base: str, ours: str, theirs: str) -> str | None:
    if (text := _merge_piece(base, ours, theirs)) is not None:
        return text
    text = merge_sentences(*(f"{cell.rstrip()}\n" for cell in (base, ours, theirs)))
    return text and text[:-1] + ours[len(ours.rstrip()) :]


def merge_sentences(base: str, ours: str, theirs: str) -> str | None:
    """The text of one rule, however each side has wrapped it."""
    old, mine, new = map(_sentences, (base, ours, theirs))
    own, other = ([edit for hunk in hunks(old, side) for edit in edits(hunk, old, side)] for side in (mine, new))
    if _inserts_beside_a_rewrite(own, other, old, new) or _inserts_beside_a_rewrite(other, own, old, mine):
        return None
    merged: list[str] = []
    only: tuple[list[str], list[str]] = [], []
    at = 0
    for region in regions(own, other, touching=False):
        left, right = region.view(region.ours, old, mine), region.view(region.theirs, old, new)
        piece = _merge_piece("".join(old[region.start : region.end]), "".join(left), "".join(right))
        if piece is None:
            return None
        if not (region.ours and region.theirs):
            only[not region.ours].extend(left if region.ours else right)
        merged += [*old[at : region.start], piece]
        at = region.end
    if not all(map(is_one_line, own + other)) and two_wordings(*only):
        return None
    text = "".join([*merged, *old[at:]])
    return text if text.endswith("\n") else None


def _inserts_beside_a_rewrite(own: list[Hunk], other: list[Hunk], old: Sequence[str], new: Sequence[str]) -> bool:
    places = {edit.start for edit in own if is_insertion(edit)}
    return any(
        not is_insertion(edit) and places & {edit.start, edit.end} and is_rewrite(edit, old, new) for edit in other
    )


def _merge_piece(base: str, ours: str, theirs: str) -> str | None:
    """One sentence or cell. A side that changed only its spacing gives way."""
    if ours == base or theirs in (base, ours):
        return theirs if ours == base else ours
    if theirs.split() in (base.split(), ours.split()):
        return ours if theirs.split() == ours.split() else _respaced(base, ours, theirs)
    if ours.split() == base.split():
        return _respaced(base, theirs, ours)
    if all(map(_NUMBER.fullmatch, (base, ours, theirs))):  # the side that renumbered further has the other's steps too
        old, mine, new = (int(text.strip(".) \t")) for text in (base, ours, theirs))
        return ours if abs(mine - old) >= abs(new - old) else theirs
    return covering(base, ours, theirs) or _enumeration(base, ours, theirs)


def _respaced(base: str, edited: str, spaced: str) -> str:
    """The edited text after the other side's space or line break, if that is new."""
    old, own, other = (text[: len(text) - len(text.lstrip())] for text in (base, edited, spaced))
    return other + edited.lstrip() if own == old and edited else edited


def _enumeration(base: str, ours: str, theirs: str) -> str | None:
    """A long list of short names, to which each side has only added names."""
    separators = Counter(_SEPARATOR.findall(base)).most_common(1)
    separator = separators[0][0] if separators else "\n"
    old, *sides = (_items(text, separator) for text in (base, theirs, ours))
    added: list[tuple[int, int, list[str]]] = []
    for side in sides:
        for hunk in hunks(old, side):
            around = old[max(1, hunk.start - _NAMES) : min(len(old) - 1, hunk.start + _NAMES)]
            if not is_insertion(hunk) or not 0 < hunk.start < len(old) or sum(map(_is_name, around)) < _NAMES:
                return None
            added.append((hunk.start, hunk.end, side[hunk.new_start : hunk.new_end]))
    names = [words(item)[:_NAME_WORDS] for *_, items in added for item in items]
    if not all(names) or len(set(map(tuple, names))) < len(names):
        return None
    *items, ending = applied(old, added)
    return separator.join(items) + ending


def _items(text: str, separator: str) -> list[str]:
    """The items, and last whatever punctuation ends the list."""
    listed = text.rstrip(".。;；… \n")
    return [*listed.split(separator), text[len(listed) :]]


def _is_name(item: str) -> bool:
    return item.lstrip().startswith("`") or len(words(item)) <= _NAME_WORDS


def _sentences(text: str) -> Sequence[str]:
    """The list marker, each sentence with the space before it, and the end of the line."""
    start, end = len(marker(text)), len(text.rstrip())
    stops = [match.end() for match in _CODE_OR_STOP.finditer(text, start, end) if match["stop"]]
    cuts = sorted({0, min(start, end), *stops, end, len(text)})
    return [text[first:last] for first, last in pairwise(cuts)]
