"""The proposals that wait in a template's repository, and merging them. Pushing is left to the maintainer."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from syncer.address import local_path
from syncer.authoring.branch_merge import BranchMerger
from syncer.authoring.release import remote_of, template_at
from syncer.errors import SyncError, without_credentials
from syncer.forge.author import author_for
from syncer.git import Git
from syncer.proposals.states import BRANCH_PREFIX
from syncer.repository import contains, fast_forward, read_remote

if TYPE_CHECKING:
    from syncer.forge.base import Forge


@dataclass(frozen=True)
class ProposedBranch:
    branch: str
    commit: str
    author: str
    subject: str
    result: Literal["waiting", "merged", "conflict"] = "waiting"
    diff: str = ""  # of the source: what it proposes, or what its merge changed
    conflicts: tuple[str, ...] = ()
    fork_request: str = ""  # the request's address, if the branch is in a fork


@dataclass(frozen=True)
class Acceptance:
    proposals: list[ProposedBranch]
    notes: list[str]
    push_command: str | None
    has_releases: bool


def accept(start: Path, names: Sequence[str], *, everything: bool) -> Acceptance:
    """Merge the named branches, or all; with neither, only list. The checked-out branch moves once, at the end."""
    git = template_at(start)
    branch = git.maybe("symbolic-ref", "--quiet", "--short", "HEAD")
    if not branch or branch.startswith(BRANCH_PREFIX):
        raise SyncError("The template's own branch is not checked out.", "Switch to it, then run again.")
    remote = remote_of(git, branch)
    if remote:
        # By name, since a clone of one branch would fetch no proposal. A pattern may match nothing, where a name fails.
        _fetch(git, remote, *(f"+refs/heads/{name}*:refs/remotes/{remote}/{name}*" for name in (BRANCH_PREFIX, branch)))
    head, known = _newest(git, remote, branch), _branches(git, remote)
    wanted = [name.removeprefix(f"{remote}/") for name in names]
    requests = _Requests(git, None if wanted and known.keys() >= set(wanted) else remote)
    chosen = _named(known | requests.from_forks(), wanted)
    waiting = [one for one in chosen if not _is_taken(git, head, one)]
    notes = [f"{one.branch} is merged already." for one in chosen if names and one not in waiting]
    if not names:
        waiting = requests.without_those_left_out(waiting, everything=everything)
    if names or everything:
        proposals = _merge_all(git, head, waiting)
    else:
        proposals = [replace(one, diff=_diff(git, f"{head}...{one.commit}")) for one in waiting]
    push = shlex.join(["git", "push", remote, branch]) if remote else None
    return Acceptance(proposals, requests.notes + notes, push, bool(git.text("tag", "--list")))


def _named(known: dict[str, ProposedBranch], names: list[str]) -> list[ProposedBranch]:
    """With no name, all."""
    if unknown := [name for name in names if name not in known]:
        raise SyncError(f"There is no proposal {', '.join(unknown)}.", "`wf-sync template accept` lists them.")
    return [known[name] for name in dict.fromkeys(names or known)]


def _fetch(git: Git, remote: str, *refspecs: str) -> None:
    """With the tags, which tell whether the template has releases."""
    read_remote(git, remote, "fetch", "--quiet", "--prune", "--no-prune-tags", "--", remote, *refspecs)


def _newest(git: Git, remote: str | None, branch: str) -> str:
    """Others may have published since the maintainer last pulled."""
    own = git.text("rev-parse", "HEAD")
    theirs = remote and git.maybe("rev-parse", "--verify", "--quiet", f"refs/remotes/{remote}/{branch}")
    if not theirs or contains(git, own, theirs):
        return own
    if not contains(git, theirs, own):
        raise SyncError(f"{branch} and {remote}/{branch} have diverged.", "Run `git pull --no-rebase`, then run again.")
    return theirs


def _branches(git: Git, remote: str | None) -> dict[str, ProposedBranch]:
    """The oldest first. Of a local and a remote branch with one name, the remote's, unless the local one is ahead."""
    places = ["refs/heads/", *([f"refs/remotes/{remote}/"] if remote else [])]
    found: dict[str, ProposedBranch] = {}
    fields = "--format=%(refname)%00%(objectname)%00%(authorname)%00%(subject)"
    for place in places:
        listed = git.text("for-each-ref", "--sort=authordate", fields, place + BRANCH_PREFIX)
        for line in filter(None, listed.split("\n")):
            ref, commit, author, subject = line.split("\0")
            name = ref.removeprefix(place)
            if _is_proposal(name) and not (name in found and contains(git, found[name].commit, commit)):
                found[name] = ProposedBranch(name, commit, author, subject)
    return found


def _is_proposal(branch: str) -> bool:
    """The one exception is a fleet's pull request, in a template that is a project too."""
    return branch.startswith(BRANCH_PREFIX) and branch != f"{BRANCH_PREFIX}update"


def _is_taken(git: Git, head: str, one: ProposedBranch) -> bool:
    """It is in the history, a squash merge names it, or a rebase has copied each of its commits."""
    if "+" not in git.text("cherry", head, one.commit):
        return True
    since = f"--since=@{git.text('log', '-1', '--format=%ct', one.commit)} +0000"
    names = (f"--grep={name}" for name in (one.commit, one.branch))
    return bool(git.text("log", "-1", "--format=%H", "-F", *names, since, head, "--"))


class _Requests:
    """What the remote's forge knows of the proposals. Nothing, where there is none to ask."""

    def __init__(self, git: Git, remote: str | None) -> None:
        self._git, self._remote = git, remote or ""
        self.notes: list[str] = []
        self._forge = self._connect(git.text("remote", "get-url", remote)) if remote else None
        self._open = self._forge.open_requests() if self._forge else []

    def _connect(self, address: str) -> "Forge | None":
        if local_path(address):
            return None
        from syncer.forge.connect import forge_at, is_public

        if (forge := forge_at(address)) and (forge.token or is_public(address)):
            return forge
        self.notes.append(
            "Without the forge's token, a request that was closed there counts as waiting, and one from a fork is not "
            f"seen: look among the requests of {without_credentials(address)}."
        )
        return None

    def from_forks(self) -> dict[str, ProposedBranch]:
        """Each is named with its sender, so that it cannot pass for a branch of somebody who may push."""
        found = {}
        for request in self._open:
            if self._forge and request.source != self._forge.repository.id and _is_proposal(request.branch):
                _fetch(self._git, self._remote, request.ref)
                fields = self._git.text("log", "-1", "--format=%H%x00%an%x00%s", "FETCH_HEAD", "--")
                name, (commit, author, subject) = f"{request.author}:{request.branch}", fields.split("\0")
                found[name] = ProposedBranch(name, commit, author, subject, fork_request=request.url)
        return found

    def without_those_left_out(self, waiting: list[ProposedBranch], *, everything: bool) -> list[ProposedBranch]:
        """Each of the others gets a note."""
        reasons = {one: why for one in waiting if (why := self._why_left_out(one, everything=everything))}
        self.notes += [f"{one.branch} {why}, and is left out. Name it to merge it." for one, why in reasons.items()]
        return [one for one in waiting if one not in reasons]

    def _why_left_out(self, one: ProposedBranch, *, everything: bool) -> str:
        """Anybody may send from a fork, and a forge keeps the branch of a request that was closed."""
        if one.fork_request:
            return f"is from a fork ({one.fork_request})" if everything else ""
        if not (forge := self._forge):
            return ""
        is_open = any((request.source, request.branch) == (forge.repository.id, one.branch) for request in self._open)
        return "was closed unmerged" if not is_open and any(forge.declined(one.branch)) else ""


def _merge_all(git: Git, head: str, waiting: list[ProposedBranch]) -> list[ProposedBranch]:
    """Each gets a merge commit, so that its own commit is in the history: that is what its sender's pull looks for."""
    merger, results = BranchMerger(git), []
    author = author_for(str(git.folder), git)
    for one in waiting:
        merged = merger.merged(head, one.commit)
        if merged.tree is None:
            results.append(replace(one, result="conflict", conflicts=merged.conflicts))
            continue
        commit = author.commit(git, merged.tree, [head, one.commit], f"Merge {one.branch}\n\n{one.subject}\n")
        results.append(replace(one, result="merged", diff=_diff(git, f"{head}..{commit}")))
        head = commit
    if any(one.result == "merged" for one in results):
        done = fast_forward(git, head)
        if done.status:
            raise SyncError(f"Nothing was merged: {done.reason}.", "Commit or stash your work, then run again.")
    return results


def _diff(git: Git, commits: str) -> str:
    return git.text("diff", "--no-ext-diff", "--no-textconv", "--unified=1", commits, "--")
