"""Every change in a project, with its tag and state."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from syncer.changes.change import Change
from syncer.errors import SyncError
from syncer.project.ledger import Ledger, Proposal, Tag, Tagged
from syncer.project.root import LEDGER_FILE
from syncer.proposals.states import is_open, state_of_change
from syncer.sync.baseline import Baseline
from syncer.sync.new_files import new_files


@dataclass(frozen=True)
class Tracked:
    change: Change
    baseline: Baseline
    place: str  # where the project has the file
    tag: Tag
    why: str
    fixed: bool  # `project` by a project block or a standing rule, which no tag overrides
    adopted: bool  # it was there when the project was adopted
    proposal: Proposal | None
    record: Tagged | None  # under another id, if the rule was tagged `project` before it was moved or edited

    @property
    def state(self) -> Literal["local", "proposed", "declined"]:
        return state_of_change(self.proposal)

    @property
    def awaits_a_tag(self) -> bool:
        return self.tag == "untagged" and not self.adopted

    @property
    def is_withdrawn(self) -> bool:
        """No longer shared, but still in an open proposal."""
        return is_open(self.proposal) and self.tag != "shared"

    @property
    def is_waiver(self) -> bool:
        return bool(self.change.required and self.tag == "project" and self.why)


def survey(baselines: list[Baseline], named: Iterable[str] = ()) -> list[Tracked]:
    """`named` are further files of the project's own to count as new."""
    ledger = baselines[0].project.ledger
    standing_rule = _standing_rules(ledger)
    files = [(baseline, path, place) for baseline in baselines for path, place in baseline.places.items()]
    files += [(baseline, path, path) for baseline, path in new_files(baselines, named)]
    found: dict[str, Tracked] = {}
    for baseline, path, place in sorted(files, key=lambda entry: entry[2]):
        for tracked in _tracked(baseline, path, place, standing_rule):
            found.setdefault(tracked.change.id, tracked)
    for baseline in baselines:
        baseline.known_changes.save()
    return list((found | _still_project(ledger, found)).values())


def pattern(glob: str) -> Callable[[str], bool]:
    """Matches paths in lower case."""
    from pathspec import GitIgnoreSpec

    with suppress(ValueError, re.error):
        if (spec := GitIgnoreSpec.from_lines([glob.lower()])).patterns and spec.patterns[0].include:
            return spec.match_file
    raise SyncError(
        f"The standing rule `{glob}` is no pattern.", f"Spell it as in .gitignore, here or in {LEDGER_FILE}."
    )


def _standing_rules(ledger: Ledger) -> Callable[[str], str | None]:
    """Gives the reason of the rule that covers a path."""
    specs = [(pattern(glob), why) for glob, why in ledger.standing_rules().items()]
    return lambda path: next((why for spec, why in specs if spec(path.lower())), None)


def _tracked(
    baseline: Baseline, path: str, place: str, standing_rule: Callable[[str], str | None]
) -> Iterator[Tracked]:
    ledger = baseline.project.ledger
    changes = baseline.changes_in(path, baseline.draft.read(place))
    names = (place, path, ledger.first_name(path)) if changes else ()
    always = next((why for name in names if (why := standing_rule(name)) is not None), None)
    for change in changes:
        tagged = ledger.tagged(change.id)
        if tagged and tagged.tag == "shared" and tagged.answers_file not in ("", baseline.answers.file):
            continue  # it is another template's business
        fixed = change.private or always is not None
        tag: Tag = "project" if fixed else tagged.tag if tagged else "untagged"
        why = tagged.why if tagged and tagged.tag == tag and tagged.why else always or ""
        adopted = ledger.is_adopted(change.key)
        if adopted and change.is_title and tag == "untagged":
            continue  # it is no rule, and the project never edited the template's
        yield Tracked(change, baseline, place, tag, why, fixed, adopted, ledger.proposal(change.id), tagged)


def _still_project(ledger: Ledger, found: dict[str, Tracked]) -> dict[str, Tracked]:
    """The changes that hold a rule which was tagged `project` under another id."""
    records = {tagged.id: tagged for tagged in ledger.tags() if tagged.tag == "project" and tagged.trace}
    if not records or all(one.tag == "project" for one in found.values()):
        return {}
    from syncer.changes.privacy import exact_copies, still_private

    traces = {name: record.trace for name, record in records.items()}
    held = still_private(traces, [one.change for one in found.values() if one.tag == "untagged"], found.keys())
    # A rule that is moved back to where it was once shared does not get that tag back.
    gone = {name: trace for name, trace in traces.items() if name not in found and name not in held.values()}
    held |= exact_copies(gone, (one.change for one in found.values() if one.tag == "shared"))
    return {
        change_id: replace(found[change_id], tag="project", why=records[name].why, record=records[name])
        for change_id, name in held.items()
    }
