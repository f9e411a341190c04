"""Refuse what must not leave the project, and point out what the template has already."""

from collections.abc import Mapping
from dataclasses import replace

from syncer.backflow.candidates import Candidate, going
from syncer.backflow.guard import Guard
from syncer.backflow.precedent import Precedent, find_precedents
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.changes.comparison import Comparison
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.blocks import unreadable_markers
from syncer.formats.document import Rule
from syncer.sync.survey import Tracked
from syncer.text import lines, text_of


def refuse_unreadable_markers(name: str, text: str, base: str = "") -> None:
    """A marker that was meant to keep text private must not be taken for text. One of the template's own may be."""
    for line in unreadable_markers(text):
        if lines(text)[line - 1] not in lines(base) or not unreadable_markers(base):
            raise SyncError(
                f"{name}:{line} has a `wf:` marker that cannot be read, or that closes no block.",
                "Spell the pair `<!-- wf:project -->` and `<!-- /wf:project -->`, then run again.",
            )


class Screen:
    """`everything` is all the project's changes. With `insists`, a rule goes though the template has it elsewhere."""

    def __init__(self, guard: Guard, everything: list[Tracked], *, credit: bool, insists: bool) -> None:
        self._guard, self._credit, self._insists = guard, credit, insists
        self._private = {one.change.id for one in everything if one.tag == "project"}
        self._private_rules: dict[Comparison, set[Rule | None]] = {}

    def reasons(self, candidates: list[Candidate], head: Mapping[str, File]) -> dict[str, str]:
        """Refuses those that may not go. Returns the others' reasons as they may be published."""
        waiting = going(candidates)
        precedents = find_precedents([one.change for one in waiting if one.change.kind == "edit"], head)
        reasons = {}
        for one in waiting:
            try:
                self._check(one)
                reasons[one.change.id] = self._guard.public_text(one.tracked.why, "its reason", credit=self._credit)
                if precedent := precedents.get(one.change.id):
                    self._point_out(one, precedent)
            except Refused as refusal:
                one.refuse(refusal)
        return reasons

    def _check_typed(self, one: Candidate) -> None:
        """What the person gave with the change."""
        if one.translation:
            self._guard.check_text(one.translation, "its translation")
        if one.topic:
            self._guard.without_variables().check_text(one.topic, "its topic")
        elif one.target and (one.target.subsection or not one.target.in_fragment):
            self._guard.check_text(one.target.heading, "its heading")

    def _check(self, one: Candidate) -> None:
        change, baseline = one.change, one.tracked.baseline
        self._check_typed(one)
        if change.kind != "edit":
            ours = baseline.draft.read(one.tracked.place)
            is_bytes = ours and ours.data and not ours.link and text_of(ours, change.path) is None
            self._guard.check_change(change, ours.data if ours and is_bytes else None)
            return
        comparison, scope = one.comparison, one.brought
        if private := next((rule for rule in scope if rule in self._tagged_project(comparison)), None):
            raise Refused(f"it stands under line {private.start + 1}, which is tagged project; move it out from there")
        # A key's own text holds all that stands under it.
        brought = "".join(f"{rule.wording}\n" if rule.node else rule.text for rule in scope)
        self._guard.check_change(replace(change, added=brought + change.added))

    def _tagged_project(self, comparison: Comparison) -> set[Rule | None]:
        if comparison not in self._private_rules:
            private = self._private & comparison.differences.keys()
            self._private_rules[comparison] = {comparison.differences[name].new for name in private}
        return self._private_rules[comparison]

    def _point_out(self, one: Candidate, found: Precedent) -> None:
        difference = one.comparison.differences[one.change.id]
        rule = difference.rule
        is_same = not difference.old and (rule.key, rule.scope) == (found.rule.key, found.rule.scope)
        if is_same and found.path != one.change.path and not self._insists:
            raise AlreadyUpstream(f"{HAS_IT}, at {found}; to send it all the same, name its id")
        how = "already" if is_same else "nearly"
        one.notes.append(f"the template {how} has this, at {found}: {_one_line(found.rule)}")


def note_scopes(sent: list[Candidate]) -> None:
    """Name once each line that goes along and is not itself shared."""
    named = {one.rule for one in sent}
    for one in sent:
        for rule in one.brought:
            if not rule.node and rule.kind != "front_matter" and rule not in named:
                named.add(rule)
                one.notes.append(f"it brings along what it stands under, line {rule.start + 1}: {_one_line(rule)}")


def _one_line(rule: Rule) -> str:
    return " ".join(rule.text.split())
