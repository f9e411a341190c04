"""Which shared changes a backflow considers, and in what words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from syncer.backflow.refusal import AlreadyUpstream, Refused
from syncer.changes.change import Change, reworded
from syncer.formats.blocks import project_lines
from syncer.hazards.scan import secrets
from syncer.project.ledger import Ledger
from syncer.project.lock import locked
from syncer.sync.incoming import Incoming
from syncer.sync.requests import merges_in
from syncer.sync.survey import Tracked
from syncer.sync.way_back import come_back
from syncer.text import lines

Editor = Callable[[Tracked, str], str]  # given a change and its wording, the wording to send


@dataclass
class Candidate:
    tracked: Tracked
    change: Change  # in the wording that is sent
    result: Literal["proposed", "refused", "upstream"] = "proposed"
    reason: str = ""
    edited: bool = False  # in this run
    notes: list[str] = field(default_factory=list)

    def refuse(self, refusal: Refused) -> None:
        self.result = "upstream" if isinstance(refusal, AlreadyUpstream) else "refused"
        self.reason = str(refusal)


def find_candidates(
    head: Incoming, shared: list[Tracked], named: set[str] | None
) -> tuple[list[Candidate], str | None]:
    """The changes to consider, and the branch of the proposal that is still open, if one is."""
    baseline = head.baseline
    ledger = baseline.project.ledger
    done = come_back(head).taken | merges_in(baseline, head.version.commit).keys()
    done |= {sent.id for sent in ledger.proposals() if sent.state == "merged"}
    own = [sent for sent in ledger.proposals() if sent.state == "open" and sent.template in ("", baseline.answers.file)]
    finished = {sent.branch for sent in own if sent.id in done}
    branch = next((sent.branch for sent in own if sent.branch not in finished), None)
    candidates = []
    for one in shared:
        sent = ledger.proposal(one.change.id)
        is_declined = bool(sent and sent.state == "declined")
        is_on_branch = bool(sent and sent.state == "open" and sent.branch == branch)
        if not (is_on_branch or (not is_declined if named is None else one.change.id in named)):
            continue
        wording = one.record.wording if one.record else ""
        candidate = Candidate(one, reworded(one.change, wording) if wording else one.change)
        if is_declined:
            candidate.refuse(Refused("the template did not take it; to send it again, tag it shared again"))
        elif one.change.id in done:
            candidate.refuse(AlreadyUpstream("its proposal was merged; `wf-sync pull` brings it once it is released"))
        candidates.append(candidate)
    return candidates, branch


def edit_wordings(candidates: list[Candidate], edit: Editor) -> None:
    for one in candidates:
        if one.result == "proposed" and one.change.added.strip():
            text = edit(one.tracked, one.change.added.strip("\n") + "\n")
            private = project_lines(text)
            change = reworded(one.change, "".join(line for at, line in enumerate(lines(text)) if at not in private))
            one.change, one.edited = change, change != one.change


def keep_wordings(candidates: list[Candidate]) -> None:
    """Before anything is sent: whatever becomes of this run, no later one may send the words that were edited out."""
    edited = [one for one in candidates if one.edited and not secrets(one.change.added)]
    for root in {one.tracked.baseline.project.root for one in edited}:
        with locked(root):
            ledger = Ledger(root)
            for one in edited:
                if tagged := ledger.tagged(one.change.id):
                    ledger.set_tag(replace(tagged, wording=one.change.added))
            ledger.save()
