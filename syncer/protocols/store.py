"""Records that all sessions share: one JSON file in the commits of a ref, outside every branch."""

import json
import uuid
from collections.abc import Callable
from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Generic, TypeVar

from syncer import limits
from syncer.errors import SyncError, refuse_other_format
from syncer.git import NO_USER
from syncer.protocols.shared_ref import SharedRef
from syncer.repository import LocalRepository

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")
T = TypeVar("T")
_FORMAT = 1
_FILE = "records.json"


def now() -> datetime:
    return datetime.now().astimezone()


def written(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


class Store(Generic[Record]):
    """On the shared remote if there is one, else in the repository that the worktrees share."""

    def __init__(self, repository: LocalRepository, kind: str, record: type[Record]) -> None:
        name, remote = f"refs/wf-sync/{kind}", repository.shared_remote
        copy = f"refs/wf-sync/remotes/{remote}/{kind}" if remote else name
        # No code travels here, so a pre-push hook that runs the project's tests has nothing to check.
        self._ref = SharedRef(repository.git, remote, name, copy, ("--no-verify", "--recurse-submodules=no"))
        self._git, self._kind, self._record = repository.git.with_env(**NO_USER), kind, record

    def read(self) -> list[Record]:
        tip = self._ref.read()
        if not tip and self._ref.remote:  # all were dropped there, so `last_seen` must forget them too
            self._git.run("update-ref", "-d", self._ref.copy)
        return self._load(tip)

    def last_seen(self) -> list[Record]:
        """The records as of the last contact, without using the network."""
        return self._load(self._ref.copy)

    def change(self, decide: Callable[[list[Record]], tuple[list[Record] | None, T]]) -> T:
        """Store what `decide` makes of the newest records (None: no change), asking again after a lost race."""

        def build(tip: str | None) -> tuple[str | None, T]:
            records, result = decide(self._load(tip))
            return None if records is None else self._commit(records, tip), result

        return self._ref.advance(build)

    def _load(self, commit: str | None) -> list[Record]:
        (data,) = self._git.blobs([f"{commit}:{_FILE}"]) if commit else [None]
        if data is None:
            return []
        limits.enforce(self._ref.name, "bytes of text", len(data), limits.TEXT_BYTES)
        try:
            stored = json.loads(data)
            refuse_other_format(self._ref.name, stored["format"], _FORMAT)
            return [self._parse(record) for record in stored[self._kind]]
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            remove = f"git push {self._ref.remote} --delete" if self._ref.remote else "git update-ref -d"
            raise SyncError(
                f"The {self._kind} in {self._ref.name} are damaged ({error}).",
                f"Start afresh, dropping them all, with `{remove} {self._ref.name}`.",
            ) from error

    def _parse(self, stored: dict[str, str]) -> Record:
        return self._record(
            **{
                field.name: datetime.fromisoformat(stored[field.name]).astimezone()
                if field.type is datetime
                else str(stored[field.name])
                for field in fields(self._record)
                if field.name in stored
            }
        )

    def _commit(self, records: list[Record], parent: str | None) -> str:
        data = json.dumps({"format": _FORMAT, self._kind: [*map(vars, records)]}, default=written).encode()
        limits.enforce(self._ref.name, "bytes of text", len(data), limits.TEXT_BYTES)
        blob = self._git.text("hash-object", "-w", "--stdin", stdin=data)
        tree = self._git.text("mktree", stdin=f"100644 blob {blob}\t{_FILE}\n".encode())
        # Unique, so that a writer can tell its own commit from a rival's.
        message = f"Update {self._kind} ({uuid.uuid4().hex})"
        return self._git.text("commit-tree", "--no-gpg-sign", "-m", message, *(["-p", parent] if parent else []), tree)
