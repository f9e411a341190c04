"""Tell which of the rules that a new version brings are the project's own proposals, perhaps reworded or moved."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from syncer.changes.change import Splice
from syncer.changes.units import Document
from syncer.changes.word_index import WordIndex
from syncer.diff import hunks, overlap, wording, words
from syncer.formats.registry import is_markdown
from syncer.sync.incoming import Incoming
from syncer.sync.requests import lines_of_other_proposals
from syncer.text import decode_text, lines

# How alike an arriving rule must be to a proposed one: where it was proposed, and elsewhere.
_ALIKE_IF_MERGED, _ALIKE_OTHERWISE = (0.25, 0.5), (0.4, 0.6)
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|without|avoid)\b|n't|[不别勿禁]")


@dataclass(eq=False)
class Arrival:
    """A rule that the new version has and the base has not."""

    path: str  # the base's name for the file
    start: int
    end: int  # the base's lines that it stands in place of
    line: int  # in the new version
    text: str
    wording: Counter[str]


@dataclass(eq=False)
class Sent:
    """One rule of a proposal."""

    path: str
    splice: Splice
    landed: frozenset[str] | None  # the lines that its merge added upstream; None if no merge is known

    @cached_property
    def text(self) -> str:
        return "".join(self.splice.added)

    def is_in_place(self, arrival: Arrival) -> bool:
        return arrival.path == self.path and arrival.start <= self.splice.start and self.splice.end <= arrival.end

    def came_with(self, arrival: Arrival) -> bool:
        """Whether the merge brought the arrival, or brought this very rule, which must since have been reworded."""
        return any(text.strip().partition("\n")[0] in (self.landed or ()) for text in (arrival.text, self.text))


class Arrivals:
    """`proposed_as` gives the project's name for each new file that the template took."""

    def __init__(self, incoming: Incoming, proposed_as: dict[str, str]) -> None:
        self._incoming = incoming
        self._by_place: defaultdict[tuple[str, int], list[Arrival]] = defaultdict(list)
        self._prose: WordIndex[Arrival] = WordIndex()
        for path in sorted(incoming.render.files.keys() - incoming.render.owned):
            for arrival in _arrivals_in(incoming, path, proposed_as.get(path) or incoming.old_name(path)):
                for line in range(arrival.start, arrival.end + 1):
                    self._by_place[arrival.path, line].append(arrival)
                if is_markdown(path):
                    self._prose.add(arrival.text, arrival)

    @cached_property
    def _somebody_elses(self) -> frozenset[str]:
        return lines_of_other_proposals(self._incoming.baseline)

    def match(self, rules: list[Sent]) -> dict[Sent, Arrival]:
        """For the rules of one file. The best pairs are settled first."""
        scored = [entry for sent in rules for entry in self._scored(sent)]
        found: dict[Sent, Arrival] = {}
        claimed: set[Arrival] = set()
        for _, sent, arrival in sorted(scored, key=lambda entry: entry[0], reverse=True):
            if sent not in found and (arrival not in claimed or _holds(arrival, sent)):
                found[sent] = arrival
                claimed.add(arrival)
        unmatched = defaultdict(list)
        for sent in rules:
            if sent not in found and sent.landed is not None:
                unmatched[sent.splice.start].append(sent)
        for waiting in unmatched.values():  # reworded beyond recognition: the merge put as many rules in their place
            spare = [one for one in self._here(waiting[0]) if one not in claimed and waiting[0].came_with(one)]
            found |= dict(zip(waiting, spare, strict=True)) if len(spare) == len(waiting) else {}
        return found

    def have(self, sentence: str) -> bool:
        """Whether it arrives as a rule of its own, as when a maintainer splits one in two."""
        own = wording(sentence)
        return any(overlap(own, one.wording) >= _ALIKE_OTHERWISE[1] for one in self._prose.sharing_rare_words(sentence))

    def _here(self, sent: Sent) -> list[Arrival]:
        near = self._by_place.get((sent.path, sent.splice.start), [])
        return [one for one in near if sent.is_in_place(one) and _comparable(sent.path, sent.text, one.text)]

    def _scored(self, sent: Sent) -> Iterator[tuple[tuple[float, bool, bool], Sent, Arrival]]:
        elsewhere = self._prose.sharing_rare_words(sent.text) if is_markdown(sent.path) else []
        own = wording(sent.text)
        for arrival in dict.fromkeys(self._here(sent) + elsewhere):
            exact = sent.text.strip() == arrival.text.strip()
            alike = 2.0 if exact else overlap(own, arrival.wording)
            in_place = sent.is_in_place(arrival)
            enough = (_ALIKE_OTHERWISE if sent.landed is None else _ALIKE_IF_MERGED)[not in_place]
            is_likely = alike >= enough and _comparable(sent.path, sent.text, arrival.text)
            if exact or (
                is_likely and (sent.came_with(arrival) or not self._may_be_another_rule(sent, arrival, alike))
            ):
                yield (alike, in_place, arrival.path == sent.path), sent, arrival

    def _may_be_another_rule(self, sent: Sent, arrival: Arrival, alike: float) -> bool:
        """With no merge to go by, wording is all there is. In doubt the project's rule stays, or conflicts."""
        was = wording("".join(sent.splice.removed))
        our_edit = wording(sent.text) - was
        lacks_our_edit = bool(was) and (our_edit & (arrival.wording - was)).total() < 0.4 * our_edit.total()
        opposite = alike > 0.7 and bool(_NEGATION.search(sent.text)) != bool(_NEGATION.search(arrival.text))
        return (
            lacks_our_edit
            or opposite
            or (not was and is_markdown(sent.path) and _has_another_subject(sent.text, arrival.text))
            or arrival.text.strip() in self._somebody_elses
        )


def _has_another_subject(one: str, other: str) -> bool:
    """As in "Never commit secrets" and "Never commit binaries": the same sentence but for a good part in one place."""
    old, new = words(one), words(other)
    changed = hunks(old, new)
    if len(changed) != 1 or one.lstrip().startswith("#"):
        return False
    parts = old[changed[0].start : changed[0].end], new[changed[0].new_start : changed[0].new_end]
    share = sum(map(len, parts[0] + parts[1])) / sum(map(len, old + new))
    return all(parts) and 0.2 <= share < 0.6 and overlap(*(wording(" ".join(part)) for part in parts)) < 0.3


def _holds(arrival: Arrival, sent: Sent) -> bool:
    """Whether a maintainer joined the rule with another."""
    own = Counter(words(sent.text))
    theirs = Counter(words(arrival.text))
    return (own & theirs).total() >= 0.7 * own.total() and theirs.total() >= 1.5 * own.total()


def _comparable(path: str, text: str, other: str) -> bool:
    """Headings go with headings. In data, alike lines are often different entries, so the key must be the same."""
    if is_markdown(path) or "\n" in text.strip() + other.strip():
        return text.lstrip().startswith("#") == other.lstrip().startswith("#")
    return re.split(r": | ?=", text.strip().rstrip(","))[0] == re.split(r": | ?=", other.strip().rstrip(","))[0]


def _arrivals_in(incoming: Incoming, path: str, old_name: str) -> Iterator[Arrival]:
    base, file = incoming.baseline.render.files.get(old_name), incoming.render.files[path]
    if base == file or not (new := decode_text(file.data, path)):
        return
    old = decode_text(base.data, path) if base else None
    document = Document(path, new.body)
    for hunk in hunks(lines(old.body) if old else [], document.lines):
        for unit in document.units(hunk.new_start, hunk.new_end):
            if unit.text.strip():
                yield Arrival(old_name, hunk.start, hunk.end, unit.start, unit.text, wording(unit.text))
