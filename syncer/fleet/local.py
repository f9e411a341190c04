"""Status and pull for the projects on this machine."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from syncer.disk import digest
from syncer.errors import SyncError
from syncer.fleet.contact import for_pulling, for_reading, mirrors_of, narrowed
from syncer.fleet.rows import Counts, Row, failed, row_of
from syncer.fleet.workers import Parallelism, run_all
from syncer.project.lock import holding
from syncer.project.root import upwards
from syncer.sync.commit import commit_pull
from syncer.sync.options import Options
from syncer.sync.pull import pull
from syncer.sync.status import Status, status

_COMMIT_PATIENCE_SECONDS = 600


def status_of_all(projects: Sequence[Path], options: Options, parallelism: Parallelism) -> list[Row]:
    return _rows(partial(_status, options=options), projects, parallelism)


def pull_all(
    projects: Sequence[Path], options: Options, parallelism: Parallelism, *, dry_run: bool, commits: bool
) -> list[Row]:
    return _rows(partial(_pull, options=options, dry_run=dry_run, commits=commits), projects, parallelism)


def _rows(work: Callable[[Path, Path], Row], projects: Sequence[Path], parallelism: Parallelism) -> list[Row]:
    done = run_all(work, projects, parallelism)
    return [failed(root, row) if isinstance(row, SyncError) else row for root, row in done.items()]


def _status(root: Path, run: Path, *, options: Options) -> Row:
    return look_at(root, run, narrowed(root, options))[0]


def look_at(root: Path, run: Path, options: Options) -> tuple[Row, Status]:
    options, notes = for_reading(root, options, run)
    found = status(root, options)
    row = Row(
        str(root),
        "conflict" if found.conflicts else "behind" if found.behind else "current",
        found.behind,
        version=", ".join(template.version for template in found.templates),
        latest=", ".join(template.latest for template in found.templates),
        counts=Counts(
            untagged=sum(one.awaits_a_tag for one in found.changes),
            proposed=sum(one.state == "proposed" for one in found.changes),
            waived=sum(one.is_waiver for one in found.changes),
        ),
        conflicts=found.conflicts,
        notes=notes + found.notes,
    )
    return row, found


def _pull(root: Path, run: Path, *, options: Options, dry_run: bool, commits: bool) -> Row:
    options = narrowed(root, options)
    pulled = pull(root, for_pulling(mirrors_of(root, options), options, run), dry_run=dry_run)
    row = row_of(pulled, dry_run=dry_run)
    if commits and pulled.written and not pulled.conflicts:
        *_, top = upwards(root)
        # The projects of one repository share its index.
        with holding(run / f"{digest(str(top))[:20]}.lock", top, _COMMIT_PATIENCE_SECONDS):
            if why_not := commit_pull(pulled):
                return replace(row, error=f"Not committed: {why_not}.")
    return row
