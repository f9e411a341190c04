"""Know a rule that was tagged `project` again, after it was moved, copied, edited, split or joined with another."""

import base64
import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from syncer import likeness
from syncer.changes.change import Change

_log = logging.getLogger(__name__)
_MARK_LENGTH, _MOST_MARKS = 3, 40
_COMMON = 50  # a word that more changes than this have tells nothing


def _marks(text: str) -> set[str]:
    """A short hash of each word's stem, and of each two Chinese characters."""
    words = [word for word in likeness.words(text) if not word.isdigit()]
    terms = [likeness.stem(word) for word in words if not likeness.is_filler(word) and len(word) > 1]
    terms += [one + two for one, two in pairwise(words) if len(one + two) == 2]
    digests = (hashlib.sha1(term.encode("utf-8", "surrogateescape")).digest() for term in set(terms))
    return {base64.urlsafe_b64encode(found).decode()[:_MARK_LENGTH] for found in digests}


def _own_marks(change: Change) -> set[str]:
    """Of an edit, only the words that it brings are the project's."""
    return _marks(change.added) - _marks(change.removed)


def trace_of(change: Change) -> str:
    """What the ledger keeps of a change: its words cannot be read from it, since they may be secret."""
    return change.key + "".join(sorted(_own_marks(change))[:_MOST_MARKS])


def still_private(traces: Mapping[str, str], changes: Sequence[Change], live: Collection[str]) -> dict[str, str]:
    """For each of the untagged changes that holds a `project` rule, the id that the rule was tagged under.

    `traces` are by that id. One that is `live` still has its change, so only a copy of it counts.
    """
    length = len(changes[0].key) if changes else 0
    by_key = {trace[:length]: name for name, trace in traces.items()}
    held = {change.id: by_key[change.key] for change in changes if change.key in by_key}
    found = set(held.values())
    edited = {name: trace[length:] for name, trace in traces.items() if name not in live and name not in found}
    marks = {change.id: _own_marks(change) for change in changes if change.id not in held} if edited else {}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for change_id, own in marks.items():
        for mark in own:
            holders[mark].append(change_id)
    for name, trace in edited.items():
        wanted = [trace[at : at + _MARK_LENGTH] for at in range(0, len(trace), _MARK_LENGTH)]
        for change_id in _heirs(wanted, holders, marks):
            _log.debug("change %s stays project: it has words of change %s, which is gone", change_id, name)
            held.setdefault(change_id, name)
    return held


def _heirs(wanted: list[str], holders: Mapping[str, list[str]], marks: Mapping[str, set[str]]) -> list[str]:
    """Those that have most of the rule, or are mostly made of it. Failing that, whichever has most of its words."""
    near = {name for mark in wanted if len(holders.get(mark, ())) <= _COMMON for name in holders.get(mark, ())}
    shared = Counter({name: len(marks[name].intersection(wanted)) for name in near})
    # The trace of a long rule has only its lowest marks, so only those can be compared.
    ceiling = wanted[-1] if len(wanted) == _MOST_MARKS else "~"
    sizes = {name: sum(mark <= ceiling for mark in marks[name]) for name in near}
    strong = [name for name in near if shared[name] >= likeness.STILL_PRIVATE * min(len(wanted), max(sizes[name], 3))]
    return strong or [name for name in near if shared[name] == max(shared.values())]
