"""Every change in a project, with its tag and state."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from syncer.changes.change import Change
from syncer.changes.find import ID_LENGTH, ids_of_parts
from syncer.errors import SyncError
from syncer.project.ledger import Ledger, Proposal, Tag, Tagged
from syncer.project.root import LEDGER_FILE
from syncer.sync.baseline import Baseline
from syncer.sync.new_files import new_files
from syncer.sync.required import altered_blocks
from syncer.text import decode_text


@dataclass(frozen=True)
class Tracked:
    change: Change
    baseline: Baseline
    place: str  # where the project has the file
    tag: Tag
    why: str
    fixed: bool  # `project` by a project block or a standing rule, which no tag overrides
    proposal: Proposal | None
    record: Tagged | None
    required: str | None  # the required block whose text it alters

    @property
    def state(self) -> Literal["local", "proposed", "declined"]:
        if self.proposal is None:
            return "local"
        return "declined" if self.proposal.state == "declined" else "proposed"

    @property
    def is_withdrawn(self) -> bool:
        """No longer shared, but still in an open proposal."""
        return bool(self.proposal and self.proposal.state == "open" and self.tag != "shared")

    @property
    def is_waiver(self) -> bool:
        return bool(self.required and self.tag == "project" and self.why)


def survey(baselines: list[Baseline], named: Iterable[str] = ()) -> list[Tracked]:
    """`named` are further files of the project's own to count as new."""
    standing_rule = _standing_rules(baselines[0].project.ledger)
    files = [(baseline, path, place) for baseline in baselines for path, place in baseline.places.items()]
    files += [(baseline, path, path) for baseline, path in new_files(baselines, named)]
    found: dict[str, Tracked] = {}
    for baseline, path, place in sorted(files, key=lambda entry: entry[2]):
        for tracked in _tracked(baseline, path, place, standing_rule):
            found.setdefault(tracked.change.id, tracked)
    for baseline in baselines:
        baseline.known_changes.save()
    return list(found.values())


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
    rules = ledger.standing_rules()
    if not rules:
        return lambda _: None
    specs = [(pattern(glob), why) for glob, why in rules.items()]
    return lambda path: next((why for spec, why in specs if spec(path.lower())), None)


def _tracked(baseline: Baseline, path: str, place: str, standing_rule: Callable[[str], str | None]) -> list[Tracked]:
    ledger = baseline.project.ledger
    base, ours = baseline.files.get(path), baseline.draft.read(place)
    changes = baseline.changes_in(path, ours)
    if not changes:
        return []
    old, new = (decode_text(file.data, path) if file else None for file in (base, ours))
    altered = altered_blocks(old.body, new.body if new else "", changes) if old else {}
    names = (place, path, ledger.first_name(path))
    always = next((why for name in names if (why := standing_rule(name)) is not None), None)
    found = []
    orphans = _orphaned_project_tags(ledger, path, changes)
    for change in changes:
        tagged = _tag_of(change, ledger, orphans)
        fixed = change.private or always is not None
        tag: Tag = "project" if fixed else tagged.tag if tagged else "untagged"
        why = tagged.why if tagged and tagged.tag == tag and tagged.why else always or ""
        proposal = ledger.proposal(change.id)
        found.append(Tracked(change, baseline, place, tag, why, fixed, proposal, tagged, altered.get(change.id)))
    return found


def _orphaned_project_tags(ledger: Ledger, path: str, changes: list[Change]) -> dict[str, Tagged]:
    """The file's `project` tags that no change has the id of any more, by the id's stem."""
    live = {change.id for change in changes}
    return {t.id[:ID_LENGTH]: t for t in ledger.tags_in(path) if t.tag == "project" and t.id not in live}


def _tag_of(change: Change, ledger: Ledger, orphans: dict[str, Tagged]) -> Tagged | None:
    """Text that was tagged `project` stays so when a larger change swallows it, or it takes an equal one's id."""
    own = ledger.tagged(change.id)
    if not orphans or (own and own.tag == "project"):
        return own
    stems = [change.id[:ID_LENGTH], *ids_of_parts(change, ledger.first_name(change.path))]
    return next((orphans[stem] for stem in stems if stem in orphans), own)
