"""Keep what both sides inserted at one place, with what they share standing once."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from syncer.documents.diff import hunks
from syncer.merge.guards import shape, two_wordings
from syncer.merge.order import interleave
from syncer.merge.outline import BLANK, ITEM, PARAGRAPH, WITHIN, Outline
from syncer.merge.sentences import ends_sentence

_UNFINISHED_CODE = re.compile(
    r"(?m)[\\,:;{}\[\](|&]$|^\s*(?:[)}\]]|```|~~~)|\b(?:then|else|fi|do|done|end|return|exit)$"
)
_LISTED = ("item", "row")


@dataclass(frozen=True, eq=False)
class Piece:
    """Some lines of one side."""

    side: Outline
    start: int
    end: int

    @property
    def lines(self) -> list[str]:
        return self.side.lines[self.start : self.end]

    @property
    def filled(self) -> list[int]:
        return [at for at in range(self.start, self.end) if self.side.lines[at].strip()]

    @property
    def heads(self) -> list[int]:
        """The lines at which it may be cut. A project block is never cut."""
        private = self.side.private
        return [at for at in self.filled if at == self.start or not (at in private and at - 1 in private)]

    @property
    def rank(self) -> int:
        return min((self.side.ranks[at] for at in self.heads), default=BLANK)

    def trimmed(self) -> "Piece":
        filled = self.filled
        return Piece(self.side, filled[0], filled[-1] + 1) if filled else Piece(self.side, self.start, self.start)

    def split(self, rank: int) -> "list[Piece]":
        """What stands before the first line of this rank, then each such line with what belongs under it."""
        cuts = [self.start, *(at for at in self.heads if self.side.ranks[at] == rank), self.end]
        return [Piece(self.side, start, end).trimmed() for start, end in pairwise(cuts)]

    def first_rule(self) -> "Piece":
        later = (at for at in self.heads[1:] if self.side.ranks[at] < WITHIN or self.rank >= WITHIN)
        return Piece(self.side, self.start, next(later, self.end)).trimmed()

    def name(self) -> str:
        return " ".join("".join(self.first_rule().lines).split())


def union(ours: Piece, theirs: Piece) -> list[str] | None:
    """The lines of both, or None if they cannot stand together."""
    if not ours.filled or not theirs.filled:
        return (theirs if theirs.filled else ours).lines
    if not ours.side.is_prose or max(ours.rank, theirs.rank) >= WITHIN:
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
        remaining = map(str.rstrip, longer)
        if all(line.rstrip() in remaining for line in shorter if line.strip()):
            return longer
    return None


def _united(ours: Piece, theirs: Piece, depth: int = 0) -> list[Piece] | None:
    if not ours.filled or not theirs.filled:
        return [piece for piece in (ours, theirs) if piece.filled]
    rank = min(ours.rank, theirs.rank)
    (our_lead, *mine), (their_lead, *new) = ours.split(rank), theirs.split(rank)
    own, other = _by_name(mine), _by_name(new)
    only_ours = [piece for name, piece in own.items() if name not in other]
    only_theirs = [piece for name, piece in other.items() if name not in own]
    if only_ours and only_theirs and not _can_stand_together(only_ours, only_theirs):
        return None
    groups = [_united(our_lead, their_lead)]
    for name in interleave(list(own), list(other), lambda _: True, lambda _: False):
        groups.append(_same_start(own[name], other[name]) if name in own and name in other else [(own | other)[name]])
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
    if ours.rank < PARAGRAPH and mine.filled and new.filled and not any(map(str.strip, {*mine.lines} & {*new.lines})):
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
    return not two_wordings(*(_statements(pieces) for pieces in (ours, theirs)))


def _stands_alone(piece: Piece) -> bool:
    """Whether a line inside a rule is complete in itself: a sentence, or code that opens and closes nothing."""
    text, side = "".join(piece.lines), piece.side
    if side.kinds[piece.start] == "code":
        return not _UNFINISHED_CODE.search(text)
    return all(map(ends_sentence, (side.lines[piece.start - 1], text)))


def _statements(pieces: list[Piece]) -> list[str]:
    return ["".join(piece.lines) for piece in pieces]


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
