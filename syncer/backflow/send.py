"""Push a proposal and open its request. The commit is made in the mirror, which has nothing of the project."""

import os
import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from syncer.address import local_path
from syncer.backflow.prepare import Prepared, rebuilt_on
from syncer.backflow.refusal import Refused
from syncer.disk import File, digest
from syncer.errors import SyncError, without_credentials
from syncer.git import Git
from syncer.project.ledger import Ledger, Proposal
from syncer.project.lock import locked
from syncer.sync.incoming import Incoming
from syncer.sync.options import Options
from syncer.sync.requests import BRANCH_PREFIX
from syncer.upstream.versions import describe

if TYPE_CHECKING:
    from syncer.forge.base import Forge


@dataclass(frozen=True)
class Destination:
    address: str
    base: str
    visibility: str
    forge: "Forge | None" = None

    @property
    def needs_fork(self) -> bool:
        return bool(self.forge and not self.forge.repository.can_push)


@dataclass(frozen=True)
class Sent:
    branch: str
    url: str | None
    next_step: str
    notes: list[str]


def destination_of(prepared: Prepared) -> Destination:
    baseline = prepared.head.baseline
    mirror, followed = baseline.mirror, baseline.project.ledger.followed(baseline.answers.file)
    base = followed if followed in mirror.refs.branches else mirror.refs.default_branch
    address = without_credentials(mirror.url)
    if local_path(mirror.url):
        return Destination(address, base or "HEAD", "a repository on this machine")
    from syncer.forge.connect import connect, is_public

    forge = connect(mirror.url)
    public = forge.repository.public if forge else is_public(mirror.url)
    visibility = {True: "PUBLIC: anybody can read it", False: "private", None: "it may be public"}[public]
    return Destination(address, base or "HEAD", visibility, forge)


def send(prepared: Prepared, destination: Destination, options: Options) -> Sent:
    """The caller has the user's consent, for a fork too if one is needed."""
    baseline, forge = prepared.head.baseline, destination.forge
    mirror = baseline.mirror
    fork = forge.fork() if forge and destination.needs_fork else None
    target = fork.address if fork else mirror.url
    # Named for its content and origin, so that a run which died before it could record the branch finds it again.
    origin = platform.node(), baseline.project.root
    branch = prepared.branch or BRANCH_PREFIX + digest(origin, sorted(prepared.files.items()))[:10]
    git = mirror.git.with_env(**mirror.credentials())
    tip = _tip(git, target, branch)
    commit, ours = _commit_for(prepared, git, branch, tip, options)
    if commit != tip:
        _push(git, target, branch, commit, tip)
    notes = [] if ours else _withdrawn(prepared, branch)
    _record(prepared, Proposal("", branch, commit=commit if ours else ""))
    if forge is None:
        return Sent(branch, None, _by_hand(mirror.url, branch, destination.base), notes)
    request = forge.propose(branch, destination.base, prepared.message.title, prepared.message.body, fork=fork)
    _record(prepared, Proposal("", branch, commit=commit if ours else "", url=request.url))
    return Sent(
        branch, request.url, "Commit .wf-sync.yml. Once the request is merged and released, `wf-sync pull`.", notes
    )


def _tip(git: Git, target: str, branch: str) -> str | None:
    listed = git.run("ls-remote", "--", target, f"refs/heads/{branch}")
    tip = listed.text.partition("\t")[0] or None
    done = (
        git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", target, f"refs/heads/{branch}")
        if tip
        else listed
    )
    if done.status:
        raise SyncError(f"Cannot read {target}: {done.reason}.", "Check your access to it, then run again.")
    return tip


def _commit_for(prepared: Prepared, git: Git, branch: str, tip: str | None, options: Options) -> tuple[str, bool]:
    """The branch's new tip, and whether the branch holds nothing but our one commit and may be rewritten."""
    head, baseline = prepared.head, prepared.head.baseline
    recorded = {sent.id: sent for sent in baseline.project.ledger.proposals() if sent.branch == branch}
    tree = _tree(git, head.version.commit, prepared.files)
    if tip and git.text("log", "-1", "--format=%T %P", tip) == f"{tree} {head.version.commit}":
        return tip, True
    if tip is None or tip in {sent.commit for sent in recorded.values()}:
        return _commit(git, tree, head.version.commit, prepared.message.commit), True
    for one in prepared.going:
        if one.edited and one.change.id in recorded:
            one.refuse(Refused("others have committed to the open proposal since, so reword it there"))
    fresh = [one for one in prepared.going if one.change.id not in recorded]
    files = rebuilt_on(Incoming.of(baseline, describe(baseline.mirror, tip), options), fresh) if fresh else {}
    return (_commit(git, _tree(git, tip, files), tip, prepared.message.commit) if files else tip), False


def _withdrawn(prepared: Prepared, branch: str) -> list[str]:
    wanted = {one.change.id for one in prepared.candidates}
    sent = prepared.head.baseline.project.ledger.proposals()
    gone = [one.id for one in sent if one.branch == branch and one.state == "open" and one.id not in wanted]
    return [
        f"{', '.join(gone)} is no longer shared as it was sent, but stays on {branch}: others have committed there, "
        "and that is never overwritten. Take it out there."
    ] * bool(gone)


def _tree(git: Git, parent: str, files: Mapping[str, File | None]) -> str:
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        git = git.with_env(GIT_INDEX_FILE=str(Path(scratch, "index")))
        git.must("read-tree", parent)
        modes = {entry.partition("\t")[2]: entry[:6] for entry in git.text("ls-files", "-z", "--stage").split("\0")}
        present = {source: file for source, file in files.items() if file}
        for number, file in enumerate(present.values()):
            Path(scratch, str(number)).write_bytes(file.data)
        names = os.fsencode("".join(f"{Path(scratch, str(number))}\n" for number in range(len(present))))
        blobs = git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()
        entries = [f"0 {'0' * len(parent)}\t{source}" for source in files.keys() - present.keys()]
        for (source, file), blob in zip(present.items(), blobs, strict=True):
            entries.append(
                f"{'100755' if file.executable or modes.get(source) == '100755' else '100644'} {blob}\t{source}"
            )
        git.must(
            "update-index",
            "-z",
            "--index-info",
            stdin="".join(f"{e}\0" for e in entries).encode("utf-8", "surrogateescape"),
        )
        return git.text("write-tree")


def _commit(git: Git, tree: str, parent: str, message: str) -> str:
    return git.with_identity().text("commit-tree", "-p", parent, tree, stdin=message.encode())


def _push(git: Git, target: str, branch: str, commit: str, tip: str | None) -> None:
    options = ["--quiet", "--no-follow-tags", f"--force-with-lease=refs/heads/{branch}:{tip or ''}"]
    if local_path(target):  # a maintainer may have this very branch checked out
        options.append("--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack")
    done = git.run("push", *options, "--", target, f"{commit}:refs/heads/{branch}")
    if done.status:
        raise SyncError(
            f"Cannot push to {target}: {done.reason}.",
            "If the reason is that you may not push there, set the forge's token and add --fork, or move to a "
            "fork of your own with `wf-sync pull --template URL`.",
        )


def _record(prepared: Prepared, sent: Proposal) -> None:
    baseline = prepared.head.baseline
    template = baseline.answers.file if len(baseline.project.templates) > 1 else ""
    with locked(baseline.project.root):
        ledger = Ledger(baseline.project.root)
        earlier = [
            proposal for proposal in ledger.proposals() if proposal.branch == sent.branch and proposal.state == "open"
        ]
        url = sent.url or next((proposal.url for proposal in earlier if proposal.url), "")
        going = {one.change.id for one in prepared.going}
        for proposal in earlier if sent.commit else ():  # the branch was rebuilt without these
            if proposal.id not in going:
                ledger.drop_proposal(proposal.id)
        for one in prepared.going:
            ledger.set_proposal(replace(sent, id=one.change.id, url=url, template=template))
        ledger.save()


def _by_hand(url: str, branch: str, base: str) -> str:
    if path := local_path(url):
        return f"In the template ({path}), review the branch and merge it: `git merge {branch}`."
    from syncer.forge.connect import compare_url, why_not_connected

    return (
        f"Open the request at {compare_url(url, branch, base) or without_credentials(url)} ({why_not_connected(url)})"
    )
