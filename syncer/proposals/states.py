"""A proposal's states, and the one function that moves it between them."""

from dataclasses import replace
from typing import Literal

from syncer.project.ledger import Ledger, Proposal, ProposalState

BRANCH_PREFIX = "wf-sync/"

Event = Literal["found open", "found closed", "found merged", "not taken", "retagged", "taken off"]
Progress = Literal[
    "open", "its branch is gone", "closed without it", "merged, not released yet", "merged, ready to pull"
]

# From a state, by an event, to a state; None forgets the proposal. Any other event leaves it as it is.
_MOVES: dict[tuple[ProposalState, Event], ProposalState | None] = {
    ("open", "found closed"): "declined",
    ("open", "found merged"): "merged",
    ("open", "not taken"): "declined",
    ("open", "taken off"): None,
    ("merged", "not taken"): "declined",
    ("declined", "found open"): "open",
    ("declined", "retagged"): None,
}


def advance(ledger: Ledger, change_id: str, event: Event, merge_commit: str = "") -> None:
    """`not taken`: its merge was pulled, and it is still a change. `taken off`: its branch was rebuilt without it."""
    proposal = ledger.proposal(change_id)
    if proposal is None or (proposal.state, event) not in _MOVES:
        return
    if state := _MOVES[proposal.state, event]:
        ledger.set_proposal(replace(proposal, state=state, commit=merge_commit or proposal.commit))
    else:
        ledger.drop_proposal(change_id)


def state_of_change(proposal: Proposal | None) -> Literal["local", "proposed", "declined"]:
    return "local" if proposal is None else "declined" if proposal.state == "declined" else "proposed"


def is_open(proposal: Proposal | None) -> bool:
    return proposal is not None and proposal.state == "open"


def progress_of(proposal: Proposal, *, on_head: bool, released: bool = False, has_branch: bool = True) -> Progress:
    """How far it has got, given whether the template's head, and its latest release, have taken it."""
    if proposal.state == "declined":
        return "closed without it"
    if released:
        return "merged, ready to pull"
    if on_head or proposal.state == "merged":
        return "merged, not released yet"
    return "open" if has_branch or proposal.url else "its branch is gone"
