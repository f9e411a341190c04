"""Leases on files and folders."""

import posixpath
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from syncer.errors import SyncError
from syncer.protocols.names import folded, machine, one_line
from syncer.protocols.store import Store, now
from syncer.repository import LocalRepository

LONGEST_LEASE = timedelta(days=30)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d{1,3})?) ?(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s) ?")


@dataclass(frozen=True)
class Claim:
    path: str  # from the top of the repository, which is "."
    holder: str
    machine: str
    branch: str
    since: datetime
    expires: datetime

    def held_by(self, holder: str) -> bool:
        return folded(self.holder) == folded(holder)


@dataclass(frozen=True)
class ClaimResult:
    """The claims granted or released, and those that stood in the way."""

    changed: list[Claim]
    blocking: list[Claim]


class _Paths:
    """Paths that can be asked, in time that does not grow with their number, whether another overlaps one."""

    def __init__(self, paths: list[str]) -> None:
        self._own = set(map(folded, paths))
        self._folders = {folder for path in self._own for folder in self._lineage(path)}

    @staticmethod
    def _lineage(path: str) -> list[str]:
        parts = folded(path).split("/")
        return [".", *("/".join(parts[: depth + 1]) for depth in range(len(parts)))]

    def has(self, path: str) -> bool:
        return folded(path) in self._own

    def cover(self, path: str) -> bool:
        return not self._own.isdisjoint(self._lineage(path))

    def overlap(self, path: str) -> bool:
        return self.cover(path) or folded(path) in self._folders


def parse_lease(text: str) -> timedelta:
    spelled = text.strip().lower()
    lease = timedelta(seconds=min(sum(float(n) * _SECONDS[unit[0]] for n, unit in _SPAN.findall(spelled)), 1e9))
    if _SPAN.sub("", spelled) or not timedelta() < lease <= LONGEST_LEASE:
        raise SyncError(
            f"--ttl {text} is not a time with a unit, above zero and up to {LONGEST_LEASE.days} days.",
            "Write it like 45m, 2h, 1h30m or 1d.",
        )
    return lease


def _locate(repository: LocalRepository, typed: str) -> str:
    """The path from the top of the repository. Links are followed, since two names of one file must collide."""
    path = Path(typed.replace("\\", "/"))
    if not typed.strip() or ("*" in typed and not path.exists()):
        raise SyncError(f"'{typed}' is not the name of one file or folder.", "Name the files, or their folder.")
    try:
        return path.resolve().relative_to(repository.git.folder.resolve()).as_posix()
    except (ValueError, RuntimeError):
        raise SyncError(f"{typed} does not lead into this repository.", "Name a file or folder inside it.") from None


def project_path(repository: LocalRepository, claim: Claim) -> str:
    return posixpath.relpath(f"/{claim.path}", f"/{repository.prefix}")


def _store(repository: LocalRepository) -> Store[Claim]:
    return Store(repository, "claims", Claim)


def _live(stored: list[Claim]) -> list[Claim]:
    moment = now()
    return sorted((claim for claim in stored if claim.expires > moment), key=lambda claim: claim.path)


def current_claims(repository: LocalRepository) -> list[Claim]:
    return _live(_store(repository).read())


def take(repository: LocalRepository, typed: list[str], holder: str, lease: timedelta) -> ClaimResult:
    """Claim all of the paths or none. Claiming one's own path again renews it."""
    holder = one_line(holder, "--as")
    paths = sorted({_locate(repository, path) for path in typed})
    wanted = _Paths(paths)

    def decide(stored: list[Claim]) -> tuple[list[Claim] | None, ClaimResult]:
        live, start = _live(stored), now()
        if blocking := [claim for claim in live if wanted.overlap(claim.path) and not claim.held_by(holder)]:
            return None, ClaimResult([], blocking)
        terms = Claim("", holder, machine(), repository.branch or "", start, start + lease)
        since = {claim.path: claim.since for claim in live}
        granted = [replace(terms, path=path, since=since.get(path, start)) for path in paths]
        return [claim for claim in live if not wanted.has(claim.path)] + granted, ClaimResult(granted, [])

    return _store(repository).change(decide)


def give_up(repository: LocalRepository, typed: list[str], holder: str) -> ClaimResult:
    """Release the holder's claims at or under the paths. What still holds one of the paths is `blocking`."""
    holder = one_line(holder, "--as")
    paths = [_locate(repository, path) for path in typed]
    named = _Paths(paths)

    def decide(stored: list[Claim]) -> tuple[list[Claim] | None, ClaimResult]:
        released: list[Claim] = []
        kept: list[Claim] = []
        for claim in _live(stored):
            (released if claim.held_by(holder) and named.cover(claim.path) else kept).append(claim)
        freed = _Paths([claim.path for claim in released])
        in_vain = _Paths([path for path in paths if not freed.overlap(path)])
        blocking = [claim for claim in kept if in_vain.overlap(claim.path)]
        return kept if released else None, ClaimResult(released, blocking)

    return _store(repository).change(decide)
