"""Each rule of a merge, as the base, the project and the template have it."""

import logging
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Literal

from syncer.formats.document import Document, Rule
from syncer.formats.labels import Labels
from syncer.merge.pairing import pair

_log = logging.getLogger(__name__)
Side = Literal["ours", "theirs"]
SIDES: tuple[tuple[Side, Side], ...] = (("ours", "theirs"), ("theirs", "ours"))


@dataclass(eq=False, slots=True)
class Lineage:
    base: Rule | None = None
    ours: Rule | None = None
    theirs: Rule | None = None

    def on(self, side: Side) -> Rule | None:
        return self.ours if side == "ours" else self.theirs

    def added_by(self, side: Side) -> Rule | None:
        """The rule, if that side alone has it."""
        return None if self.base or self.is_on_both else self.on(side)

    @property
    def is_on_both(self) -> bool:
        return bool(self.ours and self.theirs)


Dispute = tuple[list[Lineage], str]  # the rules, and why


class Lineages:
    """What both sides added with the same wording, in the same scope, is one rule."""

    def __init__(self, base: Document, ours: Document, theirs: Document) -> None:
        self.of = {rule: Lineage(rule) for rule in (base.root, *base.rules)}
        self.root = self.of[base.root]
        mine, new = pair(base, ours), pair(base, theirs)
        mine, new = _without_copies(mine, theirs, new), _without_copies(new, ours, mine)
        self.kept = list(mine.items())  # the project's rules, each with the base's
        for rule, origin in self.kept:
            self.of[rule] = self.of[origin]
            self.of[rule].ours = rule
        for rule, origin in new.items():
            self.of[rule] = self.of[origin]
            self.of[rule].theirs = rule
        self.labels = Labels()
        added: defaultdict[object, deque[Lineage]] = defaultdict(deque)
        for rule in ours.rules:
            if rule not in self.of:
                self.of[rule] = Lineage(ours=rule)
                added[self._identity(rule)].append(self.of[rule])
        for rule in theirs.rules:
            if rule not in self.of:
                twins = added.get(self._identity(rule))
                self.of[rule] = twins.popleft() if twins else Lineage()
                self.of[rule].theirs = rule
                if twin := self.of[rule].ours:
                    _log.debug("project's line %d stands once: the template has its words in its scope", twin.start + 1)
        self.all = list(dict.fromkeys(self.of.values()))

    def _identity(self, rule: Rule) -> object:
        """Two headings or lead-ins that read the same are still two places."""
        if rule.role == "title":
            return rule.role
        return self.parent(rule), (rule.owner, rule.name) if rule.owner else (self.labels_over(rule), rule.key)

    def labels_over(self, rule: Rule) -> frozenset[Lineage]:
        """Those among its siblings."""
        return frozenset(self.of[label] for label in self.labels.above(rule).over(rule))

    def parent(self, rule: Rule | None) -> Lineage | None:
        return self.of[rule.parent] if rule and rule.parent else None

    def children(self, rule: Rule | None) -> list[Lineage]:
        return [self.of[child] for child in rule.children] if rule else []

    def is_moved(self, lineage: Lineage, side: Side) -> bool:
        """To another scope."""
        rule = lineage.on(side)
        return bool(lineage.base and rule) and self.parent(rule) is not self.parent(lineage.base)

    def is_untouched(self, lineage: Lineage) -> bool:
        base, ours, theirs = lineage.base, lineage.ours, lineage.theirs
        if not (base and ours and theirs and base.text == ours.text == theirs.text):
            return False
        return self.parent(base) is self.parent(ours) is self.parent(theirs)

    def has_new_rules(self, side: Side) -> bool:
        """Of that side alone. A project block that it has changed may hold some."""
        for lineage in self.all:
            rule, base = lineage.on(side), lineage.base
            if rule and rule.role == "rule" and rule.owner != "foreign" and lineage.added_by(side):
                return True
            if rule and base and rule.owner == "project" and rule.key != base.key:
                return True
        return False

    def family(self, rule: Rule) -> list[Lineage]:
        """The rule, and all under it that only its side has."""
        inner = (self.of[below] for below in rule.descendants())
        return [self.of[rule], *(lineage for lineage in inner if not lineage.is_on_both)]


def _without_copies(origins: dict[Rule, Rule], other: Document, others: dict[Rule, Rule]) -> dict[Rule, Rule]:
    """What only seems an edit of an old rule is a new one, if the other side added just that in the same scope."""
    added = {(rule.scope, rule.key) for rule in other.rules if rule not in others and not rule.owner}
    return {
        rule: old
        for rule, old in origins.items()
        if rule.key == old.key or rule.role == "title" or (rule.scope, rule.key) not in added
    }
