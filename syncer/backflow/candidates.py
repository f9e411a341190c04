"""Which shared changes a backflow considers, and in what words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from syncer.backflow.filing import Filing, Target
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.changes.find import without_blocks
from syncer.changes.needs import Needs
from syncer.changes.selection import scope_brought
from syncer.formats.document import Rule
from syncer.hazards.scan import secrets
from syncer.proposals.states import is_open, progress_of
from syncer.sync.incoming import Incoming
from syncer.sync.opening import editing_ledger
from syncer.sync.survey import Tracked

Editor = Callable[[Tracked, str], str]  # given a change and its wording, the wording to send

_NOT_SENT = {
    "closed without it": Refused("the template did not take it; to send it again, tag it shared again"),
    "merged, not released yet": AlreadyUpstream(
        "its proposal was merged; `wf-sync pull` brings it once it is released"
    ),
}


@dataclass
class Candidate:
    tracked: Tracked
    change: Change  # in the wording that is sent
    result: Literal["proposed", "refused", "upstream"] = "proposed"
    reason: str = ""
    edited: bool = False  # in this run
    notes: list[str] = field(default_factory=list)
    filing: Filing | None = None  # if it goes to a named section
    needs: Sequence[Change] = ()  # those that it cannot go without

    @property
    def translation(self) -> str:
        return self.tracked.record.translation if self.tracked.record else ""

    @property
    def comparison(self) -> Comparison:
        return self.tracked.baseline.compared(self.change.path)

    @property
    def rule(self) -> Rule | None:
        """As the project has it. None for a removal, or a whole file."""
        return self.comparison.differences[self.change.id].new if self.change.kind == "edit" else None

    @property
    def place(self) -> tuple[str, int]:
        """Of an edit. An addition and a removal with one place are a rule that was written anew."""
        return self.change.path, self.comparison.place_of(self.change.id)

    @property
    def brought(self) -> Sequence[Rule]:
        """What goes along of its scope."""
        if self.change.kind != "edit":
            return []
        return self.filing.carried if self.filing else scope_brought(self.comparison, self.change.id)

    @property
    def target(self) -> Target | None:
        return self.filing.target if self.filing else None

    @property
    def topic(self) -> str:
        return self.target.topic if self.target else ""

    @property
    def goes_into_fragment(self) -> bool:
        return bool(self.target and self.target.in_fragment)

    def refuse(self, refusal: Refused) -> None:
        self.result = "upstream" if isinstance(refusal, AlreadyUpstream) else "refused"
        self.reason = str(refusal)


def going(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [one for one in candidates if one.result == "proposed"]


def find_candidates(
    head: Incoming, shared: list[Tracked], named: set[str] | None, *, joins_open: bool
) -> tuple[list[Candidate], str | None]:
    """The changes to consider, and the branch of the proposal that is still open, if one is."""
    on_head = head.taken(one.change for one in shared) | head.merges.keys()
    proposals = head.baseline.proposals
    progress = {sent.id: progress_of(sent, on_head=sent.id in on_head) for sent in proposals}
    finished = {sent.branch for sent in proposals if progress[sent.id] != "open" and is_open(sent)}
    waiting = {sent.id: sent.branch for sent in proposals if is_open(sent) and sent.branch not in finished}
    branch = next(iter(waiting.values()), None) if joins_open else None
    candidates = []
    for one in shared:
        name = one.change.id
        is_wanted = progress.get(name) != "closed without it" if named is None else name in named
        if not is_wanted and not (branch and waiting.get(name) == branch):
            continue
        wording = one.record.wording if one.record else ""
        candidates.append(Candidate(one, replace(one.change, added=wording) if wording else one.change))
        if refusal := _NOT_SENT.get(progress.get(name, "")) or (AlreadyUpstream(HAS_IT) if name in on_head else None):
            candidates[-1].refuse(refusal)
    return candidates, branch


def refuse_the_incomplete(candidates: Sequence[Candidate], everything: Sequence[Tracked]) -> None:
    """Those that need a change which was not named. Nobody is advised to share one that is tagged `project`."""
    needs, here = cache(Needs), {one.change.id for one in candidates}
    private = {one.change.id for one in everything if one.tag == "project"}
    for one in going(candidates):
        one.needs = needs(one.comparison).of(one.change.id) if one.change.kind == "edit" else ()
        missing = [change for change in one.needs if change.id not in here]
        kept = [change for change in missing if change.id in private]
        if named := ", ".join(f"{change.id} (line {change.line})" for change in kept or missing):
            advice = "is tagged project;" if kept else "would stay here; share that first or along with it, or"
            reason = f"it would say something else without {named}, which {advice} make this change in the template"
            one.refuse(Refused(reason))


def refuse_the_orphans(candidates: Sequence[Candidate]) -> bool:
    """Those that depend on a refused one. Returns whether there were any.

    So a rule is not deleted upstream while the one that takes its place is refused.
    """
    edits = [one for one in candidates if one.change.kind == "edit"]
    refused = {one.change.id for one in edits if one.result == "refused"}
    places = {one.place for one in edits if one.result == "refused" and not one.change.removed}
    waiting = going(edits)
    for one in waiting:
        if needed := next((change.id for change in one.needs if change.id in refused), None):
            one.refuse(Refused(f"it goes only together with {needed}, which is refused"))
            refused.add(one.change.id)
        elif not one.change.added and one.place in places:
            one.refuse(Refused("it makes room for a change that is refused; name its id to send it alone"))
    return len(going(waiting)) < len(waiting)


def edit_wordings(candidates: list[Candidate], edit: Editor) -> None:
    for one in going(candidates):
        if one.change.added.strip():
            old = one.change.added.strip("\n") + "\n"
            new = without_blocks(one.change.path, edit(one.tracked, old)).strip("\n") + "\n"
            if new != old:
                one.change, one.edited = replace(one.change, added=new), True


def keep_wordings(candidates: list[Candidate]) -> None:
    """Before anything is sent: whatever becomes of this run, no later one may send the words that were edited out."""
    if edited := [one for one in candidates if one.edited and not secrets(one.change.added)]:
        with editing_ledger([edited[0].tracked.baseline]) as ledger:
            for one in edited:
                if tagged := ledger.tagged(one.change.id):
                    ledger.set_tag(replace(tagged, wording=one.change.added))
