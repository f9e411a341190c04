"""What turns a merge of rules into a conflict. An agent obeys a rule that is silently wrong."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from syncer import likeness
from syncer.formats.document import Rule
from syncer.formats.labels import is_label
from syncer.formats.markdown_lists import is_step
from syncer.merge.lineage import SIDES, Dispute, Lineage, Lineages, Side
from syncer.merge.order import by_place, successors
from syncer.merge.scopes import Scopes

_log = logging.getLogger(__name__)
_STEP_NAME = re.compile(r"(?i)(?:\bsteps? |步骤)(\d+)|第(\d+)步")
_HEADING_NUMBER = re.compile(r"(?:[^\W\d]+[ -]?)?\d+(?:\.\d+)*[a-z]?(?![\d.]*\d)")

_Added = dict[Lineage | None, list[Rule]]  # what one side alone put under a parent, by the rule above that both have


def find_disputes(lineages: Lineages, *, is_join: bool) -> set[Lineage]:
    """The rules that each side of a conflict has in its own way. Joining two files disputes no wording."""
    found = list(_of_single_rules(lineages, is_join=is_join))
    for lineage in () if is_join else lineages.all:
        if lineage.ours and lineage.theirs and (lineage.ours.children or lineage.theirs.children):
            found += _among_siblings(lineages, lineage)
    found += _rest_of_the_steps(lineages, {lineage for rules, _ in found for lineage in rules})
    for rules, why in found:
        if rules and (rule := rules[0].ours or rules[0].theirs):
            _log.debug("%s line %d conflicts: %s", "project's" if rules[0].ours else "template's", rule.start + 1, why)
    return {lineage for rules, _ in found for lineage in rules}


def _of_single_rules(lineages: Lineages, *, is_join: bool) -> Iterator[Dispute]:
    changed = [lineage for lineage in lineages.all if not lineages.is_untouched(lineage)]
    for side, other in SIDES:
        scopes = Scopes(lineages, side, other, is_join=is_join)
        for lineage in changed:
            yield from _removed_by_the_other(lineages, lineage, side, other)
            yield from scopes.disputes(lineage)
    for lineage in changed:
        yield from _moved_apart(lineages, lineage)


def _rest_of_the_steps(lineages: Lineages, disputed: set[Lineage]) -> Iterator[Dispute]:
    """Whoever keeps a side's disputed step needs the steps around it, though the other side removed or moved them."""
    for side, other in SIDES:
        steps = (rule for lineage in disputed if (rule := lineage.on(side)) and is_step(rule))
        for parent in {rule.parent for rule in steps if rule.parent}:
            for step in filter(is_step, parent.children):
                lineage = lineages.of[step]
                if lineage.base and (not lineage.on(other) or lineages.is_moved(lineage, other)):
                    yield lineages.family(step), "another step of its list conflicts"


def _removed_by_the_other(lineages: Lineages, lineage: Lineage, side: Side, other: Side) -> Iterator[Dispute]:
    base, rule = lineage.base, lineage.on(side)
    if not base or not rule or lineage.on(other) or rule.role == "title":
        return
    if rule.key != base.key:
        why = "one side edited it, and the other removed it"
    elif lineages.is_moved(lineage, side) and rule.role != "marker":
        why = "one side moved it to another scope, and the other removed it"
    elif any(not child.base or lineages.is_moved(child, side) for child in lineages.children(rule)):
        why = "one side put a rule under it, and the other removed it"
    else:
        return
    gone = [outer for outer in rule.ancestors() if lineages.of[outer].base and not lineages.of[outer].on(other)]
    yield lineages.family(gone[0] if gone else rule), why


def _moved_apart(lineages: Lineages, lineage: Lineage) -> Iterator[Dispute]:
    moved_twice = all(lineages.is_moved(lineage, side) for side, _ in SIDES)
    if moved_twice and lineages.parent(lineage.ours) is not lineages.parent(lineage.theirs):
        yield [lineage], "the two sides moved it to different scopes"


def _among_siblings(lineages: Lineages, parent: Lineage) -> Iterator[Dispute]:
    mine, new = (_additions(lineages, parent, side) for side, _ in SIDES)
    for (side, other), places in zip(SIDES, (mine, new), strict=True):
        if places:
            yield from _among_changed_steps(lineages, parent, side, other, places)
        if places and not {*lineages.children(parent.base)} <= {*lineages.children(parent.on(other))}:
            yield from _left_behind(lineages, parent, side, other)
            yield from _without_its_introduction(lineages, parent, side, other)
    if not mine or not new:
        return
    for one, two in _rivals(mine, new):
        yield [*lineages.family(one), *lineages.family(two)], "the two sides added two wordings of one rule"
    removed = _changes_by_place(lineages, parent.base)
    for place in mine.keys() & new.keys():
        both = [lineage for rule in mine[place] + new[place] for lineage in lineages.family(rule)]
        if all(any(map(is_step, rules)) for rules in (mine[place], new[place])):
            yield both, "both sides added a step at one place"
        elif any(not old.ours and not old.theirs for old in removed.get(place, ())):
            yield both, "both sides replaced one rule, each with another"


def _changes_by_place(lineages: Lineages, parent: Rule | None) -> dict[Lineage | None, list[Lineage]]:
    return by_place(lineages.children(parent), lambda lineage: lineage.is_on_both)


def _additions(lineages: Lineages, parent: Lineage, side: Side) -> _Added:
    return {
        place: added
        for place, run in _changes_by_place(lineages, parent.on(side)).items()
        if (added := [rule for one in run if (rule := one.added_by(side)) and not rule.owner])
    }


def _left_behind(lineages: Lineages, parent: Lineage, side: Side, other: Side) -> Iterator[Dispute]:
    """A rule added between two that the other side took away may have been meant to go with them."""
    siblings = lineages.children(parent.on(side))
    known = [at for at, lineage in enumerate(siblings) if lineage.base and not _is_section(lineage.base)]
    for above, below in pairwise(known):
        is_gone = all(lineages.parent(siblings[at].on(other)) is not parent for at in (above, below))
        for lineage in siblings[above + 1 : below] if is_gone else ():
            if (rule := lineage.added_by(side)) and not rule.owner:
                yield lineages.family(rule), "the other side took away the rules around it"


def _without_its_introduction(lineages: Lineages, parent: Lineage, side: Side, other: Side) -> Iterator[Dispute]:
    """The other side took away a paragraph that seems to lead to a new rule, and all that stood between the two.

    Any paragraph may lead to a list or to code, but only a label to further paragraphs.
    """
    paragraph: Lineage | None = None
    label: Lineage | None = None
    version = parent.on(side)
    for rule in version.children if version else ():
        lineage = lineages.of[rule]
        if lineage.base and lineages.parent(lineage.on(other)) is not parent:
            if rule.kind == "paragraph":
                paragraph = None if rule.children else lineage
                label = paragraph if is_label(rule) else label
        elif not lineage.added_by(side) or is_label(rule) or _is_section(rule):
            paragraph = label = None
        elif not rule.owner and (introduction := paragraph if rule.kind in ("item", "code") else label):
            yield [*lineages.family(rule), introduction], "the other side took away what introduces it"


def _among_changed_steps(
    lineages: Lineages, parent: Lineage, side: Side, other: Side, added: _Added
) -> Iterator[Dispute]:
    """A new step between two that the other side parted, or a new rule that names a step which it renumbered."""
    old, own, theirs = (_step_numbers(lineages, rule) for rule in (parent.base, parent.on(side), parent.on(other)))
    renumbered = {str(own[step]) for step in old.keys() & own.keys() if theirs.get(step) != old[step]}
    if not renumbered:
        return
    own_next, their_next = successors(filter(theirs.__contains__, own)), successors(filter(own.__contains__, theirs))
    for place, rules in added.items():
        is_parted = own_next.get(place) is not their_next.get(place)
        for rule in rules:
            named = {english or chinese for english, chinese in _STEP_NAME.findall(rule.whole_wording)}
            if (is_parted and is_step(rule)) or named & renumbered:
                yield lineages.family(rule), "the other side changed the steps that it refers to or stands between"


def _step_numbers(lineages: Lineages, parent: Rule | None) -> dict[Lineage, int]:
    steps = filter(is_step, parent.children if parent else ())
    return {lineages.of[step]: number for number, step in enumerate(steps, 1)}


def _is_section(rule: Rule) -> bool:
    return rule.kind == "heading"


def _rivals(ours: _Added, theirs: _Added) -> Iterator[tuple[Rule, Rule]]:
    """Anywhere in one scope: one name, or the opposite in the same words. At one place: alike wording too."""
    place_of = {rule: place for side in (ours, theirs) for place, rules in side.items() for rule in rules}
    mine, new = ([rule for rules in side.values() for rule in rules] for side in (ours, theirs))
    names = Counter(map(_name, mine)) | Counter(map(_name, new))
    named = {_name(rule): rule for rule in new if _name(rule) and names[_name(rule)] == 1}
    index = likeness.Index((rule.wording, rule) for rule in new)
    for rule in mine:
        if rival := named.get(_name(rule)):
            yield rule, rival
        for _, near in index.nearest(rule.wording):
            if near.kind == rule.kind and _is_rival(rule, near, place_of[rule] is place_of[near]):
                yield rule, near


def _name(rule: Rule) -> str:
    if rule.kind == "heading":
        number = _HEADING_NUMBER.match(rule.wording)
        return number[0] if number and likeness.without_numbering(rule.wording) != rule.wording else ""
    return rule.name


def _is_rival(one: Rule, other: Rule, at_one_place: bool) -> bool:
    if one.kind == "heading":  # two sections may well share a step or two, and versions or dates are alike by nature
        whole = likeness.similarity(one.whole_wording, other.whole_wording)
        return at_one_place and whole >= likeness.SAME_SUBJECT_NAMED_APART
    if not at_one_place:
        is_opposite = likeness.is_negated(one.wording) != likeness.is_negated(other.wording)
        return is_opposite and likeness.same_subject(one.wording, other.wording, threshold=1)
    is_named_apart = one.name and other.name
    return likeness.same_subject(
        one.wording, other.wording, likeness.SAME_SUBJECT_NAMED_APART if is_named_apart else likeness.SAME_SUBJECT
    )
