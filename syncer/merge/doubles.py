"""Find the rules that the project added and that have now arrived from the template at another place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from syncer.diff import Hunk
from syncer.formats.markdown import Rule
from syncer.merge.outline import BLANK, ITEM, Outline, Piece, marker
from syncer.merge.versions import Versions

_OPENING = 24  # the characters by which a line is recognised before anything is parsed
_TWINS = 50  # a text that the template added more often than this is boilerplate


class Double(NamedTuple):
    """One rule, with what belongs under it, as each side has it."""

    ours: Piece
    theirs: Piece


def _bare(text: str) -> str:
    """The text without its list marker, spacing and wrapping."""
    return "".join(text[len(marker(text)) :].split())


def _text(side: Outline, rule: Rule) -> str:
    return _bare("".join(side.lines[rule.start : rule.end]))


def _counts(side: Outline) -> Counter[str]:
    return Counter(_text(side, rule) for rule in side.rules)


@dataclass(frozen=True)
class _Additions:
    side: Outline
    hunks: list[Hunk]

    @cached_property
    def lines(self) -> set[int]:
        return {at for hunk in self.hunks for at in range(hunk.new_start, hunk.new_end)}

    def openings(self) -> set[str]:
        return {_bare(self.side.lines[at])[:_OPENING] for at in self.lines}

    @cached_property
    def owners(self) -> dict[Rule, Rule | None]:
        """Each added rule, with the nearest added heading, item or table head that it stands under."""
        owners: dict[Rule, Rule | None] = {}
        above: list[Rule] = []
        for rule in self.side.rules:
            while above and self.side.ranks[above[-1].start] >= self.side.ranks[rule.start]:
                above.pop()
            if self.lines.issuperset(range(rule.start, rule.end)):
                owners[rule] = next((owner for owner in reversed(above) if owner in owners), None)
            if rule.kind in ("heading", "item", "row"):
                above.append(rule)
        return owners

    def family(self, rule: Rule) -> Piece:
        is_alone = rule.kind not in ("heading", "item") and not _text(self.side, rule).endswith((":", "："))
        return Piece(self.side, rule.start, rule.end if is_alone else self.side.family_end(rule.start))


def doubles(versions: Versions, merged: str) -> Iterator[Double]:
    """The rules that stand once too often in `merged`."""
    mine, new = _Additions(versions.ours, versions.our_hunks), _Additions(versions.theirs, versions.their_hunks)
    if not any(map(str.isalnum, "".join(mine.openings() & new.openings()))):
        return
    most = _counts(versions.ours) | _counts(versions.theirs)
    surplus = _counts(versions.ours.rewritten([merged])) - most
    arrived: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in new.owners:
        arrived[_text(new.side, rule)].append(rule)
    done, used = 0, set[int]()
    for rule in mine.owners:
        text = _text(mine.side, rule)
        if rule.start < done or not surplus[text] or not any(map(str.isalnum, text)):
            continue
        for twin in arrived[text][:_TWINS]:
            double = Double(mine.family(rule), new.family(twin))
            is_repeated = most[text] > 1 and rule.headings != twin.headings
            their_lines = range(double.theirs.start, double.theirs.end)
            if not is_repeated and used.isdisjoint(their_lines) and _is_one_rule(mine, rule, new, twin):
                yield double
                done = double.ours.end
                used.update(their_lines)
                break


def _is_one_rule(mine: _Additions, rule: Rule, new: _Additions, twin: Rule) -> bool:
    """Whether two additions of the same text are one rule, rather than words that belong at both places."""
    family, other = mine.family(rule), new.family(twin)
    if not {*family.filled} <= mine.lines - mine.side.private or not {*other.filled} <= new.lines:
        return False
    owner = mine.owners[rule]
    if owner and (owner.kind != "heading" or new.owners[twin] or family.lines[0].lstrip()[0].isdigit()):
        return False
    if rule.kind == "row":
        return twin.kind == "row" and _table_head(mine.side, rule) == _table_head(new.side, twin) != ""
    if rule.kind not in ("heading", "item", "paragraph", "quote"):
        return False
    if is_same(family, other):
        return rule.kind != "heading" or family.end > rule.end or rule.headings == twin.headings
    return (rule.kind, rule.level) == (twin.kind, twin.level) and (
        rule.kind == "item" or rule.headings == twin.headings
    )


def is_same(ours: Piece, theirs: Piece) -> bool:
    return _bare(ours.text) == _bare(theirs.text)


def _table_head(side: Outline, row: Rule) -> str:
    """The head of the table that a row is in; empty for the head itself."""
    at = row.start
    while at and ITEM < side.ranks[at] < BLANK:
        at -= 1
    return _bare(side.lines[at]) if at < row.start else ""
