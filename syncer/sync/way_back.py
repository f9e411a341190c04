"""When a proposal comes back down, the project's rule gives way to the one that its merge brought.

The same wording in the same scope needs none of this: the merge makes it one rule. All else needs evidence.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import permutations

from syncer import likeness
from syncer.agents import MAIN_FILES
from syncer.changes.comparison import Comparison
from syncer.changes.selection import as_sent, with_changes, with_replacements
from syncer.disk import File
from syncer.formats.document import Rule, ScopeError
from syncer.formats.registry import format_of
from syncer.proposals.arrivals import Arrival, find_heirs
from syncer.proposals.evidence import Merge
from syncer.sync.file_merge import merge_file
from syncer.sync.incoming import Incoming
from syncer.sync.outcome import Outcome
from syncer.sync.survey import survey
from syncer.text import text_of

_log = logging.getLogger(__name__)


class WayBack:
    def __init__(self, incoming: Incoming) -> None:
        self._incoming, self._baseline = incoming, incoming.baseline
        self._merged: defaultdict[str, dict[str, Merge]] = defaultdict(dict)
        for change_id, merge in incoming.merges.items():
            tagged = self._baseline.project.ledger.tagged(change_id)
            if tagged and tagged.tag == "shared":
                self._merged[tagged.path][change_id] = merge
        for path, other in permutations(MAIN_FILES, 2):
            if path in self._merged and self._are_copies(path, other):
                self._merged[other] |= self._same_changes(path, other)

    def _are_copies(self, path: str, other: str) -> bool:
        """Whether the template has the same text in both, and the project has both."""
        renders = self._baseline.render, self._incoming.render
        is_there = all(text_of(self._baseline.ours(name), name) for name in (path, other))
        return is_there and all(one.files.get(path) == one.files.get(other) for one in renders)

    def _same_changes(self, path: str, other: str) -> dict[str, Merge]:
        """The other file's untagged changes that have a merged one's words and scope. They came back with it."""

        def wordings(name: str) -> dict[str, object]:
            differences = self._baseline.compared(name).differences
            return {change_id: (one.rule.scope, one.wordings) for change_id, one in differences.items()}

        sent = self._merged[path]
        merges = {said: sent[name] for name, said in wordings(path).items() if name in sent}
        same = {name: merges[said] for name, said in wordings(other).items() if said in merges}
        return {name: merge for name, merge in same.items() if name in self._untagged}

    @cached_property
    def _untagged(self) -> set[str]:
        return {one.change.id for one in survey([self._baseline]) if one.tag == "untagged"}

    @property
    def paths(self) -> list[str]:
        """The files with a proposal that is known to be merged."""
        return sorted(self._merged)

    def project_text(self, path: str, ours: File) -> str | None:
        """The project's text, with the template's rule for each that came back. None if none did in another form."""
        text = text_of(ours, path)
        if path not in self._merged or text is None:
            return None
        if text != text_of(self._baseline.ours_or_new(path), path):  # another template's update has changed it
            return self._with_heirs(self._baseline.comparison(path, text))
        return self._with_heirs(self._baseline.compared(path))

    def _with_heirs(self, comparison: Comparison) -> str | None:
        path = comparison.path
        replacements: dict[str, Rule | None] = {}
        used: set[Rule] = set()
        for change_id, heir in self._heirs[path].items():
            if not (difference := comparison.differences.get(change_id)):
                continue
            place = f"{path}:{difference.rule.start + 1}"
            if heir is None:
                _log.debug("%s stays: its merge brought no rule that is recognisably the same", place)
                continue
            _log.debug("%s gives way to %s:%d, which its merge brought", place, heir.path, heir.rule.start + 1)
            # An edit of the template's own rule is followed by the merge, wherever that rule now stands.
            is_here = heir.path == path and (heir.rule.scope == difference.rule.scope or difference.old is not None)
            if is_here and heir.rule not in used:
                used.add(heir.rule)
                replacements |= {change_id: heir.rule} if heir.rule.key != difference.rule.key else {}
            else:
                replacements[change_id] = difference.old
        with suppress(ScopeError):  # then the rule stands twice
            return with_replacements(comparison, replacements) if replacements else None
        return None

    def base(self, path: str, base: File) -> File:
        """The base, with each rule that came back as it was sent and that the project has edited since."""
        arrived = self._incoming.comparison(self._incoming.new_name(path)) if path in self._merged else None
        if not arrived or text_of(self._baseline.ours(path), path) is None:
            return base
        own = self._baseline.compared(path).differences
        gone = [name for name in self._merged[path] if name in arrived.differences and name not in own]
        unsent = (one.rule for name, one in own.items() if not one.old and name not in self._merged[path])
        added = likeness.Index((rule.wording, rule) for rule in (unsent if gone else ()))
        edited = [
            name
            for name in gone
            if not arrived.differences[name].old and (sent := arrived.differences[name].rule)
            if any(alike >= likeness.EDITED and rule.scope == sent.scope for alike, rule in added.nearest(sent.wording))
        ]
        return with_changes(base, arrived, edited)

    def new_file(self, path: str, ours: File, theirs: File) -> Outcome | None:
        """For a file that the project proposed, and that the template now has under the same name."""
        text = text_of(ours, path)
        is_as_sent = any(change.id in self._merged[path] for change in self._baseline.changes_in(path, ours))
        if text is None or format_of(path) == "code":  # there are no rules to tell apart
            return merge_file(path, ours if is_as_sent else None, ours, theirs)
        returned = self.project_text(path, ours)
        return merge_file(path, None, ours, theirs, text if returned is None else returned)

    @cached_property
    def _heirs(self) -> dict[str, dict[str, Arrival | None]]:
        """By file and change."""
        sent: defaultdict[Merge, dict[Arrival, str]] = defaultdict(dict)
        for path in self._merged:
            for change_id, merge, rule in self._sent(path):
                sent[merge][Arrival(path, rule)] = change_id
        found: defaultdict[str, dict[str, Arrival | None]] = defaultdict(dict)
        for merge, ids in sent.items():
            heirs = find_heirs(merge, self._everything, list(ids))
            for one, change_id in ids.items():
                found[one.path][change_id] = heirs.get(one)
        return found

    def _sent(self, path: str) -> Iterator[tuple[str, Merge, Rule]]:
        """Each rule that a merged proposal had, in the wording that was sent. A whole file sent all its rules."""
        merged, ours = self._merged[path], self._baseline.ours_or_new(path)
        if text_of(ours, path) is None or format_of(path) == "code":
            return
        comparison = self._baseline.compared(path)
        wholes = (change for change in self._baseline.changes_in(path, ours) if change.kind != "edit")
        whole = next((merged[change.id] for change in wholes if change.id in merged), None)
        for change in comparison.changes:
            merge, rule = merged.get(change.id, whole), comparison.differences[change.id].new
            if merge and rule and not change.private:
                tagged = self._baseline.project.ledger.tagged(change.id)
                sent = as_sent(comparison, change.id, tagged.wording) if tagged and tagged.wording else rule
                yield change.id, merge, sent

    def _is_updated(self, path: str) -> bool:
        """Whether the template's changes to the file reach the project."""
        name = self._incoming.old_name(path)
        if path in self._incoming.render.owned or name in self._baseline.kept:
            return False
        return name not in self._baseline.files or text_of(self._baseline.ours(name), name) is not None

    @cached_property
    def _everything(self) -> list[Arrival]:
        paths = filter(self._is_updated, sorted(self._incoming.render.files))
        comparisons = filter(None, (self._incoming.comparison(path) for path in paths))
        return [
            Arrival(comparison.path, difference.new)
            for comparison in comparisons
            for difference in comparison.differences.values()
            if difference.new
        ]
