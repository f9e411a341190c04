"""Pull: plan every template of the project, then write it all or nothing."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.errors import SyncError, without_credentials
from syncer.project.answers import read_answers
from syncer.project.draft import Draft
from syncer.project.lock import locked
from syncer.project.project import Project, open_project, project_root
from syncer.project.transaction import EditedMeanwhile, Transaction
from syncer.sync.baseline import Baseline, baselines
from syncer.sync.bookkeeping import put_ledger, record, tagged_changes
from syncer.sync.guards import refuse_hidden_text, refuse_unresolved_conflicts
from syncer.sync.incoming import Incoming, target_version
from syncer.sync.options import Options
from syncer.sync.outcome import Outcome
from syncer.sync.plan import make_plans
from syncer.upstream.migrations import migrations_between
from syncer.upstream.mirror import absolute_address
from syncer.upstream.recipe import Recipe
from syncer.upstream.versions import unreleased_note

Settle = Callable[[Outcome], Outcome]  # lets a person settle a file's conflicts
_ATTEMPTS = 3


@dataclass(frozen=True)
class Step:
    """One template's move."""

    address: str
    answers_file: str
    old: str
    new: str


@dataclass(frozen=True)
class Pulled:
    root: Path
    steps: list[Step]
    files: list[Outcome]
    written: list[str]  # every path that changed, with the answers file, the ledger and what migrations touched
    notes: list[str] = field(default_factory=list)

    @property
    def conflicts(self) -> list[str]:
        return [outcome.path for outcome in self.files if outcome.action == "conflict"]


def pull(start: Path, options: Options, *, dry_run: bool = False, settle: Settle | None = None) -> Pulled:
    root = project_root(start, options.answers_file)
    if options.template:
        options = replace(options, template=absolute_address(options.template, start))
    return transact(root, lambda transaction: _pull(root, options, transaction, settle), dry_run=dry_run)


def transact(root: Path, work: Callable[[Transaction | None], Pulled], *, dry_run: bool) -> Pulled:
    """Do the work under the lock, all or nothing, and anew if a file is edited meanwhile."""
    transaction = Transaction(root)
    if dry_run:
        return work(None)
    with locked(root):
        notes = []
        if transaction.interrupted:
            transaction.roll_back()
            notes.append("An earlier pull was interrupted. It was taken back, and done anew.")
        attempts = _ATTEMPTS
        while True:
            try:
                with transaction.all_or_nothing():
                    pulled = work(transaction)
                    return replace(pulled, notes=notes + pulled.notes, written=transaction.written())
            except EditedMeanwhile:
                if not (attempts := attempts - 1):
                    raise


def _pull(root: Path, options: Options, transaction: Transaction | None, settle: Settle | None) -> Pulled:
    project = open_project(root, options.answers_file)
    if len(project.templates) > 1 and (options.template or options.vcs_ref):
        raise SyncError(
            "This project has several templates, and --template and --vcs-ref are about one.",
            f"Add --answers-file with one of: {', '.join(answers.file for answers in project.templates)}.",
        )
    found = baselines(project, options)
    for baseline in found:
        if baseline.mirror.unreachable:
            raise baseline.mirror.unreachable
        refuse_unresolved_conflicts(baseline)
    targets = [target_version(baseline, options) for baseline in found]
    with ExitStack() as stack:
        migrations = [
            stack.enter_context(migrations_between(baseline.mirror, baseline.version, target, baseline.recipe))
            for baseline, target in zip(found, targets, strict=True)
        ]
        if transaction and _migrate(transaction, found, [one.before for one in migrations]):
            draft = Draft(root)
            found = [replace(baseline, draft=draft) for baseline in found]
        incoming = [Incoming.of(b, t, options, _as_saved(b)) for b, t in zip(found, targets, strict=True)]
        pulled = take(project, incoming, options, transaction, settle)
        if transaction:
            _migrate(transaction, found, [one.after for one in migrations])
    if any(migrations):
        pulled.notes.append(
            "The template's migrations ran." if transaction else "Migrations would run, and are not shown."
        )
    return pulled


def _as_saved(baseline: Baseline) -> Recipe:
    """The recipe with the answers as they are on disk now: a migration may have rewritten them."""
    return replace(baseline.recipe, answers=read_answers(baseline.project.root, baseline.answers.file).values)


def _migrate(transaction: Transaction, found: list[Baseline], steps: list[Callable[[Recipe], None] | None]) -> bool:
    if any(steps):
        with transaction.watching():
            for baseline, step in zip(found, steps, strict=True):
                if step:
                    step(_as_saved(baseline))
    return any(steps)


def take(
    project: Project,
    incoming: list[Incoming],
    options: Options,
    transaction: Transaction | None,
    settle: Settle | None,
    done: Sequence[Outcome] = (),
) -> Pulled:
    """Plan the versions into their one draft, which holds what is `done`, and write it, state last.

    Without a transaction, only plan.
    """
    draft = incoming[0].baseline.draft
    if unknown := options.data.keys() - {name for one in incoming for name in one.render.variables}:
        questions = ", ".join(name for one in incoming for name in one.render.variables)
        raise SyncError(f"The template has no question {', '.join(sorted(unknown))}.", f"It asks: {questions}.")
    tagged = [tagged_changes(one.baseline) for one in incoming]
    plans = make_plans(incoming)
    files = [*done, *(outcome for plan in plans for outcome in plan.files)]
    if not options.allow_hidden_text:
        refuse_hidden_text(files)
    if settle:
        files = [_settled(outcome, settle, draft) for outcome in files]
    if transaction:
        for plan, before in zip(plans, tagged, strict=True):
            record(plan, options, before)
        put_ledger(project.ledger, draft)
        transaction.write(draft.edits())
    steps = [_step(one) for one in incoming]
    return Pulled(project.root, steps, files, [], [note for one in incoming for note in _notes(one)])


def _settled(outcome: Outcome, settle: Settle, draft: Draft) -> Outcome:
    if outcome.conflict and draft.read(outcome.path) == outcome.after:
        outcome = settle(outcome)
        draft.put(outcome.path, outcome.after)
    return outcome


def _step(incoming: Incoming) -> Step:
    answers = incoming.baseline.answers
    return Step(without_credentials(incoming.recipe.address), answers.file, answers.commit or "", incoming.version.name)


def _notes(incoming: Incoming) -> list[str]:
    baseline = incoming.baseline
    notes = [baseline.recovery_note] if baseline.recovered else []
    if incoming.render is not baseline.render:
        old = baseline.render.answers
        notes += [
            f"{name} is {'now ' * (name in old)}{value!r}. Change it with --data {name}=VALUE."
            for name, value in incoming.render.answers.items()
            if name not in incoming.recipe.data
            and value != old.get(name)
            and value != incoming.recipe.answers.get(name)
        ]
        notes += [
            f"The secret {name} has its default where it is newly used. Set it there, or with --data {name}=VALUE."
            for name in incoming.defaulted_secrets()
        ]
        notes += filter(None, [incoming.render.message])
    if not baseline.project.ledger.followed(baseline.answers.file):
        notes += filter(None, [unreleased_note(baseline.mirror, incoming.version)])
    return notes


def undo(start: Path) -> list[str]:
    """Restore the bytes from before the last pull. Returns the paths."""
    root = project_root(start)
    with locked(root):
        return sorted({edit.path for edit in Transaction(root).undo()})
