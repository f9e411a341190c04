"""Send a group once, from one of its projects, and let the others know."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from syncer.errors import SyncError, as_failure
from syncer.fleet.groups import Group, Member
from syncer.project.ledger import Ledger, Proposal
from syncer.proposals.states import is_open
from syncer.sync.opening import editing_ledger
from syncer.sync.options import Options
from syncer.sync.survey import Tracked
from syncer.sync.tagging import Chosen, choose, tag_chosen

# Previews, asks, tags and sends these changes of the project. Returns their proposal if it was published.
Propose = Callable[[Path, Options, list[str]], Proposal | None]


@dataclass(frozen=True)
class Shared:
    proposal: Proposal
    unrecorded: dict[Path, SyncError]  # the projects that could not be told
    pulled: Path | None  # the project that published it


def share(group: Group, options: Options, why: str, propose: Propose, *, publishing: bool) -> Shared | None:
    """None if it was not sent. A group that one of its projects has proposed already is not proposed again."""
    pulled = None
    if group.proposed and not publishing:
        proposal = group.proposed.proposal
    else:
        own = _senders_changes(group)
        root, ids = own[0].project, [member.id for member in own]
        _chosen(own, options)
        if proposal := propose(root, replace(options, answers_file=own[0].answers_file), ids):
            pulled = root
        else:
            proposal = next(filter(is_open, map(Ledger(root).proposal, ids)), None)
    if proposal is None:
        return None
    unrecorded = {}
    for root, members in _by_project([member for member in group.same if member.project != pulled]).items():
        try:
            _record(tag_chosen(_chosen(members, options), "shared", why), proposal)
        except (SyncError, OSError) as error:
            unrecorded[root] = as_failure(error)
    return Shared(proposal, unrecorded, pulled)


def _by_project(members: list[Member]) -> dict[Path, list[Member]]:
    """A project that uses the template twice takes part with the first of its answers files."""
    found: dict[Path, list[Member]] = {}
    for member in members:
        own = found.setdefault(member.project, [])
        if not own or own[0].answers_file == member.answers_file:
            own.append(member)
    return found


def _senders_changes(group: Group) -> list[Member]:
    senders = _by_project([member for member in group.same if member.wording == group.wording])
    if not senders:
        raise SyncError(
            f"Group {group.id} holds answers that backflow leaves as they are: common words, choices or numbers.",
            "Write it into the template yourself, with the variables as shown.",
        )
    return next(iter(senders.values()))


def _chosen(members: list[Member], options: Options) -> Chosen:
    """One project's changes as they are now. Its other templates are not opened."""
    root, ids = members[0].project, [member.id for member in members]
    chosen = choose(root, replace(options, contact="if-needed", answers_file=members[0].answers_file), ids)
    if own := next((one for one in chosen.by_id if one.tag == "project"), None):
        raise SyncError(f"Change {own.change.id} of {root} was tagged project meanwhile.", "Harvest again.")
    return chosen


def _record(changes: list[Tracked], proposal: Proposal) -> None:
    """An open one goes without its commit: a project that knew it would take the branch for its own, and rewrite it."""
    is_merged = proposal.state == "merged"
    told = proposal if is_merged else replace(proposal, commit="")
    with editing_ledger([changes[0].baseline]) as ledger:
        for one in changes:
            if is_merged or not ledger.proposal(one.change.id):
                template = one.baseline.answers.file if one.baseline.others else ""
                ledger.set_proposal(replace(told, id=one.change.id, template=template))
