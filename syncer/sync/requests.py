"""What has become of the project's proposals upstream."""

from contextlib import suppress
from dataclasses import replace

from syncer.errors import SyncError
from syncer.project.ledger import Ledger, Proposal
from syncer.project.lock import locked
from syncer.project.project import Project
from syncer.sync.baseline import Baseline

BRANCH_PREFIX = "wf-sync/"
_MOST_BRANCHES = 200


def still_open(baseline: Baseline) -> set[str]:
    """The changes whose requests the forge says are open. The first call asks it, and updates the ledger in memory."""
    if baseline.open_requests is None:
        baseline.open_requests = _ask_forge(baseline)
    return baseline.open_requests


def _ask_forge(baseline: Baseline) -> set[str]:
    ledger, mirror = baseline.project.ledger, baseline.mirror
    by_url: dict[str, list[Proposal]] = {}
    for proposal in ledger.proposals():
        if proposal.url and proposal.state != "merged":
            by_url.setdefault(proposal.url, []).append(proposal)
    found: set[str] = set()
    if not by_url or mirror.contact == "never" or mirror.unreachable:
        return found
    from syncer.forge.connect import request_at

    for url, proposals in by_url.items():
        request = None
        with suppress(SyncError):  # a forge that is down leaves the last known state
            request = request_at(mirror.url, url)
        for proposal in proposals:
            if request and request.state == "open":
                found.add(proposal.id)
                ledger.set_proposal(replace(proposal, state="open"))
            elif request and request.state == "closed":
                ledger.set_proposal(replace(proposal, state="declined"))
            elif request and proposal.state == "open":
                ledger.set_proposal(replace(proposal, state="merged", commit=request.merge_commit or proposal.commit))
    return found


def save_requests(project: Project) -> None:
    """Keep what the forge said, without overwriting what another command has recorded meanwhile."""
    if project.ledger.changed:
        with locked(project.root):
            ledger = Ledger(project.root)
            for proposal in project.ledger.proposals():
                if ledger.proposal(proposal.id):
                    ledger.set_proposal(proposal)
            ledger.save()


def merges_in(baseline: Baseline, version: str) -> dict[str, str]:
    """For each change whose proposal is known to be merged in the version, the commit that brought it."""
    still_open(baseline)
    proposals = [proposal for proposal in baseline.project.ledger.proposals() if proposal.state != "declined"]
    distinct = {(proposal.commit, proposal.branch) for proposal in proposals}
    merges = {key: _merge_of(baseline, *key, version) for key in distinct}
    return {p.id: merge for p in proposals if (merge := merges[p.commit, p.branch])}


def _merge_of(baseline: Baseline, commit: str, branch: str, version: str) -> str | None:
    """The proposal's own commit, the forge's merge commit, or a squash whose message names the commit or branch."""
    mirror = baseline.mirror
    if commit and (found := mirror.peek(commit)) and mirror.contains(version, found):
        return found
    names = [f"--grep={name}" for name in (commit, branch) if name]
    return mirror.remembered("log", "-1", "--format=%H", "-F", *names, version, f"^{baseline.version.commit}") or None


def landed_lines(baseline: Baseline, *commits: str) -> frozenset[str]:
    """The source lines that the commits added."""
    options = ("--format=", "--diff-merges=first-parent", "--unified=0", "--no-ext-diff", "--no-color")
    patch = baseline.mirror.remembered("show", *options, *commits) if commits else ""
    return frozenset(line[1:].strip() for line in patch.split("\n") if line.startswith("+"))


def lines_of_other_proposals(baseline: Baseline) -> frozenset[str]:
    own = {proposal.branch for proposal in baseline.project.ledger.proposals()}
    branches = baseline.mirror.refs.branches
    others = [commit for name, commit in branches.items() if name.startswith(BRANCH_PREFIX) and name not in own]
    return landed_lines(baseline, *others[:_MOST_BRANCHES])
