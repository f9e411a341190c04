"""Tell which of the rules that a merge brought is, recognisably, the one that was sent."""

from collections.abc import Iterable
from typing import NamedTuple

from syncer import likeness
from syncer.formats.document import Rule
from syncer.proposals.evidence import Merge


class Arrival(NamedTuple):
    """A rule that the new version has and the base has not."""

    path: str  # as the project's base names the file
    rule: Rule


class Arrivals:
    """Those that one merge brought."""

    def __init__(self, merge: Merge, everything: Iterable[Arrival]) -> None:
        brought = [arrival for arrival in everything if merge.brought(arrival.rule.text)]
        self._same = {arrival.rule.key: arrival for arrival in brought}
        self._keys = {(one.path, one.rule.scope, one.rule.name): one for one in brought if one.rule.kind == "key"}
        prose = (one for one in brought if not one.rule.node and one.rule.kind not in ("key", "line"))
        self._sentences = likeness.Index((text, (text, one)) for one in prose for text in _sentences(one.rule))

    def heir_of(self, sent: Arrival) -> Arrival | None:
        """In prose, every sentence that was sent must have come, in one rule or several. Data goes by its keys."""
        rule = sent.rule
        if rule.node or rule.kind in ("key", "line"):  # here, what is alike is mostly another entry
            return self._keys.get((sent.path, rule.scope, rule.name)) if rule.kind == "key" else None
        if same := self._same.get(rule.key):
            return same
        found = [self._recognised(sentence, rule) for sentence in _sentences(rule)]
        return found[0] if found and all(found) else None

    def _recognised(self, sentence: str, sent: Rule) -> Arrival | None:
        for alike, (other, arrival) in self._sentences.nearest(sentence):
            is_close = alike >= likeness.RECOGNISED or likeness.share_of(sentence, other) >= likeness.CONTAINED
            is_of_a_kind = (sent.kind == "code") == (arrival.rule.kind == "code")
            is_opposite = likeness.is_negated(sentence) != likeness.is_negated(other) or likeness.is_a_swap(
                sentence, other
            )
            if is_close and is_of_a_kind and not is_opposite:
                return arrival
        return None


def _sentences(rule: Rule) -> list[str]:
    pieces = rule.wording.split("\n")[1:] if rule.kind == "code" else likeness.sentences(rule.wording)
    return [piece for piece in pieces if likeness.words(piece)]
