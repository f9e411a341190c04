"""A git ref that many writers move, one at a time, by compare-and-swap."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from syncer.errors import SyncError
from syncer.git import Done, Git
from syncer.repository import TRANSFER_SECONDS, contains, fetch, read_remote

T = TypeVar("T")
_CONTEST_SECONDS = 120
_LOCK_RETRIES = 5


@dataclass(frozen=True)
class SharedRef:
    """The ref `name` on `remote`, last seen at the local ref `copy`. With no remote, `copy` is the ref itself."""

    git: Git
    remote: str | None
    name: str
    copy: str
    push_options: tuple[str, ...] = ()

    def last_seen(self) -> str | None:
        return self.git.maybe("rev-parse", "--quiet", "--verify", self.copy)

    def read(self) -> str | None:
        """Where the ref is now, with its objects at hand; None if it does not exist."""
        if not self.remote:
            return self.last_seen()
        listed = read_remote(self.git, f"the remote {self.remote}", "ls-remote", "--", self.remote, self.name)
        tip = next((line.split()[0] for line in listed.split("\n") if line.endswith(f"\t{self.name}")), None)
        if tip and tip != self.last_seen():
            # Fetching into no ref lets many processes of one clone do this at once without fighting for its lock.
            fetch(self.git, f"the remote {self.remote}", self.remote, self.name, options=["--refmap="])
            self.git.run("update-ref", self.copy, tip)
        return tip

    def advance(self, build: Callable[[str | None], tuple[str | None, T]]) -> T:
        """Move the ref to the commit that `build` makes on top of it, building again if another writer was first.

        `build` returns that commit (None to leave the ref alone) and the result to hand back.
        """
        deadline, lock_retries = time.monotonic() + _CONTEST_SECONDS, _LOCK_RETRIES
        tip = self.read()
        while time.monotonic() < deadline:
            commit, result = build(tip)
            if commit is None or not (swap := self._swap(tip, commit)).status:
                return result
            time.sleep(random.uniform(0, 0.2))
            expected, tip = tip, self.read()
            if contains(self.git, tip, commit):  # it arrived, and only the answer was lost
                return result
            if tip == expected:
                lock_retries -= 1
                if not lock_retries or "cannot lock ref" not in swap.stderr:
                    raise SyncError(
                        f"{self.remote or 'The repository'} did not take {self.name}: {swap.reason}.",
                        "Check that you may write there, then run again.",
                    )
        raise SyncError(f"Others kept moving {self.name} for {_CONTEST_SECONDS} seconds.", "Run again.")

    def _swap(self, expected: str | None, commit: str) -> Done:
        if not self.remote:
            return self.git.run("update-ref", self.copy, commit, expected or "")
        # Never forced: the remote takes only a descendant of its tip, and checks that under the ref's lock.
        push = ("push", "--quiet", "--no-follow-tags", *self.push_options, "--", self.remote, f"{commit}:{self.name}")
        done = self.git.run(*push, timeout=TRANSFER_SECONDS)
        if not done.status:
            self.git.run("update-ref", self.copy, commit)
        return done
