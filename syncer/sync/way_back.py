"""When a proposal comes back down, perhaps reworded or moved, the template's copy takes the place of the project's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from syncer.changes.change import Change, Splice, apply_changes, reworded
from syncer.changes.renames import match_renames
from syncer.changes.units import Document
from syncer.changes.word_index import WordIndex
from syncer.documents.diff import hunks, overlap, wording
from syncer.documents.markdown import is_markdown
from syncer.documents.text import decode_text, lines
from syncer.sync.incoming import Incoming

# How alike an arriving rule must be to a proposed one to be taken for it: where it was proposed, and elsewhere.
_ALIKE = {"open": (0.4, 0.6), "merged": (0.25, 0.5)}
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|without|avoid)\b|n't|[不别勿禁]")


@dataclass(eq=False)
class _Arrival:
    """A rule that the new version has and the base has not."""

    path: str  # the base's name for the file
    start: int
    end: int  # the base's lines that it stands in place of
    line: int  # in the new version
    text: str
    wording: Counter[str]


@dataclass
class Returned:
    """What to merge in place of what is on disk, for the files whose proposals came back."""

    ours: dict[str, str] = field(default_factory=dict)
    new_files: dict[str, tuple[str, str]] = field(default_factory=dict)  # template's path: project's path, common text
    taken: set[str] = field(default_factory=set)  # ids of the changes of which something came back


def come_back(incoming: Incoming, merged: set[str], still_open: set[str]) -> Returned:
    """`merged` and `still_open` are the changes whose requests are known to be so."""
    baseline, returned = incoming.baseline, Returned()
    ledger = baseline.project.ledger
    sent = {p.id: p.wording for p in ledger.proposals() if p.state != "declined" and p.id not in still_open}
    paths = sorted({tagged.path for change_id in sent if (tagged := ledger.tagged(change_id))})
    if not paths or incoming.render is baseline.render:
        return returned
    landed = _landing_places(incoming, [path for path in paths if path not in baseline.files])
    arrivals = _Arrivals(incoming, {new: path for path, new in landed.items()})
    for path in paths:
        ours = baseline.ours(path) if path in baseline.files else baseline.draft.read(path)
        changes = baseline.changes_in(path, ours)
        found: dict[Splice, _Arrival] = {}
        for index, change in enumerate(changes):
            if change.id in sent and change.kind in ("edit", "new"):
                as_sent = reworded(change, sent[change.id]) if sent[change.id] else change
                if own := arrivals.claim(as_sent, "merged" if change.id in merged else "open"):
                    found |= own
                    changes[index] = as_sent
                    returned.taken.add(change.id)
        staying = _staying(path, found)
        if found:
            base = decode_text(baseline.files[path].data, path) if path in baseline.files else None
            returned.ours[path] = apply_changes(
                base.body if base else "", [_giving_way(c, found, staying) for c in changes]
            )
        if found and path in landed:
            common = [_in_its_words(splice, arrival) for splice, arrival in found.items() if splice in staying]
            returned.new_files[landed[path]] = path, "".join(line for splice in common for line in splice.added)
    return returned


def _landing_places(incoming: Incoming, proposed: list[str]) -> dict[str, str]:
    """The template's name for each new file that it took."""
    files, draft = incoming.render.files, incoming.baseline.draft
    added = {path for path in files if incoming.old_name(path) not in incoming.baseline.files}
    elsewhere = {path: file.data for path in proposed if path not in added and (file := draft.read(path))}
    moved = match_renames(elsewhere, ((path, files[path].data) for path in added if not draft.read(path)))
    return moved | {path: path for path in proposed if path in added}


class _Arrivals:
    def __init__(self, incoming: Incoming, proposed_as: dict[str, str]) -> None:
        self._by_place: defaultdict[tuple[str, int], list[_Arrival]] = defaultdict(list)
        self._prose: WordIndex[_Arrival] = WordIndex()
        self._claimed: set[tuple[str, _Arrival]] = set()
        for path in incoming.render.files.keys() - incoming.render.owned:
            for arrival in _arrivals_in(incoming, path, proposed_as.get(path) or incoming.old_name(path)):
                for line in range(arrival.start, arrival.end + 1):
                    self._by_place[arrival.path, line].append(arrival)
                if is_markdown(path):
                    self._prose.add(arrival.text, arrival)

    def claim(self, change: Change, state: str) -> dict[Splice, _Arrival]:
        """The arrival that each of the change's rules has become, if any."""
        found = {}
        for splice in change.splices:
            text = "".join(splice.added)
            if text.strip() and (arrival := self._best(change.path, splice, text, state)):
                self._claimed.add((change.path, arrival))
                found[splice] = arrival
        return found

    def _best(self, path: str, splice: Splice, text: str, state: str) -> _Arrival | None:
        here = self._by_place.get((path, splice.start), [])
        elsewhere = self._prose.sharing_rare_words(text) if is_markdown(path) else []
        own = wording(text)
        scored = []
        for arrival in dict.fromkeys(here + elsewhere):
            if (path, arrival) in self._claimed or not _comparable(path, text, arrival.text):
                continue
            alike = 1.0 if text.strip() == arrival.text.strip() else overlap(own, arrival.wording)
            # "Never squash" arriving for "Always squash" may be somebody else's rule: a person must choose.
            opposite = state != "merged" and alike > 0.7 and _is_negated(text) != _is_negated(arrival.text)
            if alike >= _ALIKE[state][not _is_in_place(path, splice, arrival)] and not opposite:
                scored.append((alike, _is_in_place(path, splice, arrival), arrival.path == path, arrival))
        return max(scored, key=lambda entry: entry[:3])[3] if scored else None


def _is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def _comparable(path: str, text: str, other: str) -> bool:
    """Headings go with headings. In data, alike lines are often different entries, so the key must be the same."""
    if is_markdown(path) or text.strip().count("\n"):
        return text.lstrip().startswith("#") == other.lstrip().startswith("#")
    return re.split(r": | ?=", text.strip().rstrip(","))[0] == re.split(r": | ?=", other.strip().rstrip(","))[0]


def _is_in_place(path: str, splice: Splice, arrival: _Arrival) -> bool:
    return arrival.path == path and arrival.start <= splice.start and splice.end <= arrival.end


def _arrivals_in(incoming: Incoming, path: str, old_name: str) -> Iterator[_Arrival]:
    base, file = incoming.baseline.render.files.get(old_name), incoming.render.files[path]
    if base == file or not (new := decode_text(file.data, path)):
        return
    old = decode_text(base.data, path) if base else None
    document = Document(path, new.body)
    for hunk in hunks(lines(old.body) if old else [], document.lines):
        for unit in document.units(hunk.new_start, hunk.new_end):
            yield _Arrival(old_name, hunk.start, hunk.end, unit.start, unit.text, wording(unit.text))


def _in_its_words(splice: Splice, arrival: _Arrival) -> Splice:
    text = "".join(splice.added)
    return replace(splice, added=tuple(lines(text.replace(text.strip("\n"), arrival.text.strip("\n"), 1))))


def _staying(path: str, found: dict[Splice, _Arrival]) -> set[Splice]:
    """The rules that came back in their place, and in their order."""
    staying, line = set(), -1
    for splice in sorted(found, key=lambda splice: splice.at):
        if _is_in_place(path, splice, found[splice]) and found[splice].line > line:
            staying.add(splice)
            line = found[splice].line
    return staying


def _giving_way(change: Change, found: dict[Splice, _Arrival], staying: set[Splice]) -> Change:
    """A rule that stays gets the template's wording. One that came back elsewhere is taken out."""
    kept = (splice for splice in change.splices if splice not in found or splice in staying)
    return replace(change, splices=tuple(_in_its_words(s, found[s]) if s in found else s for s in kept))
