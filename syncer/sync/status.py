"""Status: the pull's plan, looked at and thrown away, beside the project's changes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from syncer.errors import SyncError, without_credentials
from syncer.project.project import open_project
from syncer.project.transaction import Transaction
from syncer.proposals.states import Progress, progress_of
from syncer.sync.baseline import Baseline
from syncer.sync.guards import unreadable_documents, unresolved_conflicts
from syncer.sync.incoming import Incoming, target_version
from syncer.sync.opening import baselines, catch_up
from syncer.sync.options import Options
from syncer.sync.plan import would_change_a_file
from syncer.sync.survey import Tracked, survey
from syncer.upstream.migrations import migrations_between
from syncer.upstream.versions import Version, commits_after, describe


@dataclass(frozen=True)
class TemplateStatus:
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
    templates: list[TemplateStatus]
    changes: list[Tracked]
    requests: dict[str, Progress]  # by change
    conflicts: list[str]
    waiting: list[str]  # the files whose update could not be applied
    notes: list[str]

    @property
    def behind(self) -> bool:
        return any(template.behind for template in self.templates)


def status(start: Path, options: Options) -> Status:
    project = open_project(start, options.answers_file)
    found = baselines(project, options)
    catch_up(found)
    conflicts = sorted({path for baseline in found for path, _ in unresolved_conflicts(baseline)})
    # Until a conflict is settled, its markers and the template's side would pass for the project's changes.
    changes = [one for one in survey(found) if not (one.awaits_a_tag and one.place in conflicts)]
    waiting = sorted(path for baseline in found for path in project.ledger.waiting(baseline.answers.file))
    notes = [baseline.recovery_note for baseline in found if baseline.recovered]
    notes += [problem for baseline in found for problem in unreadable_documents(baseline).values()]
    if Transaction(project.root).interrupted:
        notes.insert(0, "A pull was interrupted: run `wf-sync pull` to finish it.")
    requests: dict[str, Progress] = {}
    templates = []
    for baseline in found:
        target = _target(baseline, options, notes)
        requests |= _requests(baseline, [one for one in changes if one.baseline is baseline], target)
        templates.append(_template_status(baseline, target, options, notes))
    return Status(project.root, templates, changes, requests, conflicts, waiting, notes)


def _target(baseline: Baseline, options: Options, notes: list[str]) -> Version:
    try:
        return target_version(baseline, options)
    except SyncError as error:  # the branch that the project follows is gone
        notes.append(str(error))
        return baseline.version


def _template_status(baseline: Baseline, target: Version, options: Options, notes: list[str]) -> TemplateStatus:
    mirror, answers = baseline.mirror, baseline.answers
    behind = _is_behind(baseline, target, options, notes)
    if mirror.unreachable:
        notes.append(f"{mirror.unreachable.cause} This answer is from the cache.")
    unreleased = [] if baseline.project.ledger.followed(answers.file) else commits_after(mirror, target)
    cached = bool(mirror.unreachable) or options.contact == "never"
    address = without_credentials(answers.address)
    return TemplateStatus(address, answers.file, baseline.version.name, target.name, behind, unreleased, cached)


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


def _requests(baseline: Baseline, changes: list[Tracked], target: Version) -> dict[str, Progress]:
    mirror, sent = baseline.mirror, [one for one in changes if one.proposal]
    if not sent or mirror.refs.head is None:
        return {}
    on_head = _taken_by(baseline, describe(mirror, mirror.refs.head), sent)
    released = on_head if target.commit == mirror.refs.head else _taken_by(baseline, target, sent)
    return {
        one.change.id: progress_of(
            one.proposal,
            on_head=one.change.id in on_head,
            released=one.change.id in released,
            has_branch=mirror.contact != "always" or one.proposal.branch in mirror.refs.branches,
        )
        for one in sent
        if one.proposal
    }


def _taken_by(baseline: Baseline, version: Version, sent: list[Tracked]) -> set[str]:
    if version.commit != baseline.version.commit:
        with suppress(SyncError):  # an unreleased version need not render
            return Incoming.of(baseline, version, Options()).taken(one.change for one in sent)
    return set()
