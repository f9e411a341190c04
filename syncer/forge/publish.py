"""Push a branch and open its request, or land a commit. A repository on this machine loads no HTTP client."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from syncer.address import local_path
from syncer.errors import SyncError, without_credentials
from syncer.git import Done, Git
from syncer.repository import TRANSFER_SECONDS, fast_forward, fetch, read_remote, unfinished_operation, work_trees

if TYPE_CHECKING:
    from syncer.forge.base import Forge, Repository

_NOT_THE_REASON = re.compile(r"To |hint:|error: failed to push some refs|remote:\s*$|$")
_RACE = re.compile(
    r"\((fetch first|non-fast-forward|already exists|failed to update ref)\)"
    r"|cannot lock ref|incorrect old value"
)
_TURNED_DOWN = re.compile(r"\[remote rejected\]|(?i:protected branch)")
# The first that fits what git and the server said.
_ADVICE = {
    r"stale info|fetch first|cannot lock ref": "Somebody pushed to the branch meanwhile. Run again.",
    r"branch is currently checked out": "Check out another branch in that repository, then run again.",
    r"workflows?['`]? (scope|permission)": "The change touches a workflow file: use a token that may write those.",
    r"GH007|private email": "Set user.email to your no-reply address on the forge, then run again.",
    r"must be signed|signed commit|verified signature|unsigned": "Turn commit.gpgSign on, then run again.",
    r"push protection|contain secrets?|secret (detect|scann)": "Take out what the server takes for a secret.",
    r"rate limit|too many requests|error: 429": "Run again later.",
    r"hook declined|protected branch|rule violation": "The server's rules refuse it. Meet them, or ask a maintainer.",
    r"error: 403|permission to .* denied|not allowed to push|write access|permission denied for writing": (
        "You may not push there. Ask for write access{instead}."
    ),
    r"authentication|could not read (user|pass)|publickey|access denied|error: 401": (
        "Sign in: set the forge's token, or load your ssh key. Then run again."
    ),
    r"could not resolve|connect|timed out|no answer": "Check the network, then run again.",
    r"": "Mend what it names, then run again.",
}
_PATIENCE_SECONDS = 60


class Overtaken(SyncError):
    """Somebody else moved the branch, or took the tag, first."""


class Protected(SyncError):
    """The server's rules keep the user from pushing to the branch."""


@dataclass(frozen=True)
class Opened:
    """A request's address, or else what a person must do in its place."""

    url: str | None
    by_hand: str = ""


class Publisher:
    """Sends branches to one repository. `git` has the commits, and the credentials for the address."""

    def __init__(self, address: str, git: Git) -> None:
        self.address, self._git = address, git
        self._fork: Repository | None = None

    @cached_property
    def forge(self) -> "Forge | None":
        """None where no request can be opened."""
        if local_path(self.address):
            return None
        from syncer.forge.connect import connect

        return connect(self.address)

    def use_fork(self) -> None:
        """From now on branches go to the user's fork, which is made if need be."""
        self._fork = self.forge.fork() if self.forge else None

    @property
    def _target(self) -> str:
        return self._fork.address if self._fork else self.address

    def fetch(self, branch: str) -> str | None:
        """The branch's commit, or None if there is no such branch."""
        ref = f"refs/heads/{branch}"
        tip = read_remote(self._git, self._target, "ls-remote", "--", self._target, ref).partition("\t")[0]
        if tip:
            fetch(self._git, self._target, self._target, ref)
        return tip or None

    def push(self, branch: str, commit: str, *, replacing: str | None, instead: str = "") -> None:
        """Fails if the branch has left `replacing` since. `instead` is a way out for a user who may not push."""
        options = ["--quiet", "--no-follow-tags", f"--force-with-lease=refs/heads/{branch}:{replacing or ''}"]
        if local_path(self._target):  # a maintainer may have this very branch checked out
            options.append("--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack")
        refspec = f"{commit}:refs/heads/{branch}"
        done = self._git.run("push", *options, "--", self._target, refspec, timeout=TRANSFER_SECONDS)
        if done.status:
            raise self._failure(branch, done, instead)

    def advance(self, branch: str, commit: str, tags: Mapping[str, str]) -> None:
        """Move the branch forward and make the tags, given by name and object: all or none, and never by force."""
        folder = local_path(self.address)
        checked_out = work_trees(Git(folder)) if folder else {}
        if work_tree := next((path for path, name in checked_out.items() if name == branch), None):
            _advance_work_tree(work_tree, self._git.folder, branch, commit, tags)
            return
        options = ["--quiet", "--no-follow-tags", *(["--atomic"] if tags else [])]
        refspecs = [f"{commit}:refs/heads/{branch}", *(f"{made}:refs/tags/{name}" for name, made in tags.items())]
        done = self._git.run("push", *options, "--", self.address, *refspecs, timeout=TRANSFER_SECONDS)
        if done.status:
            failure = self._failure(branch, done, "")
            if _RACE.search(done.stderr):
                raise Overtaken(failure.cause, failure.next_step)
            raise Protected(failure.cause, failure.next_step) if _TURNED_DOWN.search(done.stderr) else failure

    def _failure(self, branch: str, done: Done, instead: str) -> SyncError:
        reason = _whole_reason(done)
        advice = next(advice for said, advice in _ADVICE.items() if re.search(said, reason, re.IGNORECASE))
        return SyncError(f"Cannot push {branch} to {self._target}:\n{reason}\n", advice.format(instead=instead))

    def request(self, branch: str, base: str, title: str, body: str, *, draft: bool | None = None) -> Opened:
        """Open the pushed branch's request, or update the open one."""
        if path := local_path(self.address):
            place = path if (path / ".git").exists() else f"a clone of {path}"
            return Opened(None, f"In {place}, merge it into {base} with `wf-sync template accept {branch}`.")
        from syncer.forge.api import ForgeError
        from syncer.forge.connect import compare_url, why_not_connected

        try:
            if self.forge:
                return Opened(self.forge.propose(branch, base, title, body, fork=self._fork, draft=draft).url)
        except ForgeError as error:
            if not error.lacks_scope or self._fork:
                raise
        page = compare_url(self.address, branch, base) or without_credentials(self.address)
        return Opened(None, f"Open the request at {page} ({why_not_connected(self.address)})")


def _whole_reason(done: Done) -> str:
    said = (line.strip() for line in done.stderr.splitlines())
    return "\n".join(f"  {line}" for line in said if not _NOT_THE_REASON.match(line)) or done.reason


def _advance_work_tree(folder: Path, source: Path, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    """Move a branch that is checked out on this machine, leaving the work there as it is. `source` has the commit."""
    from filelock import FileLock, Timeout

    git = Git(folder)
    if operation := unfinished_operation(git):
        raise SyncError(
            f"A {operation} is under way in {folder}, so nothing was published.", "Finish it, then run again."
        )
    lock = Path(git.text("rev-parse", "--absolute-git-dir"), "wf-sync.lock")  # git would let two runs write the files
    try:
        with FileLock(lock, timeout=_PATIENCE_SECONDS):
            fetch(git, str(source), str(source), commit, *tags.values())
            _advance(git, branch, commit, tags)
    except Timeout as error:
        raise Overtaken(f"Another wf-sync is publishing to {folder}.", "Wait for it, then run again.") from error


def _advance(git: Git, branch: str, commit: str, tags: Mapping[str, str]) -> None:
    creating = "".join(f"create refs/tags/{name} {made}\n" for name, made in tags.items()).encode()
    is_next = git.text("rev-parse", "HEAD") == git.text("rev-parse", f"{commit}^")
    if not is_next or (tags and git.run("update-ref", "--stdin", stdin=creating).status):
        raise Overtaken(f"Somebody changed {branch} in {git.folder} meanwhile.", "Run again.")
    merged = fast_forward(git, commit)
    if merged.status:
        git.must("update-ref", "--stdin", stdin=creating.replace(b"create refs/", b"delete refs/"))
        raise SyncError(
            f"Nothing was published, so as not to disturb the work in {git.folder}: {merged.reason}.",
            "Commit or stash it there and run again, or leave --publish out to propose this on a branch.",
        )
