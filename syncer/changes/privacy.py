"""Know a rule that was tagged `project` again, after it was moved, copied, edited, split or joined with another."""

import base64
import hashlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

from syncer import likeness
from syncer.changes.change import ID_LENGTH, Change

_log = logging.getLogger(__name__)
_BREAK = re.compile(r"\n\s*(?:\n|[-*+] |\d+[.)] )")
_MARK_LENGTH, _FEWEST_MARKS, _MOST_MARKS = 3, 3, 40
_COMMON = 50  # a word that more changes than this have tells nothing


@cache
def _mark(term: str) -> str:
    digest = hashlib.sha1(term.encode("utf-8", "surrogateescape")).digest()
    return base64.urlsafe_b64encode(digest).decode()[:_MARK_LENGTH]


def _marks(text: str) -> set[str]:
    """A short hash of each word's stem, and of each two Chinese characters."""
    words = [word for word in likeness.words(text) if not word.isdigit()]
    terms = [likeness.stem(word) for word in words if not likeness.is_filler(word) and len(word) > 1]
    terms += [one + two for one, two in pairwise(words) if len(one + two) == 2]
    return set(map(_mark, terms))


def _own_marks(change: Change) -> set[str]:
    """Of an edit, only the words that it brings are the project's. One more mark says which rule it edits."""
    if not change.removed or not change.added or change.kind != "edit":
        return _marks(change.added) - _marks(change.removed)
    return _marks(change.added) - _marks(change.removed) | {_mark(" ".join(likeness.words(change.removed)))}


def trace_of(change: Change) -> str:
    """What the ledger keeps of a change: its words cannot be read from it, since they may be secret."""
    return change.key + "".join(sorted(_own_marks(change))[:_MOST_MARKS])


def exact_copies(traces: Mapping[str, str], changes: Iterable[Change]) -> dict[str, str]:
    """For each change that is a `project` rule to the letter, the id that the rule was tagged under."""
    by_key = {trace[:ID_LENGTH]: name for name, trace in traces.items()}
    return {change.id: by_key[change.key] for change in changes if change.key in by_key}


def still_private(traces: Mapping[str, str], changes: Sequence[Change], live: Collection[str]) -> dict[str, str]:
    """For each of the untagged changes that holds a `project` rule, the id that the rule was tagged under.

    `traces` are by that id. One that is `live` still has its change, so only a copy with all its words counts.
    """
    held = exact_copies(traces, changes)
    present = {*live, *held.values()}
    candidates = _Candidates([change for change in changes if change.id not in held])
    for name, trace in traces.items():
        wanted = [trace[at : at + _MARK_LENGTH] for at in range(ID_LENGTH, len(trace), _MARK_LENGTH)]
        for change_id in candidates.copies(wanted) if name in present else candidates.heirs(wanted):
            _log.debug("change %s stays project: it has words of change %s", change_id, name)
            held.setdefault(change_id, name)
    return held


class _Candidates:
    """Untagged changes by their words."""

    def __init__(self, changes: list[Change]) -> None:
        self._changes = {change.id: change for change in changes}
        self._marks = {change.id: _own_marks(change) for change in changes}
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        for change_id, own in self._marks.items():
            for mark in own:
                self._holders[mark].append(change_id)

    def _having_any(self, marks: Iterable[str]) -> set[str]:
        return {name for mark in marks if len(self._holders[mark]) <= _COMMON for name in self._holders[mark]}

    def copies(self, wanted: list[str]) -> list[str]:
        """Those with all the words in one paragraph or item."""
        rarest = min((self._holders[mark] for mark in wanted), key=len) if len(wanted) >= _FEWEST_MARKS else []
        having = (self._changes[name] for name in rarest[:_COMMON] if self._marks[name].issuperset(wanted))
        return [one.id for one in having if any(_marks(part).issuperset(wanted) for part in _BREAK.split(one.added))]

    def heirs(self, wanted: list[str]) -> list[str]:
        """Those that have most of the rule or are mostly made of it, and those that got the rest of its words.

        Failing that, whichever has most of its words.
        """
        near = self._having_any(wanted)
        shared = Counter({name: len(self._marks[name].intersection(wanted)) for name in near})
        # The trace of a long rule has only its lowest marks, so only those can be compared.
        ceiling = wanted[-1] if len(wanted) == _MOST_MARKS else "~"
        sizes = {name: max(sum(mark <= ceiling for mark in self._marks[name]), _FEWEST_MARKS) for name in near}
        strong = [name for name in near if shared[name] >= likeness.STILL_PRIVATE * min(len(wanted), sizes[name])]
        if not strong:
            return [name for name in near if shared[name] == max(shared.values())]
        rest = set(wanted).difference(*(self._marks[name] for name in strong))
        scopes = {self._changes[name].scope for name in strong}
        named = {scope for scope in scopes if rest & _marks(" ".join(scope))}
        under = (one.id for one in (self._changes.values() if named else ()) if one.scope in named)
        return [*strong, *self._having_any(rest), *under]
