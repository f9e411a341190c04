"""Work out what a backflow would send. Nothing leaves the machine here."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from syncer.backflow.build import Builder
from syncer.backflow.candidates import Candidate, Editor, edit_wordings, find_candidates
from syncer.backflow.consent import Allowing
from syncer.backflow.guard import Guard
from syncer.backflow.message import Explanation, Message, compose, source_diff
from syncer.backflow.refusal import AlreadyUpstream, Refused
from syncer.backflow.screening import Screen, refuse_unreadable_markers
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
from syncer.sync.opening import catch_up
from syncer.sync.options import Options
from syncer.sync.survey import Tracked
from syncer.sync.tagging import choose
from syncer.upstream.versions import version_at

_OWN_DIFFS = 30


@dataclass(frozen=True)
class BackflowOptions:
    ids: Sequence[str] = ()
    title: str = ""
    credit: bool = False
    edit: Editor | None = None
    dry_run: bool = False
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


def prepare(start: Path, options: Options, wanted: BackflowOptions) -> list[Prepared]:
    """One for each template that has a shared change waiting."""
    chosen = choose(start, options, wanted.ids)
    if unshared := next((one for one in chosen.by_id if one.tag != "shared"), None):
        raise SyncError(
            f"Change {unshared.change.id} is {unshared.tag}, and only shared changes leave the project.",
            f"If it is for every project, run `wf-sync tag shared {unshared.change.id}`.",
        )
    named = {one.change.id for one in chosen.by_id + chosen.by_path} if wanted.ids else None
    waiting = [one for one in chosen.everything if one.tag == "shared" and (not named or one.change.id in named)]
    catch_up(chosen.baselines)
    senders = dict.fromkeys(one.baseline for one in waiting)
    return [_prepare(baseline, chosen.everything, named, options, wanted) for baseline in senders]


def _prepare(
    baseline: Baseline, everything: list[Tracked], named: set[str] | None, options: Options, wanted: BackflowOptions
) -> Prepared:
    head = _head(baseline, options)
    shared = [one for one in everything if one.tag == "shared" and one.baseline is baseline]
    candidates, branch = find_candidates(head, shared, named)
    refuse_unreadable_markers(baseline, candidates)
    if wanted.edit:
        edit_wordings(candidates, wanted.edit)
    with baseline.mirror.checkout(head.version.commit) as checkout:
        bench = Workbench(head, checkout)
        builder = Builder(bench, _going(candidates))
        guard = Guard(baseline, builder.vocabulary, bench.in_sources, wanted.allowing)
        screen = Screen(guard, everything, credit=wanted.credit, insists=bool(wanted.ids))
        reasons = screen.reasons(candidates, bench.head.files)
        files = _build(builder, candidates)
        going = _going(candidates)
        owed = translations_owed([source for source, file in files.items() if file], checkout.modes)
        entries = (_explanation(builder, change, reasons[change.id], number) for number, change in enumerate(going))
        credit = next(iter(own_names(baseline)), baseline.project.root.name) if wanted.credit else ""
        message = compose(
            _title(wanted, guard), sorted(files), len(going), entries, owed, builder.is_in_language_branch(), credit
        )
        return Prepared(head, candidates, files, source_diff(files, bench.original), message, branch)


def _head(baseline: Baseline, options: Options) -> Incoming:
    if Transaction(baseline.project.root).interrupted:
        raise SyncError("A pull was interrupted.", "Run `wf-sync pull` to finish it.")
    refuse_unresolved_conflicts(baseline)
    if baseline.mirror.unreachable:
        raise baseline.mirror.unreachable
    branch = baseline.project.ledger.followed(baseline.answers.file) or "HEAD"
    return Incoming.of(baseline, version_at(baseline.mirror, branch), options)


def _going(candidates: list[Candidate]) -> list[Change]:
    return [one.change for one in candidates if one.result == "proposed"]


def _build(builder: Builder, candidates: list[Candidate]) -> dict[str, File | None]:
    files = builder.build(_going(candidates))
    for one in candidates:
        if refusal := builder.refused.get(one.change.id):
            one.refuse(refusal)
    if orphans := _replaced_by_the_refused(candidates):
        for one in orphans:
            one.refuse(Refused("it makes room for a change that is refused; name its id to send it alone"))
        return _build(builder, candidates)
    for one in candidates:
        one.notes += dict.fromkeys(builder.notes[one.change.id]) if one.result == "proposed" else []
    return files


def _replaced_by_the_refused(candidates: list[Candidate]) -> list[Candidate]:
    """A rule is not deleted upstream while the one that takes its place is refused."""

    def place(one: Candidate) -> tuple[str, int]:
        return one.change.path, one.tracked.baseline.compared(one.change.path).place_of(one.change.id)

    edits = [one for one in candidates if one.change.kind == "edit"]
    places = {place(one) for one in edits if one.result == "refused" and not one.change.removed}
    return [one for one in edits if one.result == "proposed" and not one.change.added and place(one) in places]


def _title(wanted: BackflowOptions, guard: Guard) -> str:
    try:
        return guard.public_text(wanted.title, "The title", credit=wanted.credit)
    except Refused as refusal:
        raise SyncError(f"{refusal}.", "Give another --title.") from refusal


def _explanation(builder: Builder, change: Change, reason: str, number: int) -> Explanation:
    """Working out one change's own diff takes as long as that of them all, so only the first few get theirs."""
    files: dict[str, File | None] = {}
    with suppress(Refused):  # it can be written only together with its neighbours
        files = builder.sources_for(change) if number < _OWN_DIFFS else {}
    sources = sorted(source for source, file in files.items() if file or len(files) == 1)
    return Explanation(reason, sources, source_diff(files, builder.bench.original))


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
