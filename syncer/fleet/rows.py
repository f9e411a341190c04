"""Status and pull of each project, kept as a row. It holds no file, so memory does not grow with the fleet.

Only the workers import what does the work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from syncer.disk import digest
from syncer.errors import SyncError
from syncer.fleet.contact import for_pulling, for_reading, mirrors_of, narrowed
from syncer.fleet.workers import Parallelism, run_all
from syncer.project.lock import holding
from syncer.project.root import LEDGER_FILE, upwards
from syncer.sync.options import Options

if TYPE_CHECKING:
    from syncer.sync.outcome import Outcome
    from syncer.sync.pull import Pulled
    from syncer.sync.status import Status

Result = Literal["current", "behind", "updated", "pushed", "proposed", "conflict", "failed", "adopted", "skipped"]
_COMMIT_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Touched:
    """One file of a pull. As a rule, only a blend or a restored block has its diff."""

    path: str
    action: str
    note: str
    runs_code: bool
    diff: str


@dataclass(frozen=True)
class Counts:
    untagged: int
    proposed: int
    waived: int


@dataclass(frozen=True)
class Row:
    path: str
    result: Result
    behind: bool | None = None  # when the run ended; None if it could not be told
    version: str = ""  # when the run began
    latest: str = ""
    counts: Counts | None = None
    conflicts: list[str] = field(default_factory=list)
    files: list[Touched] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    branch: str | None = None
    url: str | None = None  # of the pull request

    @property
    def needs_a_person(self) -> bool:
        return bool(self.error or self.conflicts)

    @property
    def has_update(self) -> bool:
        return self.result in ("updated", "conflict")


def failed(path: object, error: SyncError) -> Row:
    return Row(str(path), "failed", error=str(error))


def row_of(pulled: "Pulled", *, dry_run: bool, all_diffs: bool = False) -> Row:
    bookkeeping = {LEDGER_FILE, *(step.answers_file for step in pulled.steps)}
    changed = any(outcome.writes for outcome in pulled.files) or bool(set(pulled.written) - bookkeeping)
    moved: Result = "behind" if dry_run else "updated"
    return Row(
        str(pulled.root),
        "conflict" if pulled.conflicts or pulled.waiting else moved if changed else "current",
        behind=changed and dry_run,
        version=", ".join(step.old for step in pulled.steps),
        latest=", ".join(step.new for step in pulled.steps),
        conflicts=pulled.conflicts + pulled.waiting,
        files=[_touched(one, all_diffs or one.deserves_its_diff) for one in pulled.files],
        notes=pulled.notes,
    )


def _touched(file: "Outcome", with_diff: bool) -> Touched:
    return Touched(file.path, file.action, file.note, file.runs_code, file.diff if with_diff else "")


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


def pull_one(root: Path, run: Path, options: Options, *, dry_run: bool = False) -> "Pulled":
    from syncer.sync.pull import pull

    options = narrowed(root, options)
    return pull(root, for_pulling(mirrors_of(root, options), options, run), dry_run=dry_run)


def _pull(root: Path, run: Path, *, options: Options, dry_run: bool, commits: bool) -> Row:
    pulled = pull_one(root, run, options, dry_run=dry_run)
    why_not = None
    if commits and not dry_run and not pulled.conflicts:
        from syncer.sync.commit import commit_pull

        *_, top = upwards(root)
        # The projects of one repository share its index.
        with holding(run / f"{digest(str(top))[:20]}.lock", top, _COMMIT_PATIENCE_SECONDS):
            why_not = commit_pull(pulled)
    return replace(row_of(pulled, dry_run=dry_run), error=why_not and f"Not committed: {why_not}.")
