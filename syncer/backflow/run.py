"""Backflow, step by step: prepare, show, ask, send."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from syncer.backflow.candidates import Candidate, keep_wordings
from syncer.backflow.prepare import BackflowOptions, Prepared, prepare
from syncer.backflow.send import Destination, Sent, destination_of, send
from syncer.sync.options import Options

# Is shown each template's proposal, and says whether to send it. There is no destination if nothing is to go.
Approve = Callable[[Prepared, Destination | None], bool]


@dataclass(frozen=True)
class Proposed:
    candidates: list[Candidate]
    sent: list[Sent]
    diff: str  # of the template's sources


def backflow(start: Path, options: Options, wanted: BackflowOptions, approve: Approve) -> Proposed:
    """Nothing is sent until every template's proposal has been approved or turned down."""
    proposals = prepare(start, options, wanted)
    agreed = []
    for prepared in proposals:
        if not wanted.dry_run:
            keep_wordings(prepared.candidates)
        destination = destination_of(prepared, wanted.allowing) if prepared.going else None
        if approve(prepared, destination) and destination and not wanted.dry_run:
            agreed.append((prepared, destination))
    sent = [send(prepared, destination, options) for prepared, destination in agreed]
    candidates = [one for prepared in proposals for one in prepared.candidates]
    return Proposed(candidates, sent, "".join(prepared.diff for prepared in proposals))
