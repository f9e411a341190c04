"""Ask the forge what has become of a project's requests."""

from contextlib import suppress
from typing import NamedTuple

from syncer.errors import SyncError
from syncer.project.ledger import Ledger
from syncer.proposals.states import Event, advance
from syncer.upstream.mirror import Mirror

_EVENTS: dict[str, Event] = {"open": "found open", "closed": "found closed", "merged": "found merged"}


class News(NamedTuple):
    change_id: str
    event: Event
    merge_commit: str


def ask_forge(ledger: Ledger, mirror: Mirror) -> list[News]:
    """A forge that is down, or may not be contacted, has no news."""
    waiting = [proposal for proposal in ledger.proposals() if proposal.url and proposal.state != "merged"]
    if not waiting or mirror.contact == "never" or mirror.unreachable:
        return []
    from syncer.forge.connect import request_at

    answers = {}
    for url in dict.fromkeys(proposal.url for proposal in waiting):
        with suppress(SyncError):
            answers[url] = request_at(mirror.url, url)
    requests = ((proposal.id, answers.get(proposal.url)) for proposal in waiting)
    return [
        News(change_id, _EVENTS[request.state], (request.merge_commit or "") if request.state == "merged" else "")
        for change_id, request in requests
        if request
    ]


def take_in(ledger: Ledger, news: list[News]) -> None:
    for item in news:
        advance(ledger, *item)
