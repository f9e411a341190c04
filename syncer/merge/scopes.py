"""Disputes over what a rule stands under: one side placed or edited it, and the other changed what speaks of it."""

from collections.abc import Iterable, Iterator

from syncer import likeness
from syncer.formats.document import Rule
from syncer.formats.markdown import opens_a_section
from syncer.merge.lineage import Dispute, Lineage, Lineages, Side
from syncer.merge.pairing import keeps_meaning


class Scopes:
    """For the rules of one side."""

    def __init__(self, lineages: Lineages, side: Side, other: Side, *, is_join: bool) -> None:
        self._lineages, self._side, self._other, self._is_join = lineages, side, other, is_join
        self._labels = lineages.labels
        self._anchors: dict[Rule, Lineage | None] = {}

    def disputes(self, lineage: Lineage) -> Iterator[Dispute]:
        lineages, rule, counterpart = self._lineages, lineage.on(self._side), lineage.on(self._other)
        if not rule or rule.role == "marker" or rule.owner == "foreign":
            return
        is_moved = lineages.is_moved(lineage, self._side) and not lineages.is_moved(lineage, self._other)
        if is_moved or lineage.added_by(self._side):
            if not opens_a_section(rule):
                yield from self._changed_scope(lineage, rule)
                yield from () if self._is_join else self._changed_labels(rule)
        elif lineage.base and counterpart and self._is_edited_and_turned(lineage.base, rule, counterpart):
            yield [lineage], "one side edited it, and the other gave what it stands under another meaning"

    def _changed_scope(self, lineage: Lineage, rule: Rule) -> Iterator[Dispute]:
        lineages = self._lineages
        for outer in rule.ancestors():
            scope = lineages.of[outer]
            if not scope.base or not (changed := scope.on(self._other)):
                continue
            if self._is_reworded(scope):
                if outer.kind == "row":
                    yield [lineage], "the other side changed the table's columns"
                else:
                    yield [scope], "one side put a rule under it, and the other reworded it"
            if lineages.is_moved(scope, self._other) and lineages.parent(changed) is not lineages.parent(outer):
                yield lineages.family(rule), "the other side moved its section to another scope"

    def _is_reworded(self, scope: Lineage) -> bool:
        own, changed = scope.on(self._side), scope.on(self._other)
        if not scope.base or not own or not changed:
            return False
        return changed.key not in (scope.base.key, own.key) and not keeps_meaning(own, changed)

    def _changed_labels(self, rule: Rule) -> Iterator[Dispute]:
        lineages = self._lineages
        for one in (*rule.ancestors(), rule):
            own = lineages.labels_over(one)
            if turned := list(filter(self._is_reworded, own)):
                yield turned, "one side put a rule under this label, and the other reworded it"
            there = self._labels_in_result(one)
            lost = {label for label in own - there if label.base}
            # A label of the side's own, right above, says what the rule is for.
            gained = set() if own - there - lost else there - own
            if lost or gained:
                yield [*lineages.family(rule), *lost, *gained], "the other side changed the label above it"

    def _labels_in_result(self, rule: Rule) -> frozenset[Lineage]:
        """Those that the other side has where the rule will stand: at its own place, or below its anchor."""
        lineage = self._lineages.of[rule]
        if (counterpart := lineage.on(self._other)) and not self._lineages.is_moved(lineage, self._side):
            return self._lineages.labels_over(counterpart)
        anchor = self._anchor(rule)
        own, other = (self._labels.below(anchor.on(side) if anchor else None) for side in (self._side, self._other))
        ended = self._lineages_of(own.labels) - self._lineages.labels_over(rule)
        return self._lineages_of(other.over(rule)) - ended

    def _lineages_of(self, rules: Iterable[Rule]) -> frozenset[Lineage]:
        return frozenset(self._lineages.of[rule] for rule in rules)

    def _anchor(self, rule: Rule) -> Lineage | None:
        """The nearest sibling above it that is there on the other side too."""
        if rule not in self._anchors and rule.parent:
            lineages, anchor = self._lineages, None
            for sibling in rule.parent.children:
                self._anchors[sibling] = anchor
                if lineages.parent(lineages.of[sibling].on(self._other)) is lineages.of[rule.parent]:
                    anchor = lineages.of[sibling]
        return self._anchors[rule]

    def _is_edited_and_turned(self, base: Rule, edited: Rule, counterpart: Rule) -> bool:
        if edited.role != "rule" or edited.key in (base.key, counterpart.key):
            return False
        if edited.kind == "row" and (head := self._lineages.parent(edited)) and self._is_reworded(head):
            return True
        old, own, other = (
            likeness.polarity(" ".join(outer.wording for outer in (*rule.ancestors(), *self._labels.of(rule))))
            for rule in (base, edited, counterpart)
        )
        return other not in (old, own)
