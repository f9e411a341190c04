"""Send a group once, from one of its projects, and let the others know."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from syncer.disk import save
from syncer.errors import SyncError
from syncer.fleet.groups import Group
from syncer.fleet.workers import as_failure
from syncer.project.ledger import Ledger, Proposal
from syncer.project.lock import locked
from syncer.project.root import LEDGER_FILE
from syncer.proposals.states import is_open
from syncer.sync.opening import editing_ledger
from syncer.sync.options import Options
from syncer.sync.survey import Tracked
from syncer.sync.tagging import choose, tag_chosen

Propose = Callable[[Path, list[str]], object]  # previews, asks and sends these shared changes of the project


@dataclass(frozen=True)
class Shared:
    proposal: Proposal
    unrecorded: dict[Path, SyncError]  # the projects that could not be told


def share(group: Group, options: Options, why: str, propose: Propose) -> Shared | None:
    """None if it was not sent. A group that one of its projects has proposed already is not sent again."""
    options = replace(options, contact="if-needed")
    proposal = group.proposed.proposal if group.proposed else _send(group, options, why, propose)
    if proposal is None:
        return None
    unrecorded = {}
    for root, ids in _ids_by_project(group).items():
        try:
            _record(_tag(root, ids, options, why), proposal)
        except (SyncError, OSError) as error:
            unrecorded[root] = as_failure(error)
    return Shared(proposal, unrecorded)


def _ids_by_project(group: Group) -> dict[Path, list[str]]:
    found: dict[Path, list[str]] = {}
    for member in group.same:
        found.setdefault(member.project, []).append(member.id)
    return found


def _send(group: Group, options: Options, why: str, propose: Propose) -> Proposal | None:
    senders = [member for member in group.same if member.wording == group.wording]
    if not senders:
        raise SyncError(
            f"Group {group.id} holds answers that backflow leaves as they are: common words, choices or numbers.",
            "Write it into the template yourself, with the variables as shown.",
        )
    root = senders[0].project
    ids = [member.id for member in senders if member.project == root]
    before = _ledger_bytes(root)
    _tag(root, ids, options, why)
    tagged = _ledger_bytes(root)
    try:
        propose(root, ids)
    finally:
        with locked(root):
            if before != tagged == _ledger_bytes(root):  # nothing was sent, so take the tag back
                _restore(root / LEDGER_FILE, before)
    sent = (Ledger(root).proposal(change_id) for change_id in ids)
    return next((proposal for proposal in sent if is_open(proposal)), None)


def _ledger_bytes(root: Path) -> bytes | None:
    return (root / LEDGER_FILE).read_bytes() if (root / LEDGER_FILE).exists() else None


def _restore(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    else:
        save(path, data)


def _tag(root: Path, ids: list[str], options: Options, why: str) -> list[Tracked]:
    chosen = choose(root, options, ids)
    if own := next((one for one in chosen.by_id if one.tag == "project"), None):
        raise SyncError(f"Change {own.change.id} of {root} was tagged project meanwhile.", "Harvest again.")
    return tag_chosen(chosen, "shared", why)


def _record(changes: list[Tracked], proposal: Proposal) -> None:
    """Without the commit: a project that knew it would take the branch for its own, and rewrite it."""
    with editing_ledger([changes[0].baseline]) as ledger:
        for one in changes:
            if not ledger.proposal(one.change.id):
                template = one.baseline.answers.file if one.baseline.others else ""
                ledger.set_proposal(replace(proposal, id=one.change.id, commit="", template=template))
