"""What has become of the project's proposals upstream."""

from contextlib import suppress
from dataclasses import replace

from syncer.errors import SyncError
from syncer.project.ledger import Ledger, Proposal
from syncer.project.lock import locked
from syncer.project.project import Project
from syncer.sync.baseline import Baseline
from syncer.upstream.versions import Version


def refresh_requests(baseline: Baseline) -> set[str]:
    """Ask the forge and update the ledger in memory. Returns the changes whose requests it says are still open."""
    ledger, mirror = baseline.project.ledger, baseline.mirror
    by_url: dict[str, list[Proposal]] = {}
    for proposal in ledger.proposals():
        if proposal.url and proposal.state != "merged":
            by_url.setdefault(proposal.url, []).append(proposal)
    still_open: set[str] = set()
    if not by_url or mirror.contact == "never" or mirror.unreachable:
        return still_open
    from syncer.forge.connect import request_at

    for url, proposals in by_url.items():
        request = None
        with suppress(SyncError):  # a forge that is down leaves the last known state
            request = request_at(mirror.url, url)
        for proposal in proposals:
            if request and request.state == "open":
                still_open.add(proposal.id)
                ledger.set_proposal(replace(proposal, state="open"))
            elif request and request.state == "closed":
                ledger.set_proposal(replace(proposal, state="declined"))
            elif request and proposal.state == "open":
                ledger.set_proposal(replace(proposal, state="merged", commit=request.merge_commit or proposal.commit))
    return still_open


def save_requests(project: Project) -> None:
    """Keep what `refresh_requests` learned, without overwriting what another command has recorded meanwhile."""
    if project.ledger.changed:
        with locked(project.root):
            ledger = Ledger(project.root)
            for proposal in project.ledger.proposals():
                if ledger.proposal(proposal.id):
                    ledger.set_proposal(proposal)
            ledger.save()


def is_in(baseline: Baseline, proposal: Proposal, commit: str | None) -> bool:
    """Whether the history of the commit holds the proposal's own commit, or the one that merged it."""
    found = baseline.mirror.peek(proposal.commit) if proposal.commit else None
    return bool(found and commit and baseline.mirror.contains(commit, found))


def settle_requests(baseline: Baseline, version: Version) -> tuple[set[str], set[str]]:
    """The changes that are known to be merged in the version, and those known to be still open."""
    still_open = refresh_requests(baseline)
    proposals = [proposal for proposal in baseline.project.ledger.proposals() if proposal.state != "declined"]
    one_per_commit = {proposal.commit: proposal for proposal in proposals}
    taken = {commit for commit, proposal in one_per_commit.items() if is_in(baseline, proposal, version.commit)}
    merged = {proposal.id for proposal in proposals if proposal.commit in taken}
    return merged, still_open - merged
