"""Work out what a backflow would send. Nothing leaves the machine here."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.address import local_path
from syncer.backflow.assembly import Assembly
from syncer.backflow.candidates import Candidate, Editor, edit_wordings, find_candidates, going
from syncer.backflow.consent import Allowing
from syncer.backflow.filing import filing_of
from syncer.backflow.fragments import Fragments
from syncer.backflow.generalise import Expression
from syncer.backflow.guard import Guard
from syncer.backflow.message import Explanation, Message, compose, source_diff, summary
from syncer.backflow.refusal import Refused
from syncer.backflow.screening import Screen, refuse_unreadable_markers
from syncer.backflow.translations import OWED, translations_owed
from syncer.backflow.workbench import Workbench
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
from syncer.sync.survey import Tracked
from syncer.sync.tagging import Chosen, choose
from syncer.upstream.versions import version_at

_OWN_DIFFS, _OWN_DIFF_BYTES = 30, 300_000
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
    candidates: list[Candidate]
    files: Mapping[str, File | None]
    diff: str
    message: Message
    branch: str | None  # of the open proposal that this one updates
    base: str  # the branch that it is meant for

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
        proposals.append(
            Prepared(head, candidates, *_written(head, candidates, chosen.everything, wanted), branch, base)
        )
    return proposals


def _written(
    head: Incoming, candidates: list[Candidate], everything: list[Tracked], wanted: BackflowOptions
) -> tuple[Mapping[str, File | None], str, Message]:
    baseline = head.baseline
    refuse_unreadable_markers(baseline, candidates)
    if wanted.edit:
        edit_wordings(candidates, wanted.edit)
    _file_under_sections(head, candidates)
    with baseline.mirror.checkout(head.version.commit) as checkout:
        bench = Workbench(head, checkout)
        assembly = Assembly(bench, candidates)
        guard = Guard(baseline, assembly.builder.vocabulary, bench.in_sources, wanted.allowing)
        screen = Screen(guard, everything, credit=wanted.credit, insists=bool(wanted.ids))
        reasons = screen.reasons(candidates, bench.head.files)
        files = assembly.sources()
        sent, owed = going(candidates), _owed(files, bench)
        entries = (_explanation(assembly, one, reasons[one.change.id], number) for number, one in enumerate(sent))
        in_branch = assembly.builder.is_in_language_branch() and not all(one.translation for one in sent)
        message = compose(title_of(wanted, guard), len(sent), entries, owed, in_branch, credit_of(wanted, baseline))
        return files, source_diff(files, bench.original), message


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
    fragments = Fragments(head.baseline, head.version.commit)
    for one in going(candidates):
        try:
            one.filing = filing_of(one.tracked, head, fragments)
            one.notes += one.filing.notes(one.change) if one.filing else []
        except Refused as refusal:
            one.refuse(refusal)


def _owed(files: Mapping[str, File | None], bench: Workbench) -> list[str]:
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


def _explanation(assembly: Assembly, one: Candidate, reason: str, number: int) -> Explanation:
    """Working out one change's own diff takes as long as that of them all, so only the first few get theirs.

    The longer the file, the fewer.
    """
    files: dict[str, File | None] = {}
    size = len(one.tracked.baseline.files.get(one.change.path, File(b"")).data)
    with suppress(Refused):  # it can be written only together with its neighbours
        files = assembly.sources_for(one) if number < _OWN_DIFFS and number * size < _OWN_DIFF_BYTES else {}
    sources = sorted(source for source, file in files.items() if file or len(files) == 1)
    diff = source_diff(files, assembly.bench.original)
    parts = assembly.builder.vocabulary.split(one.change.added)
    general = "".join("{{ " + part.code + " }}" if isinstance(part, Expression) else part for part in parts)
    return Explanation(summary(one.change, general, sources, diff), reason, sources, diff)


def rebuilt_on(tip: Incoming, changes: Sequence[Candidate]) -> Mapping[str, File | None]:
    """The sources for these changes on a branch that has commits of somebody else's."""
    copies = [replace(one, notes=[]) for one in changes]
    with tip.baseline.mirror.checkout(tip.version.commit) as checkout:
        files = Assembly(Workbench(tip, checkout), copies).sources()
    for one, tried in zip(changes, copies, strict=True):
        if tried.result == "refused":
            one.refuse(Refused(f"it does not fit what the maintainers added to the open proposal: {tried.reason}"))
    return files
