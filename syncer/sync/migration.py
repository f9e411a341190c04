"""Give each rule the tag, reason and proposal that its format 1 change had."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from syncer.changes.change import Change
from syncer.changes.format_1 import ChangedLines, OldChanges, whole_file_ids
from syncer.changes.privacy import trace_of
from syncer.project.ledger import Ledger, Tagged
from syncer.sync.baseline import Baseline
from syncer.text import text_of


def migrate(ledger: Ledger, baseline: Baseline) -> None:
    """A record whose change is gone stays as it is: the change may stand in another branch, or on another machine."""
    by_path: defaultdict[str, dict[str, Tagged]] = defaultdict(dict)
    for tagged in ledger.tags_of_format_1():
        by_path[tagged.path][tagged.id] = tagged
    for path, records in by_path.items():
        inherited = list(_heirs(baseline, path, records))
        for change, old in inherited:
            if ledger.tagged(change.id):
                continue
            is_alone = sum(other is old for _, other in inherited) == 1 if old.wording else False
            # A rewording was of the whole change. Its rules are not sent in their own words without being asked.
            if old.tag == "project" or is_alone or not old.wording:
                trace = trace_of(change) if old.tag == "project" else ""
                ledger.set_tag(replace(old, id=change.id, trace=trace), replacing=old.id)
            if proposal := ledger.proposal(old.id):
                ledger.set_proposal(replace(proposal, id=change.id))
        for _, old in inherited:
            ledger.drop_tag(old.id)
            ledger.drop_proposal(old.id)


def _heirs(baseline: Baseline, path: str, records: dict[str, Tagged]) -> Iterator[tuple[Change, Tagged]]:
    ours, id_name = baseline.ours_or_new(path), baseline.project.ledger.first_name(path)
    changes, text = baseline.changes_in(path, ours), text_of(ours, path)
    whole = next((change for change in changes if change.kind != "edit"), None)
    if whole and whole.kind != "rewritten":
        found = [
            records[name] for name in whole_file_ids(id_name, ours.data if ours else None, text) if name in records
        ]
        yield from ((whole, old) for old in found[:1])
    if text is None or not changes or (whole and whole.kind != "rewritten"):
        return
    comparison = baseline.comparison(path, text)
    old_changes = OldChanges(comparison, id_name)
    owners: defaultdict[tuple[int, int], list[Tagged]] = defaultdict(list)
    for name, covered in old_changes.find(records).items():
        for line in covered:
            owners[line].append(records[name])
    every_line = frozenset().union(*map(old_changes.lines_of_change, comparison.differences))
    for change in (one for one in changes if not one.private):
        if old := _record_for(every_line if change is whole else old_changes.lines_of_change(change.id), owners):
            yield change, old


def _record_for(lines: ChangedLines, owners: dict[tuple[int, int], list[Tagged]]) -> Tagged | None:
    """`project` if any of its lines was; `shared` only if all were."""
    found = [old for line in sorted(lines) for old in owners.get(line, ())]
    private = next((old for old in found if old.tag == "project"), None)
    return private or (found[-1] if found and all(line in owners for line in lines) else None)
