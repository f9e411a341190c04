"""Status and pull for the projects on this machine. Only the workers import what does the work."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from syncer.disk import digest
from syncer.fleet.contact import for_pulling, for_reading, mirrors_of, narrowed
from syncer.fleet.rows import Counts, Row, failed, row_of
from syncer.fleet.workers import Parallelism, run_all
from syncer.project.lock import holding
from syncer.project.root import upwards
from syncer.sync.options import Options

if TYPE_CHECKING:
    from syncer.sync.status import Status

_COMMIT_PATIENCE_SECONDS = 600


def status_of_all(projects: Sequence[Path], options: Options, parallelism: Parallelism) -> list[Row]:
    return run_all(partial(_status, options=options), projects, parallelism, failed)


def pull_all(
    projects: Sequence[Path], options: Options, parallelism: Parallelism, *, dry_run: bool, commits: bool
) -> list[Row]:
    return run_all(partial(_pull, options=options, dry_run=dry_run, commits=commits), projects, parallelism, failed)


def _status(root: Path, run: Path, *, options: Options) -> Row:
    return look_at(root, run, narrowed(root, options))[0]


def look_at(root: Path, run: Path, options: Options) -> "tuple[Row, Status]":
    from syncer.sync.status import status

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
    from syncer.sync.pull import pull

    options = narrowed(root, options)
    pulled = pull(root, for_pulling(mirrors_of(root, options), options, run), dry_run=dry_run)
    why_not = None
    if commits and pulled.written and not pulled.conflicts:
        from syncer.sync.commit import commit_pull

        *_, top = upwards(root)
        # The projects of one repository share its index.
        with holding(run / f"{digest(str(top))[:20]}.lock", top, _COMMIT_PATIENCE_SECONDS):
            why_not = commit_pull(pulled)
    return replace(row_of(pulled, dry_run=dry_run), error=why_not and f"Not committed: {why_not}.")
