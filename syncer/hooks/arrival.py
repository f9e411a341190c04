"""The automatic pull. It takes an update that needs nobody's judgement, and only announces any other."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from syncer.errors import SyncError
from syncer.hooks import news
from syncer.hooks.following import templates_of
from syncer.project.lock import Busy
from syncer.project.transaction import Transaction
from syncer.proposals.news import take_in
from syncer.recall.pages import PAGES_FOLDER
from syncer.repository import open_repository, unfinished_operation
from syncer.sync.automatic import undone_versions
from syncer.sync.baseline import Baseline
from syncer.sync.guards import refuse_hidden_text, unresolved_conflicts
from syncer.sync.incoming import Incoming, target_version
from syncer.sync.opening import baselines
from syncer.sync.options import Options
from syncer.sync.outcome import Outcome
from syncer.sync.pull import Pulled, take, transact
from syncer.sync.rule_lines import rule_lines
from syncer.upstream.foreign_code import RunsCode
from syncer.upstream.migrations import migrations_between
from syncer.upstream.recipe import MissingAnswers

_OPTIONS = Options("never", allow_hidden_text=True)  # hidden text is refused here, with a reason of its own
_RUNS_CODE, _ASKS = "the template runs code", "the template has a new question"


class _Held(Exception):
    """The reason is in our own words: none of the template's may reach an agent before they are pulled."""


class _NothingToPull(Exception):
    pass


def arrive(root: Path) -> bool:
    """Pull from the mirrors, and leave word for the hooks. Returns whether an update was left for another time."""
    wanted = [one for one in templates_of(root) if one.is_automatic and one.has_moved]
    if not wanted or any(one.requests is None for one in wanted):
        return bool(wanted)
    news.take_due(root)
    try:
        if Transaction(root).interrupted:
            raise _Held("an earlier pull was interrupted")
        pulled = transact(root, lambda transaction: _pull(root, transaction), dry_run=False, patience=0)
    except _NothingToPull:
        return False
    except Busy:
        news.set_due(root)
        return True
    except (_Held, SyncError, OSError) as error:
        reasons = {_Held: str(error), RunsCode: _RUNS_CODE, MissingAnswers: _ASKS}
        reason = reasons.get(type(error), "it could not be merged")
        announcement = (
            f"wf-sync: The template has moved. The update was not pulled, because {reason}. "
            "Tell the user, and leave it to them: `wf-sync pull --dry-run` shows it."
        )
        news.post(root, [announcement])
        return True
    news.post(root, list(_report(pulled)), is_for_all=True)
    return False


def _pull(root: Path, transaction: Transaction | None) -> Pulled:
    """All is read anew under the lock, so that what is judged is what is written."""
    wanted = [one for one in templates_of(root) if one.is_automatic and one.has_moved and one.requests is not None]
    if not wanted or not transaction:
        raise _NothingToPull
    project = replace(wanted[0].project, templates=[one.answers for one in wanted])
    found = baselines(project, _OPTIONS)
    take_in(project.ledger, [item for one in wanted for item in one.requests or ()])
    incoming = list(map(_incoming, found))
    files = take(project, incoming, _OPTIONS, None, None).files
    _hold_unless_clean(files)
    if not any(outcome.writes for outcome in files) and not any(map(_matters_anyway, incoming)):
        raise _NothingToPull
    with suppress(SyncError):  # no repository
        if unfinished_operation(open_repository(root).git):
            raise _Held("git is in the middle of a merge, a rebase or the like")
    pulled = take(project, incoming, _OPTIONS, transaction, None)
    if pulled.files != files:  # a link was changed between the two; raising takes the writes back
        raise _Held("the project's files are being changed")
    transaction.keep_undo_point()
    return pulled


def _incoming(baseline: Baseline) -> Incoming:
    """The version to take, unless it is one for a person to decide on."""
    mirror, file, base = baseline.mirror, baseline.answers.file, baseline.version
    # Anybody who may propose can fill another branch, and the ledger that names it is a repository's file.
    if baseline.project.ledger.followed(file) not in (None, "HEAD", mirror.refs.default_branch):
        raise _Held("this project follows a branch other than the template's default one")
    if baseline.recovered:
        raise _Held("the version that this project records is gone from the template")
    if unresolved_conflicts(baseline):
        raise _Held("a file still has conflict markers")
    target = target_version(baseline, _OPTIONS)
    if target.commit == base.commit:
        raise _NothingToPull
    undone = filter(None, map(mirror.peek, undone_versions(baseline.project.root, file)))
    if any(mirror.contains(target.commit, one) and not mirror.contains(base.commit, one) for one in undone):
        raise _Held("it holds what the user took back with `wf-sync undo`")
    with migrations_between(mirror, base, target, baseline.recipe) as migrations:
        if migrations:
            raise _Held("it has a migration")
    incoming = Incoming.of(baseline, target, _OPTIONS)
    if incoming.render.unsafe:  # from the cache
        raise _Held(_RUNS_CODE)
    asked = {name for name, variable in incoming.render.variables.items() if not variable.computed}
    if asked - baseline.render.variables.keys() - baseline.answers.values.keys():
        raise _Held(_ASKS)
    return incoming


def _hold_unless_clean(files: list[Outcome]) -> None:
    if any(outcome.action == "conflict" or outcome.waits for outcome in files):
        raise _Held("it conflicts with this project's edits")
    if any(outcome.writes and not outcome.is_prose for outcome in files):
        raise _Held("it changes a file that could run code or grant a permission")
    try:
        refuse_hidden_text(files)
    except SyncError as error:
        raise _Held("it has text that a reviewer cannot see") from error


def _matters_anyway(incoming: Incoming) -> bool:
    """Whether it ends a proposal of this project's, or changes a page: the prompt hook quotes only pulled ones."""
    if incoming.merges:
        return True
    commits = incoming.baseline.version.commit, incoming.version.commit
    return bool(incoming.baseline.mirror.remembered("diff-tree", "--name-only", *commits, "--", PAGES_FOLDER))


def _report(pulled: Pulled) -> Iterator[str]:
    rules = list(rule_lines(pulled.files))
    yield (
        "wf-sync: An update of the template was pulled. Nothing is committed, and `wf-sync undo` takes it back."
        + (" These rules came (+), went (-) or moved (>), and that holds from now on:" if rules else "")
    )
    yield from rules
    if any(outcome.action == "blended" for outcome in pulled.files):
        yield "wf-sync: It was blended with this project's own edits, which `git diff` shows."
    if any(outcome.action == "kept" for outcome in pulled.files):
        yield "wf-sync: It left out what the template changed in files that this project deleted or keeps as its own."
