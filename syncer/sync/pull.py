"""Pull: plan every template of the project, then write it all or nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from syncer.errors import SyncError, without_credentials
from syncer.git import Git
from syncer.project.answers import read_answers
from syncer.project.draft import Draft, spellings
from syncer.project.lock import PATIENCE_SECONDS, locked
from syncer.project.project import Project, open_project, project_root
from syncer.project.transaction import EditedMeanwhile, Transaction
from syncer.sync.automatic import remembering_undo
from syncer.sync.baseline import Baseline
from syncer.sync.bookkeeping import put_ledger, record
from syncer.sync.guards import refuse_hidden_text, refuse_unresolved_conflicts
from syncer.sync.incoming import Incoming, target_version
from syncer.sync.lagging import Taken, note_pull, note_undo
from syncer.sync.opening import baselines, hear_from_forge
from syncer.sync.options import Options
from syncer.sync.outcome import Outcome
from syncer.sync.own_files import by_template_names, taken_files, with_own_files
from syncer.sync.plan import make_plans
from syncer.text import first_few
from syncer.upstream.migrations import migrations_between
from syncer.upstream.mirror import absolute_address
from syncer.upstream.recipe import Recipe
from syncer.upstream.versions import unreleased_note

Settle = Callable[[Outcome], Outcome]  # lets a person settle a file's conflicts
_ATTEMPTS = 3


@dataclass(frozen=True)
class TemplateMove:
    """One template's move."""

    address: str
    answers_file: str
    old: str
    new: str
    commit: str
    answers: dict[str, Any]


@dataclass(frozen=True)
class Pulled:
    root: Path
    steps: list[TemplateMove]
    files: list[Outcome]
    written: list[str]  # every path that changed, with the answers file, the ledger and what migrations touched
    notes: list[str] = field(default_factory=list)

    @property
    def waiting(self) -> list[str]:
        return [outcome.path for outcome in self.files if outcome.waits]

    @property
    def conflicts(self) -> list[str]:
        return [outcome.path for outcome in self.files if outcome.action == "conflict"]


def pull(start: Path, options: Options, *, dry_run: bool = False, settle: Settle | None = None) -> Pulled:
    root = project_root(start, options.answers_file)
    if options.template:
        options = replace(options, template=absolute_address(options.template, start))
    options = replace(options, keep=_from_root(root, start, options.keep), take=_from_root(root, start, options.take))
    return transact(root, lambda transaction: _pull(root, options, transaction, settle), dry_run=dry_run)


def _from_root(root: Path, start: Path, names: Sequence[str]) -> list[str]:
    """A path is read from the current folder, else from the project's root."""
    found = (spellings(root, start, name) or [name] for name in names)
    return [next((path for path in paths if (root / path).exists()), paths[0]) for paths in found]


def transact(
    root: Path, work: Callable[[Transaction | None], Pulled], *, dry_run: bool, patience: float = PATIENCE_SECONDS
) -> Pulled:
    """Do the work under the lock, all or nothing, and anew if a file is edited meanwhile."""
    transaction = Transaction(root)
    if dry_run:
        return work(None)
    with locked(root, patience):
        notes = []
        if transaction.interrupted:
            notes.append("An earlier pull was interrupted. It was taken back, and done anew.")
            if in_doubt := ", ".join(transaction.roll_back()):
                notes.append(f"Not taken back, since you may have written them after its migration: {in_doubt}.")
        attempts = _ATTEMPTS
        while True:
            try:
                with transaction.all_or_nothing():
                    pulled = work(transaction)
                    pulled = replace(pulled, notes=notes + pulled.notes, written=transaction.written())
                # Another machine may clear the ledger's record of an ignored file that waits here.
                for step in () if pulled.waiting and Git(root).ignored(pulled.waiting) else pulled.steps:
                    note_pull(
                        root, step.answers_file, Taken(step.commit, step.answers), is_undoable=bool(pulled.written)
                    )
                return pulled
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
    options = by_template_names(found, options)
    for baseline in found:
        if baseline.mirror.unreachable:
            raise baseline.mirror.unreachable
        refuse_unresolved_conflicts(baseline, but=[baseline.places.get(path, path) for path in options.take])
    found = with_own_files(found, options)
    hear_from_forge(found)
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
    return _with_migrations(pulled, transaction) if any(migrations) else pulled


def _with_migrations(pulled: Pulled, transaction: Transaction | None) -> Pulled:
    if not transaction:
        return replace(pulled, notes=[*pulled.notes, "Migrations would run, and are not shown."])
    exists = {edit.path: bool(edit.after) for edit in transaction.watched}
    done = first_few(f"{'wrote' if is_there else 'removed'} {path}" for path, is_there in exists.items())
    files = [one for one in pulled.files if one.action != "kept" or exists.get(one.path, True)]
    note = f"The template's migrations ran, and {done or 'changed no file'}."
    return replace(pulled, files=files, notes=[*pulled.notes, note])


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
    draft: Draft | None = None,
    done: Sequence[Outcome] = (),
) -> Pulled:
    """Plan the versions into one draft, which may hold what is `done`, and write it, state last.

    Without a transaction, only plan.
    """
    draft = draft or incoming[0].baseline.draft.copy()
    if unknown := options.data.keys() - {name for one in incoming for name in one.render.variables}:
        questions = ", ".join(name for one in incoming for name in one.render.variables)
        raise SyncError(f"The template has no question {', '.join(sorted(unknown))}.", f"It asks: {questions}.")
    plans = make_plans(incoming, draft, taken_files(incoming, options))
    files = [*done, *(outcome for plan in plans for outcome in plan.files)]
    files += _room_for_moved_rules(incoming, draft)
    if not options.allow_hidden_text:
        refuse_hidden_text(files)
    if settle:
        files = [_settled(outcome, settle, draft) for outcome in files]
    if transaction:
        for plan in plans:
            record(plan, options, draft)
        put_ledger(project.ledger, draft)
        transaction.write(draft.edits())
    steps = [_step(one) for one in incoming]
    return Pulled(project.root, steps, files, [], [note for one in incoming for note in _notes(one)])


def _room_for_moved_rules(incoming: list[Incoming], draft: Draft) -> Iterator[Outcome]:
    for one in (one for one in incoming if one.moved_rules):
        from syncer.sync.codex_room import room_for_codex

        if room := room_for_codex(one.baseline.draft, draft, one.render):
            draft.put(room.path, room.after)
            yield room


def _settled(outcome: Outcome, settle: Settle, draft: Draft) -> Outcome:
    if outcome.conflict and draft.read(outcome.path) == outcome.after:
        outcome = settle(outcome)
        draft.put(outcome.path, outcome.after)
    return outcome


def _step(incoming: Incoming) -> TemplateMove:
    answers = incoming.baseline.answers
    address, version = without_credentials(incoming.recipe.address), incoming.version
    return TemplateMove(
        address, answers.file, answers.commit or "", version.name, version.commit, incoming.render.answers
    )


def _notes(incoming: Incoming) -> list[str]:
    baseline = incoming.baseline
    notes = [baseline.recovery_note] if baseline.recovered else []
    if incoming.render is not baseline.render:
        old = baseline.render.answers
        notes += [
            f"{name} is {'now ' if name in old else ''}{value!r}. Change it with --data {name}=VALUE."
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
    with locked(root), remembering_undo(root):
        transaction = Transaction(root)
        was_finished = not transaction.interrupted
        edits = transaction.undo()
        if was_finished:
            note_undo(root)
        return sorted({edit.path for edit in edits})
