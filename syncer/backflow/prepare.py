"""Work out what a backflow would send. Nothing leaves the machine here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from syncer.backflow.build import Builder
from syncer.backflow.candidates import Candidate, Editor, edit_wordings, find_candidates
from syncer.backflow.consent import Allowing
from syncer.backflow.guard import Guard
from syncer.backflow.message import Entry, Message, compose, source_diff
from syncer.backflow.precedent import find_precedents
from syncer.backflow.rebase import HAS_IT
from syncer.backflow.refusal import AlreadyUpstream, Refused
from syncer.backflow.translations import translations_owed
from syncer.backflow.workbench import Workbench
from syncer.changes.change import Change
from syncer.disk import File
from syncer.errors import SyncError
from syncer.project.transaction import Transaction
from syncer.sync.baseline import Baseline
from syncer.sync.guards import refuse_unresolved_conflicts
from syncer.sync.identity import own_names
from syncer.sync.incoming import Incoming
from syncer.sync.options import Options
from syncer.sync.requests import save_requests
from syncer.sync.survey import Tracked
from syncer.sync.tagging import choose
from syncer.upstream.versions import version_at


@dataclass(frozen=True)
class Wishes:
    ids: Sequence[str] = ()
    title: str = ""
    credit: bool = False
    edit: Editor | None = None
    allowing: Allowing = field(default_factory=Allowing)


@dataclass(frozen=True)
class Prepared:
    """One proposal, to one template."""

    head: Incoming
    candidates: list[Candidate]
    files: Mapping[str, File | None]
    diff: str
    message: Message
    branch: str | None  # of the open proposal that this one updates

    @property
    def going(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.result == "proposed"]


def prepare(start: Path, options: Options, wishes: Wishes) -> list[Prepared]:
    """One for each template that has a shared change waiting."""
    chosen = choose(start, options, wishes.ids)
    if unshared := next((one for one in chosen.by_id if one.tag != "shared"), None):
        raise SyncError(
            f"Change {unshared.change.id} is {unshared.tag}, and only shared changes leave the project.",
            f"If it is for every project, run `wf-sync tag shared {unshared.change.id}`.",
        )
    named = {one.change.id for one in chosen.by_id + chosen.by_path} if wishes.ids else None
    shared = [one for one in chosen.everything if one.tag == "shared"]
    found = []
    for baseline in {id(one.baseline): one.baseline for one in shared if not named or one.change.id in named}.values():
        own = [one for one in shared if one.baseline is baseline]
        found.append(_prepare(baseline, own, named, options, wishes))
    return found


def _prepare(
    baseline: Baseline, shared: list[Tracked], named: set[str] | None, options: Options, wishes: Wishes
) -> Prepared:
    if Transaction(baseline.project.root).interrupted:
        raise SyncError("A pull was interrupted.", "Run `wf-sync pull` to finish it.")
    refuse_unresolved_conflicts(baseline)
    mirror, ledger = baseline.mirror, baseline.project.ledger
    if mirror.unreachable:
        raise mirror.unreachable
    head = Incoming.of(baseline, version_at(mirror, ledger.followed(baseline.answers.file) or "HEAD"), options)
    candidates, branch = find_candidates(head, shared, named)
    save_requests(baseline.project)
    if wishes.edit:
        edit_wordings(candidates, wishes.edit)
    with mirror.checkout(head.version.commit) as checkout:
        bench = Workbench(head, checkout)
        builder = Builder(bench, [one.change for one in candidates if one.result == "proposed"])
        guard = Guard(baseline, builder.vocabulary, bench.in_sources, wishes.allowing)
        reasons = _screen(candidates, guard, bench, wishes)
        files = _build(builder, candidates)
        going = [one.change for one in candidates if one.result == "proposed"]
        owed = translations_owed([source for source, file in files.items() if file], checkout.modes)
        entries = (Entry(reasons[change.id], *_own_edit(builder, change)) for change in going)
        credit = next(iter(own_names(baseline)), baseline.project.root.name) if wishes.credit else ""
        message = compose(
            _title(wishes, guard), sorted(files), len(going), entries, owed, builder.is_in_language_branch(), credit
        )
        return Prepared(head, candidates, files, source_diff(files, bench.original), message, branch)


def _build(builder: Builder, candidates: list[Candidate]) -> dict[str, File | None]:
    """A rule is not deleted upstream while the one that takes its place is refused."""
    files = builder.build([one.change for one in candidates if one.result == "proposed"])
    for one in candidates:
        if refusal := builder.refused.get(one.change.id):
            one.refuse(refusal)
    refused = [one.change for one in candidates if one.result == "refused" and one.change.added.strip()]
    holes = {(change.path, change.splices[0].start) for change in refused if change.kind == "edit"}
    orphans = False
    for one in reversed(candidates):
        change = one.change
        is_deletion = one.result == "proposed" and change.kind == "edit" and not change.added.strip()
        if is_deletion and (change.path, change.splices[-1].end) in holes:
            one.refuse(Refused("it makes room for a change that is refused; name its id to send it alone"))
            holes.add((change.path, change.splices[0].start))
            orphans = True
    if orphans:
        return _build(builder, candidates)
    for one in candidates:
        one.notes += dict.fromkeys(builder.notes[one.change.id]) if one.result == "proposed" else []
    return files


def _title(wishes: Wishes, guard: Guard) -> str:
    try:
        return guard.public_text(wishes.title, "The title", credit=wishes.credit)
    except Refused as refusal:
        raise SyncError(f"{refusal}.", "Give another --title.") from refusal


def _own_edit(builder: Builder, change: Change) -> tuple[list[str], str]:
    try:
        files = builder.sources_for(change)
    except Refused:  # it can be written only together with its neighbours
        files = {}
    return sorted(source for source, file in files.items() if file or len(files) == 1), source_diff(
        files, builder.bench.original
    )


def _screen(candidates: list[Candidate], guard: Guard, bench: Workbench, wishes: Wishes) -> dict[str, str]:
    """Refuse what must not leave, and point out what the template has. Returns the reasons as they may be published."""
    waiting = [one for one in candidates if one.result == "proposed"]
    precedents = find_precedents([one.change for one in waiting], bench.head.files)
    reasons = {}
    for one in waiting:
        change, baseline = one.change, one.tracked.baseline
        try:
            ours = baseline.draft.read(one.tracked.place)
            guard.check_change(
                change, ours.data if ours and ours.data and not ours.link and not change.splices else None
            )
            reasons[change.id] = guard.public_text(one.tracked.why, "its reason", credit=wishes.credit)
            if found := precedents.get(change.id):
                place = f"{found.path}:{found.line}"
                base = baseline.files.get(change.path)
                repeats = found.path == change.path and base and found.text.encode() in base.data
                if found.exact and not repeats and not wishes.ids:
                    raise AlreadyUpstream(f"{HAS_IT}, at {place}; to send it all the same, name its id")
                one.notes.append(
                    f"the template {'already' if found.exact else 'nearly'} has this, at {place}: {found.text}"
                )
        except Refused as refusal:
            one.refuse(refusal)
    return reasons


def rebuilt_on(tip: Incoming, changes: Sequence[Candidate]) -> Mapping[str, File | None]:
    """The sources for these changes on a branch that has commits of somebody else's."""
    with tip.baseline.mirror.checkout(tip.version.commit) as checkout:
        builder = Builder(Workbench(tip, checkout), [one.change for one in changes])
        files = builder.build([one.change for one in changes])
    for one in changes:
        refusal = builder.refused.get(one.change.id)
        if refusal and not isinstance(refusal, AlreadyUpstream):
            one.refuse(Refused(f"it does not fit what the maintainers added to the open proposal: {refusal}"))
    return files
