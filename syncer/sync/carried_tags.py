"""After a pull, a change may have another id, since its base or its scope has changed. Its tag goes with it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from syncer import likeness
from syncer.changes.change import Change
from syncer.changes.privacy import trace_of
from syncer.disk import File
from syncer.project.draft import Draft
from syncer.project.ledger import Ledger
from syncer.proposals.states import advance
from syncer.sync.baseline import Baseline
from syncer.sync.plan import Plan
from syncer.sync.survey import survey
from syncer.text import text_of


def carry_tags(plan: Plan, draft: Draft, *, is_adoption: bool) -> None:
    """`draft` holds the plan's result. At an adoption, every change that is left is adopted."""
    incoming, before = plan.incoming, plan.incoming.baseline
    ledger, after = before.project.ledger, _after(plan, draft)
    recorded = {tagged.path for tagged in ledger.tags()} | ledger.adopted_paths()
    blended = {outcome.path for outcome in plan.files if outcome.action in ("blended", "conflict")}
    paths = [] if is_adoption else recorded | {path for path, place in before.places.items() if place in blended}
    earlier = {path: before.changes_in(path, before.ours_or_new(path)) for path in paths if _is_known(before, path)}
    for old, new in incoming.new_names.items():
        if old in before.kept:
            ledger.keep(new, is_own=True)
        if ledger.standing_rules() or before.files[old] != after.ours(new):
            ledger.rename(old, new)
    for path, changes in earlier.items():
        name = incoming.new_name(path)
        _carry(ledger, changes, after.changes_in(name, after.ours_or_new(name)), path, name)
    for change_id in incoming.merges:
        advance(ledger, change_id, "not taken")
    if is_adoption:
        ledger.adopt([(one.change.path, one.change.key) for one in survey([after])])
    ledger.adopt(_own_rules(before, after, before.kept & incoming.moved_rules.keys()))


def _own_rules(before: Baseline, after: Baseline, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The path and key of each change that a file of the project's own brings when the template's rules move in."""
    for path in paths:
        had = text_of(before.draft.read(path), path) or ""
        changes = after.changes_in(path, after.ours(path))
        yield from ((path, change.key) for change in changes if change.added and change.added in had)


def _is_known(baseline: Baseline, path: str) -> bool:
    return path in baseline.places or (path not in baseline.files and baseline.draft.locate(path) == path)


def _after(plan: Plan, draft: Draft) -> Baseline:
    """The project beside its new base. Tags wait for the project's side of each conflict to be chosen."""
    settled = draft.copy()
    for outcome in plan.files:
        if outcome.conflict and settled.read(outcome.path) == outcome.after:
            mine = outcome.conflict[0].side(for_template=False)
            settled.put(outcome.path, File(mine.encode("utf-8", "surrogateescape")))
    incoming = plan.incoming
    return replace(incoming.baseline, version=incoming.version, render=incoming.render, draft=settled, recovered=False)


def _carry(ledger: Ledger, before: list[Change], after: list[Change], old_path: str, path: str) -> None:
    live, earlier = ({change.id for change in changes} for changes in (after, before))
    fresh = [change for change in after if change.id not in earlier]
    gone = [change for change in before if change.id not in live]
    # Where the project and the template put one rule at different places, that is nothing for anybody to tag.
    adopted = {change.key for change in fresh if change.is_move} - {change.key for change in gone}
    # None is forgotten: a file that git ignores has other rules on another machine.
    adopted |= ledger.adopted_in(old_path) | {change.key for change in after if ledger.is_adopted(change.key)}
    for change, heirs in _with_heirs(gone, fresh):
        adopted.update(heir.key for heir in heirs if ledger.is_adopted(change.key))
        _pass_tag(ledger, change, heirs)
    for change in after:
        if tagged := ledger.tagged(change.id):
            ledger.set_tag(replace(tagged, path=path))
    if path != old_path:
        ledger.set_adopted(old_path, set())
    ledger.set_adopted(path, adopted)


def _with_heirs(gone: list[Change], fresh: list[Change]) -> Iterator[tuple[Change, list[Change]]]:
    """Each change that is gone, with the new ones that are what is left of it."""
    by_key = {change.key: change for change in fresh}
    index = likeness.Index((change.added + change.removed, change) for change in (fresh if gone else ()))
    for change in gone:
        if change.key in by_key:
            yield change, [by_key[change.key]]
        else:
            near = index.nearest(change.added + change.removed)
            yield change, [heir for _, heir in near if _is_left_of(heir, change)]


def _new_words(change: Change) -> Counter[str]:
    return Counter(likeness.words(change.added)) - Counter(likeness.words(change.removed))


def _is_left_of(heir: Change, change: Change) -> bool:
    """Whether the heir brings no word that the change did not bring. So `shared` never spreads to other text."""
    if brought := _new_words(heir):
        return bool(change.removed or heir.removed) and brought <= _new_words(change)
    return not _new_words(change) and likeness.similarity(heir.diff, change.diff) >= likeness.EDITED


def _pass_tag(ledger: Ledger, change: Change, heirs: list[Change]) -> None:
    tagged, proposal = ledger.tagged(change.id), ledger.proposal(change.id)
    for heir in heirs:
        if tagged and not ledger.tagged(heir.id):
            trace = trace_of(heir) if tagged.tag == "project" else ""
            ledger.set_tag(replace(tagged, id=heir.id, trace=trace), replacing=change.id)
            if proposal:
                ledger.set_proposal(replace(proposal, id=heir.id))
    ledger.drop_tag(change.id)
    ledger.drop_proposal(change.id)
