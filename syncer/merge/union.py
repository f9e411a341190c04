"""Keep what both sides inserted at one place, with what they share standing once."""

import re
from collections import Counter
from itertools import pairwise

from syncer.diff import words
from syncer.merge.guards import shape, two_wordings
from syncer.merge.order import interleave
from syncer.merge.outline import BLANK, ITEM, PARAGRAPH, WITHIN, Piece
from syncer.merge.sentences import ends_sentence

_UNFINISHED_CODE = re.compile(
    r"(?m)[\\,:;{}\[\](|&]$|^\s*(?:[)}\]]|```|~~~)|\b(?:then|else|fi|do|done|end|return|exit)$"
)
_LONG_SECTION = 20  # words
_SAME_SECTION = 0.85
_STEP_NUMBER = re.compile(r"^\d+(?=[.)] )")
_LISTED = ("item", "row")


def union(ours: Piece, theirs: Piece) -> list[str] | None:
    """The lines of both, or None if they cannot stand together."""
    if not ours.filled or not theirs.filled:
        return (theirs if theirs.filled else ours).lines
    if (longer := containing(ours.lines, theirs.lines)) or not ours.side.is_prose:
        return longer
    pieces = _united(ours.trimmed(), theirs.trimmed())
    if not pieces:
        return None
    first, last = (ours if piece.side is ours.side else theirs for piece in (pieces[0], pieces[-1]))
    united = first.side.lines[first.start : first.filled[0]] + pieces[0].lines
    for previous, piece in pairwise(pieces):
        united += _between(previous, piece) + piece.lines
    return united + last.side.lines[last.filled[-1] + 1 : last.end]


def containing(ours: list[str], theirs: list[str]) -> list[str] | None:
    """The side that has all the lines of the other, in order, if one does."""
    for longer, shorter in ((ours, theirs), (theirs, ours)):
        remaining = map(_unnumbered, longer)
        if all(_unnumbered(line) in remaining for line in shorter if line.strip()):
            return longer
    return None


def _unnumbered(line: str) -> str:
    return _STEP_NUMBER.sub("1", line.rstrip())


def _united(ours: Piece, theirs: Piece) -> list[Piece] | None:
    if not ours.filled or not theirs.filled:
        return [piece for piece in (ours, theirs) if piece.filled]
    rank = min(ours.rank, theirs.rank)
    (our_lead, *mine), (their_lead, *new) = ours.split(rank), theirs.split(rank)
    own, other = _by_name(mine), _by_name(new)
    # What a project block holds already need not come a second time.
    private = {line for piece in mine if piece.start in ours.side.private for line in piece.lines}
    other = {name: piece for name, piece in other.items() if name in own or not private.issuperset(piece.lines)}
    only_ours = [piece for name, piece in own.items() if name not in other]
    only_theirs = [piece for name, piece in other.items() if name not in own]
    if only_ours and only_theirs and not _can_stand_together(only_ours, only_theirs):
        return None
    groups = [_united(our_lead, their_lead)]
    for name in interleave(list(own), list(other)):
        left, right = own.get(name), other.get(name)
        groups.append(_same_start(left, right) if left and right else [left or other[name]])
    return None if None in groups else [piece for group in groups for piece in group or ()]


def _by_name(pieces: list[Piece]) -> dict[tuple[str, int], Piece]:
    seen: Counter[str] = Counter()
    named = {}
    for piece in pieces:
        name = piece.name()
        seen[name] += 1
        named[name, seen[name]] = piece
    return named


def _same_start(ours: Piece, theirs: Piece) -> list[Piece] | None:
    """Two pieces that open with the same rule. Two sections that share no more than their title are at odds."""
    mine, new = (Piece(piece.side, piece.first_rule().end, piece.end).trimmed() for piece in (ours, theirs))
    if ours.rank < PARAGRAPH and mine.filled and new.filled and not mine.shares_a_line(new):
        return None
    rest = _united(mine, new)
    return None if rest is None else [ours.first_rule(), *rest]


def _can_stand_together(ours: list[Piece], theirs: list[Piece]) -> bool:
    one, two = ours[0], theirs[0]
    if one.rank >= WITHIN and not all(map(_stands_alone, ours + theirs)):
        return False
    kinds = {piece.side.kinds[piece.start] for piece in (one, two)}
    if len(kinds) == 1 and kinds <= {*_LISTED} and shape(one.lines[0]) != shape(two.lines[0]):
        return False
    if one.rank < PARAGRAPH:
        return not _one_section_in_two_wordings(ours, theirs)
    return not two_wordings((piece.text for piece in ours), (piece.text for piece in theirs))


def _one_section_in_two_wordings(ours: list[Piece], theirs: list[Piece]) -> bool:
    """Sections with different titles may well share a step or two, so more must be alike than for single rules."""
    if not {tuple(words(piece.name())) for piece in ours}.isdisjoint(tuple(words(piece.name())) for piece in theirs):
        return True
    mine, new = ([piece.text for piece in side if len(words(piece.text)) >= _LONG_SECTION] for side in (ours, theirs))
    if two_wordings(mine, new, _SAME_SECTION):
        return True
    # Titles with numbers are versions or dates, which are alike by nature.
    mine, new = ([p.name() for p in side if not any(map(str.isdigit, p.name()))] for side in (ours, theirs))
    return two_wordings(mine, new)


def _stands_alone(piece: Piece) -> bool:
    """Whether a line inside a rule is complete in itself: a sentence, or code that opens and closes nothing."""
    text, side = piece.text, piece.side
    if side.kinds[piece.start] == "code":
        above = side.lines[piece.start - 1]
        return not _UNFINISHED_CODE.search(text if above.lstrip().startswith(("```", "~~~")) else above + text)
    return all(map(ends_sentence, (side.lines[piece.start - 1], text)))


def _between(previous: Piece, piece: Piece) -> list[str]:
    """The blank lines that set two pieces apart."""
    side = piece.side
    if previous.side is side and previous.end <= piece.start and not Piece(side, previous.end, piece.start).filled:
        return side.lines[previous.end : piece.start]
    blank_after = previous.end == len(previous.side.lines) or previous.side.ranks[previous.end] == BLANK
    blank_before = piece.start == 0 or side.ranks[piece.start - 1] == BLANK
    if previous.side.kinds[previous.end - 1] == side.kinds[piece.start] in _LISTED:
        return ["\n"] * (blank_after and blank_before)
    return ["\n"] * (blank_before or side.ranks[piece.start] <= ITEM)
