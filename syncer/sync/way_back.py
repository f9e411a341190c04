"""When a proposal comes back down, the template's copy takes the place of the project's. What it left out stays."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from syncer.changes.change import Splice, apply_changes, reworded
from syncer.changes.json_text import indented_like
from syncer.changes.renames import match_renames
from syncer.diff import words
from syncer.formats.registry import is_markdown
from syncer.sync.arrivals import Arrival, Arrivals, Sent
from syncer.sync.file_merge import Instead
from syncer.sync.incoming import Incoming
from syncer.sync.requests import landed_lines, merges_in, still_open
from syncer.text import decode, decode_text, lines

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；])")
_MARKER = re.compile(r"\s*(?:[-*+] |\d+[.)] )?")


@dataclass
class Returned:
    ours: dict[str, Instead] = field(default_factory=dict)  # for the files whose proposals came back
    new_files: dict[str, tuple[str, str]] = field(default_factory=dict)  # template's path: project's path, common text
    taken: set[str] = field(default_factory=set)  # ids of the changes of which something came back


def come_back(incoming: Incoming) -> Returned:
    baseline, returned = incoming.baseline, Returned()
    ledger = baseline.project.ledger
    if incoming.render is baseline.render or not ledger.proposals():
        return returned
    merges = merges_in(baseline, incoming.version.commit)
    waiting = still_open(baseline) - merges.keys()
    sent = {
        p.id: tag
        for p in ledger.proposals()
        if p.state != "declined" and p.id not in waiting and (tag := ledger.tagged(p.id)) and tag.tag == "shared"
    }
    paths = sorted({tag.path for tag in sent.values()})
    if not paths:
        return returned
    landed = {commit: landed_lines(baseline, commit) for commit in set(merges.values())}
    new_names = _landing_places(incoming, [path for path in paths if path not in baseline.files])
    arrivals = Arrivals(incoming, {new: path for path, new in new_names.items()})
    for path in paths:
        ours = baseline.ours_or_new(path)
        changes = baseline.changes_in(path, ours)
        rules: dict[Sent, tuple[str, Splice]] = {}
        for change in (one for one in changes if one.id in sent and one.kind in ("edit", "new")):
            as_sent = reworded(change, sent[change.id].wording) if sent[change.id].wording else change
            for own, splice in zip(change.splices, as_sent.splices, strict=True):
                if "".join(splice.added).strip():
                    rules[Sent(path, splice, landed.get(merges.get(change.id, "")))] = change.id, own
        if found := arrivals.match(list(rules)):
            returned.taken.update(rules[rule][0] for rule in found)
            exchange = _Exchange(found, arrivals)
            swapped = {rules[rule][1]: splice for rule, splice in exchange.splices.items()}
            changes = [replace(c, splices=tuple(filter(None, (swapped.get(s, s) for s in c.splices)))) for c in changes]
            base = decode_text(baseline.files[path].data, path) if path in baseline.files else None
            text = apply_changes(base.body if base else "", changes)
            if ours and changes[0].strict_json:
                text = indented_like(decode(ours.data, path).body, text)
            returned.ours[path] = Instead(text, exchange.afterwards)
            if path in new_names:
                returned.new_files[new_names[path]] = path, exchange.common
    return returned


def _landing_places(incoming: Incoming, proposed: list[str]) -> dict[str, str]:
    """The template's name for each new file that it took."""
    files, draft = incoming.render.files, incoming.baseline.draft
    added = {path for path in files if incoming.old_name(path) not in incoming.baseline.files}
    elsewhere = {path: file.data for path in proposed if path not in added and (file := draft.read(path))}
    moved = match_renames(elsewhere, ((path, files[path].data) for path in added if not draft.read(path)))
    return moved | {path: path for path in proposed if path in added}


class _Exchange:
    """A rule that came back in its place and order gets the template's wording. Any other is taken out."""

    def __init__(self, found: dict[Sent, Arrival], arrivals: Arrivals) -> None:
        self.splices: dict[Sent, Splice | None] = {}
        self.afterwards: list[tuple[str, str]] = []
        self.common = ""  # what both sides now have
        line = -1
        for rule in sorted(found, key=lambda rule: rule.splice.at):
            arrival = found[rule]
            left_out = [piece for piece in _left_out(rule, arrival) if not arrivals.have(piece)]
            theirs = arrival.text.strip("\n")
            if rule.is_in_place(arrival) and arrival.line > line:
                line = arrival.line
                self.splices[rule] = splice = _saying(rule, theirs)
                self.common += "".join(splice.added)
                if left_out:
                    is_as_sent = all(piece.strip() in rule.text for piece in _pieces(rule.path, theirs))
                    joined = _joined(rule, [theirs, *left_out])
                    self.afterwards.append((theirs, rule.text.strip("\n") if is_as_sent else joined))
            elif left_out and not rule.splice.removed:
                marker = _MARKER.match(rule.text.lstrip("\n")) if is_markdown(rule.path) else None
                rest = _joined(rule, left_out)
                self.splices[rule] = _saying(rule, marker[0] + rest.removeprefix(marker[0]) if marker else rest)
            else:
                self.splices[rule] = None


def _saying(rule: Sent, text: str) -> Splice:
    return replace(rule.splice, added=tuple(lines(rule.text.replace(rule.text.strip("\n"), text, 1))))


def _is_prose(path: str, text: str) -> bool:
    return is_markdown(path) and not text.lstrip().startswith(("```", "~~~"))


def _pieces(path: str, text: str) -> list[str]:
    pieces = _SENTENCE_END.split(text) if _is_prose(path, text) else text.split("\n")
    return [piece for piece in pieces if words(piece)]


def _joined(rule: Sent, pieces: list[str]) -> str:
    return (" " * pieces[0].isascii() if _is_prose(rule.path, rule.text) else "\n").join(pieces)


def _left_out(rule: Sent, arrival: Arrival) -> list[str]:
    """The rule's sentences, or lines, that the template did not take and did not reword either."""
    theirs, was = Counter(words(arrival.text)), "".join(rule.splice.removed)
    pieces = {piece: Counter(words(piece)) for piece in _pieces(rule.path, rule.text.strip("\n"))}
    spare = theirs.copy()
    missing = []
    for piece, own in sorted(pieces.items(), key=lambda entry: -(entry[1] & theirs).total() / entry[1].total()):
        if (own & spare).total() >= 0.5 * own.total():
            spare -= own
        elif piece.strip() not in was:
            missing.append(piece)
    is_reworded = len(missing) == len(pieces) or spare.total() > 0.5 * sum(pieces[one].total() for one in missing)
    return [] if is_reworded else [piece for piece in pieces if piece in missing]
