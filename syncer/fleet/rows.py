"""What a fleet run keeps of each project. It holds no file's content, so memory does not grow with the fleet."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from syncer.errors import SyncError
from syncer.project.root import LEDGER_FILE

if TYPE_CHECKING:
    from syncer.sync.outcome import Outcome
    from syncer.sync.pull import Pulled

Result = Literal["current", "behind", "updated", "pushed", "proposed", "conflict", "failed", "adopted", "skipped"]
_WITH_DIFF = ("blended", "restored")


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
        files=[_touched(one, all_diffs or one.action in _WITH_DIFF) for one in pulled.files],
        notes=pulled.notes,
    )


def _touched(file: "Outcome", with_diff: bool) -> Touched:
    return Touched(file.path, file.action, file.note, file.runs_code, file.diff if with_diff else "")
