"""Tell which of the rules that a merge brought is, recognisably, the one that was sent."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from syncer import likeness
from syncer.formats.document import Rule
from syncer.proposals.evidence import Merge


class Arrival(NamedTuple):
    """A rule that the project sent, or that the new version has and the base has not."""

    path: str  # as the project's base names the file
    rule: Rule


def find_heirs(merge: Merge, everything: Iterable[Arrival], sent: Sequence[Arrival]) -> dict[Arrival, Arrival]:
    """For each sent rule that came back, the rule that the merge brought for it.

    A rule that came back as it was sent answers for no other: the maintainer may have taken one of two that are alike.
    """
    brought = [arrival for arrival in everything if merge.brought(arrival.rule.text)]
    heirs: dict[Arrival, Arrival] = {}
    for mark in (_place_and_wording, _name_in_place, _prose_wording):
        taken = set(heirs.values())
        free = {mark(one): one for one in brought if one not in taken}
        heirs |= {one: free[mark(one)] for one in sent if one not in heirs and mark(one) and mark(one) in free}
    taken = set(heirs.values())
    reworded = [one for one in brought if one not in taken and _is_prose(one.rule)]
    return heirs | _by_sentence([one for one in sent if one not in heirs and _is_prose(one.rule)], reworded)


def _is_prose(rule: Rule) -> bool:
    """In data, what is alike is mostly another entry."""
    return not rule.node and rule.kind not in ("key", "line")


def _place_and_wording(one: Arrival) -> Hashable:
    return (one.path, one.rule.scope, one.rule.key) if _is_prose(one.rule) else None


def _name_in_place(one: Arrival) -> Hashable:
    return (one.path, one.rule.scope, one.rule.name) if one.rule.kind == "key" else None


def _prose_wording(one: Arrival) -> Hashable:
    return one.rule.key if _is_prose(one.rule) else None


def _by_sentence(sent: list[Arrival], brought: list[Arrival]) -> dict[Arrival, Arrival]:
    """Every sentence must have come, in one rule or several. One sentence answers for two only with all their words."""
    index = likeness.Index((text, (text, one)) for one in (brought if sent else ()) for text in _sentences(one.rule))
    matches = {one: [_recognised(text, one.rule, index) for text in _sentences(one.rule)] for one in sent}
    best: dict[tuple[str, Arrival], _Match] = {}
    for match in sorted(filter(None, chain(*matches.values())), key=lambda match: match.alike):
        best[match.came, match.arrival] = match
    heirs = {}
    for one, found in matches.items():
        held = [match for match in found if match and (best[match.came, match.arrival] is match or match.is_whole)]
        if held and len(held) == len(found):
            heirs[one] = held[0].arrival
    return heirs


class _Match(NamedTuple):
    sent: str
    came: str
    arrival: Arrival
    alike: float

    @property
    def is_whole(self) -> bool:
        return likeness.stems(self.sent) <= likeness.stems(self.came)


def _recognised(sentence: str, sent: Rule, index: likeness.Index[tuple[str, Arrival]]) -> _Match | None:
    for alike, (other, arrival) in index.nearest(sentence):
        is_close = alike >= likeness.RECOGNISED or likeness.share_of(sentence, other) >= likeness.CONTAINED
        is_of_a_kind = (sent.kind == "code") == (arrival.rule.kind == "code")
        is_opposite = likeness.is_negated(sentence) != likeness.is_negated(other) or likeness.is_a_swap(sentence, other)
        if is_close and is_of_a_kind and not is_opposite:
            return _Match(sentence, other, arrival, alike)
    return None


def _sentences(rule: Rule) -> list[str]:
    pieces = rule.wording.split("\n")[1:] if rule.kind == "code" else likeness.sentences(rule.wording)
    return [piece for piece in pieces if likeness.words(piece)]
