"""What has become of the project's proposals upstream."""

from contextlib import suppress
from dataclasses import replace

from syncer.errors import SyncError
from syncer.project.ledger import Proposal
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
        with suppress(SyncError):  # a forge that is down leaves the last known state
            if request := request_at(mirror.url, url):
                state = "declined" if request.state == "closed" else request.state
                for proposal in (one for one in proposals if one.state == "open" or state == "open"):
                    ledger.set_proposal(
                        replace(
                            proposal,
                            state=state,
                            commit=request.merge_commit
                            if state == "merged" and request.merge_commit
                            else proposal.commit,
                        )
                    )
                still_open.update(proposal.id for proposal in proposals if state == "open")
    return still_open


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
