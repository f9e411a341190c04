"""Work out what a backflow would send. Nothing leaves the machine here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.address import local_path
from syncer.backflow.assembly import Assembly
from syncer.backflow.candidates import Candidate, Editor, edit_wordings, find_candidates, going, refuse_the_incomplete
from syncer.backflow.consent import Allowing
from syncer.backflow.explanation import explanations, source_diff
from syncer.backflow.filing import Filer
from syncer.backflow.fragments import TOPICS_QUESTION, topics_of
from syncer.backflow.guard import Guard
from syncer.backflow.message import Message, compose
from syncer.backflow.refusal import Refused
from syncer.backflow.screening import Screen, note_scopes, refuse_unreadable_markers
from syncer.backflow.translations import OWED, other_languages, translations_owed
from syncer.backflow.workbench import Sources, Workbench, workbench
from syncer.disk import File
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.transaction import Transaction
from syncer.sync.baseline import Baseline
from syncer.sync.guards import refuse_unreadable_documents, refuse_unresolved_conflicts
from syncer.sync.identity import own_names
from syncer.sync.incoming import Incoming
from syncer.sync.opening import catch_up
from syncer.sync.options import Options
from syncer.sync.tagging import Chosen, choose
from syncer.text import text_of
from syncer.upstream.recipe import Render
from syncer.upstream.versions import version_at

_USUAL_BRANCHES = ("main", "master")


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
    base: str  # the branch that it is meant for
    candidates: list[Candidate]
    files: Sources
    diff: str
    message: Message
    renders: list[Render | Refused]  # of what is to be published
    branch: str | None = None  # of the open proposal that this one updates

    @property
    def going(self) -> list[Candidate]:
        return going(self.candidates)


def prepare(start: Path, options: Options, wanted: BackflowOptions) -> list[Prepared]:
    """One for each template that has a shared change waiting."""
    chosen = choose(start, options, wanted.ids)
    if unshared := next((one for one in chosen.by_id if one.tag != "shared"), None):
        raise SyncError(
            f"Change {unshared.change.id} is {unshared.tag}, and only shared changes leave the project.",
            f"If it is for every project, run `wf-sync tag shared {unshared.change.id}`.",
        )
    named = {one.change.id for one in chosen.by_id + chosen.by_path} if wanted.ids else None
    catch_up(chosen.baselines)
    return prepare_chosen(chosen, named, options, wanted)


def prepare_chosen(
    chosen: Chosen, named: set[str] | None, options: Options, wanted: BackflowOptions, *, publishing: bool = False
) -> list[Prepared]:
    """`named` are the ids to send; None for all that are shared. What is being published joins no open proposal."""
    for baseline in chosen.baselines:
        refuse_unreadable_documents(baseline)
    shared = [one for one in chosen.everything if one.tag == "shared"]
    proposals = []
    for baseline in dict.fromkeys(one.baseline for one in shared if named is None or one.change.id in named):
        head, base = head_of(baseline, options, publishing=publishing)
        own = [one for one in shared if one.baseline is baseline]
        candidates, branch = find_candidates(head, own, named, joins_open=not publishing)
        refuse_the_incomplete(candidates, chosen.everything)
        proposals.append(replace(_prepared(head, base, candidates, chosen, wanted, publishing), branch=branch))
    return proposals


def _prepared(
    head: Incoming, base: str, candidates: list[Candidate], chosen: Chosen, wanted: BackflowOptions, publishing: bool
) -> Prepared:
    baseline = head.baseline
    for path, place in {one.change.path: one.tracked.place for one in going(candidates)}.items():
        ours, original = text_of(baseline.draft.read(place), place), text_of(baseline.files.get(path), path)
        refuse_unreadable_markers(place, ours or "", original or "")
    if wanted.edit:
        edit_wordings(candidates, wanted.edit)
    _file_under_sections(head, candidates)
    with workbench(head) as bench:
        assembly = Assembly(bench, candidates)
        guard = Guard(baseline, assembly.builder.vocabulary, bench.in_sources, wanted.allowing)
        screen = Screen(guard, chosen.everything, credit=wanted.credit, insists=bool(wanted.ids))
        reasons = screen.reasons(candidates, bench.head.files)
        files = assembly.sources()
        sent, owed = going(candidates), _owed(files, bench)
        note_scopes(sent)
        entries = explanations(assembly, sent, reasons)
        in_branch = assembly.is_in_language_branch and not all(one.translation for one in sent)
        message = compose(title_of(wanted, guard), len(sent), entries, owed, in_branch, credit_of(wanted, baseline))
        renders = trial_renders(bench, files, sent) if publishing and sent else []
        return Prepared(head, base, candidates, files, source_diff(files, bench.original), message, renders)


def trial_renders(bench: Workbench, files: Sources, sent: Sequence[Candidate]) -> list[Render | Refused]:
    """With the files, in each language and with every option off."""
    topics = {one.topic for one in sent if one.topic}
    joined = {TOPICS_QUESTION: sorted({*topics_of(bench.head), *topics})} if topics else {}
    off = {name: False for name, value in bench.head.answers.items() if value is True}
    variants: list[Mapping[str, object]] = [{}, *other_languages(bench.head).values(), off]
    renders: list[Render | Refused] = []
    with bench.holding(files):
        for answers in variants:
            try:
                renders.append(bench.render(answers={**joined, **answers}))
            except Refused as refusal:
                renders.append(refusal)
    return renders


def head_of(baseline: Baseline, options: Options, *, publishing: bool) -> tuple[Incoming, str]:
    """The version that a proposal is built on, and its branch."""
    if Transaction(baseline.project.root).interrupted:
        raise SyncError("A pull was interrupted.", "Run `wf-sync pull` to finish it.")
    refuse_unresolved_conflicts(baseline)
    mirror = baseline.mirror
    if mirror.unreachable:
        raise mirror.unreachable
    followed = baseline.project.ledger.followed(baseline.answers.file)
    branch = followed if followed in mirror.refs.branches else main_branch(baseline) if publishing else None
    version = version_at(mirror, branch or followed or "HEAD")
    return Incoming.of(baseline, version, options), branch or mirror.refs.default_branch or "HEAD"


def main_branch(baseline: Baseline) -> str | None:
    """The default branch. In a folder that somebody works in, HEAD tells only what is checked out just now."""
    refs, folder = baseline.mirror.refs, local_path(baseline.mirror.url)
    if not folder or not (folder / ".git").exists() or refs.default_branch in _USUAL_BRANCHES:
        return refs.default_branch
    remotes = (Git(folder).maybe("symbolic-ref", "--short", "refs/remotes/origin/HEAD") or "").removeprefix("origin/")
    return next((name for name in (remotes, *_USUAL_BRANCHES) if name in refs.branches), refs.default_branch)


def _file_under_sections(head: Incoming, candidates: Sequence[Candidate]) -> None:
    filer = Filer(head)
    for one in going(candidates):
        try:
            one.filing = filer.filing_of(one.tracked, one.change.added)
            one.notes += one.filing.notes(one.change) if one.filing else []
        except Refused as refusal:
            one.refuse(refusal)


def _owed(files: Sources, bench: Workbench) -> list[str]:
    """The sources that gain an untranslated rule, and those that the proposal could not be carried over to."""

    def marks(file: File | None) -> int:
        return file.data.count(OWED.encode()) if file else 0

    changed = {source: marks(file) - marks(bench.original(source)) for source, file in files.items() if file}
    missed = translations_owed(changed, bench.checkout.modes).items()
    owed = {other for source, others in missed if changed[source] >= 0 for other in others}
    return sorted(owed | {source for source, gained in changed.items() if gained > 0})


def title_of(wanted: BackflowOptions, guard: Guard) -> str:
    try:
        return guard.public_text(wanted.title, "The title", credit=wanted.credit)
    except Refused as refusal:
        raise SyncError(f"{refusal}.", "Give another --title.") from refusal


def credit_of(wanted: BackflowOptions, baseline: Baseline) -> str:
    return next(iter(own_names(baseline)), baseline.project.root.name) if wanted.credit else ""


def rebuilt_on(tip: Incoming, changes: Sequence[Candidate]) -> Sources:
    """The sources for these changes on a branch that has commits of somebody else's."""
    copies = [replace(one, notes=[]) for one in changes]
    with workbench(tip) as bench:
        files = Assembly(bench, copies).sources()
    for one, tried in zip(changes, copies, strict=True):
        if tried.result == "refused":
            one.refuse(Refused(f"it does not fit what the maintainers added to the open proposal: {tried.reason}"))
    return files
