"""Status: the pull's plan, looked at and thrown away, beside the project's changes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from syncer.errors import SyncError, without_credentials
from syncer.project.project import open_project
from syncer.project.transaction import Transaction
from syncer.sync.baseline import Baseline, baselines
from syncer.sync.guards import unresolved_conflicts
from syncer.sync.incoming import Incoming, target_version
from syncer.sync.options import Options
from syncer.sync.plan import would_change_a_file
from syncer.sync.requests import merges_in, save_requests, still_open
from syncer.sync.survey import Tracked, survey
from syncer.sync.way_back import come_back
from syncer.upstream.migrations import migrations_between
from syncer.upstream.versions import Version, commits_after, describe


@dataclass(frozen=True)
class Standing:
    """Where the project stands with one template."""

    address: str
    answers_file: str
    version: str
    latest: str
    behind: bool
    unreleased: list[str]
    cached: bool  # the template was not reached


@dataclass(frozen=True)
class Status:
    root: Path
    templates: list[Standing]
    changes: list[Tracked]
    requests: dict[str, str]  # for each proposed change, how its request stands
    conflicts: list[str]
    notes: list[str]

    @property
    def behind(self) -> bool:
        return any(template.behind for template in self.templates)


def status(start: Path, options: Options) -> Status:
    project = open_project(start, options.answers_file)
    found = baselines(project, options)
    for baseline in found:
        still_open(baseline)
    save_requests(project)
    changes = survey(found)
    conflicts = sorted({path for baseline in found for path, _ in unresolved_conflicts(baseline)})
    notes = ["A pull was interrupted: run `wf-sync pull` to finish it."] * Transaction(project.root).interrupted
    notes += [baseline.recovery_note for baseline in found if baseline.recovered]
    requests: dict[str, str] = {}
    templates = []
    for baseline in found:
        target = _target(baseline, options, notes)
        requests |= _requests(baseline, [one for one in changes if one.baseline is baseline], target)
        behind = _is_behind(baseline, target, options, notes)
        mirror = baseline.mirror
        notes += [f"{mirror.unreachable.cause} This answer is from the cache."] if mirror.unreachable else []
        followed = project.ledger.followed(baseline.answers.file)
        unreleased = [] if followed else commits_after(mirror, target)
        cached = bool(mirror.unreachable) or options.contact == "never"
        address, file = without_credentials(baseline.answers.address), baseline.answers.file
        templates.append(Standing(address, file, baseline.version.name, target.name, behind, unreleased, cached))
    return Status(project.root, templates, changes, requests, conflicts, notes)


def _target(baseline: Baseline, options: Options, notes: list[str]) -> Version:
    try:
        return target_version(baseline, options)
    except SyncError as error:  # the branch that the project follows is gone
        notes.append(str(error))
        return baseline.version


def _is_behind(baseline: Baseline, target: Version, options: Options, notes: list[str]) -> bool:
    try:
        if would_change_a_file(Incoming.of(baseline, target, options)):
            return True
        with migrations_between(baseline.mirror, baseline.version, target, baseline.recipe) as migrations:
            return bool(migrations)
    except SyncError as error:
        if target.commit == baseline.version.commit:
            raise
        notes.append(f"Pulling {target.name} needs attention. {error}")
        return True


def _requests(baseline: Baseline, changes: list[Tracked], target: Version) -> dict[str, str]:
    proposals = {one.change.id: one.proposal for one in changes if one.proposal}
    head = baseline.mirror.refs.head
    if not proposals or head is None:
        return {}
    on_head = _taken_by(baseline, describe(baseline.mirror, head))
    released = set(on_head) if target.commit == head else _taken_by(baseline, target)
    released |= merges_in(baseline, target.commit).keys()
    on_head |= merges_in(baseline, head).keys()
    states = {}
    for change_id, proposal in proposals.items():
        if proposal.state == "declined":
            states[change_id] = "closed without it"
        elif change_id in released:
            states[change_id] = "merged, ready to pull"
        elif change_id in on_head or proposal.state == "merged":
            states[change_id] = "merged, not released yet"
        else:
            is_gone = (
                not proposal.url
                and baseline.mirror.contact == "always"
                and proposal.branch not in baseline.mirror.refs.branches
            )
            states[change_id] = "its branch is gone" if is_gone else "open"
    return states


def _taken_by(baseline: Baseline, version: Version) -> set[str]:
    """A squash merge leaves no trace in the history, so look for the rules themselves."""
    if version.commit != baseline.version.commit:
        with suppress(SyncError):  # an unreleased version need not render
            return come_back(Incoming.of(baseline, version, Options())).taken
    return set()
