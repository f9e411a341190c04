"""Share, step by step: work it out in memory, show, ask, save, and send or publish."""

import json
import random
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.backflow.candidates import Candidate, going, keep_wordings
from syncer.backflow.fragments import TOPICS_QUESTION, topics_of
from syncer.backflow.prepare import BackflowOptions, Prepared, prepare_chosen
from syncer.backflow.refusal import AlreadyUpstream, Refused
from syncer.backflow.run import Approve, Proposed
from syncer.backflow.send import Destination, destination_of, send
from syncer.errors import SyncError
from syncer.forge.publish import Overtaken, Protected
from syncer.proposals.states import is_open
from syncer.share import publish
from syncer.share.intent import intent_of
from syncer.share.publish import Published
from syncer.share.request import Sharing
from syncer.sync.options import Options
from syncer.sync.pull import Pulled, pull
from syncer.sync.tagging import choose

_ATTEMPTS = 12
Again = Callable[[Prepared, bool], Prepared]  # prepares what was approved anew: to publish it, or to propose it


@dataclass(frozen=True)
class ShareResult(Proposed):
    published: list[Published] = field(default_factory=list)
    pulled: list[Pulled] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def share(start: Path, options: Options, sharing: Sharing, wanted: BackflowOptions, approve: Approve) -> ShareResult:
    """Neither the rule nor its tag is saved unless something is sent."""
    if sharing.page:
        return _share_page(start, options, sharing, wanted, approve)
    intent = intent_of(start, options, sharing)
    named = {one.change.id for one in intent.picked} if sharing.names or sharing.text is not None else None
    wanted = replace(wanted, ids=[one.change.id for one in intent.chosen.by_id])
    proposals = prepare_chosen(intent.chosen, named, options, wanted, publishing=sharing.publish)
    result = _result(proposals, intent.notes)
    if sharing.publish or intent.edits:
        _all_or_none([one for one in result.candidates if named is None or one.change.id in named], result.candidates)
    if not wanted.dry_run:
        keep_wordings(result.candidates)
    agreed = _agreed(proposals, sharing, wanted, approve)

    def again(approved: Prepared, publishing: bool) -> Prepared:
        ids = [one.change.id for one in approved.going]
        anew = replace(wanted, ids=ids, edit=None)
        return prepare_chosen(choose(start, options, ids), set(ids), options, anew, publishing=publishing)[0]

    with intent.saved(proposals) if agreed else nullcontext():
        for prepared, destination in agreed:
            _deliver(prepared, destination, options, again, result)
    for prepared, _ in agreed:
        _catch_up(prepared, options, result)
    for lesson in intent.lessons if agreed else ():  # the rules may hold it in other words
        from syncer.lessons.listing import dismiss, find_lesson

        if find_lesson([lesson.project], lesson.id):
            dismiss([lesson.project], [lesson.id])
    return result


def _share_page(
    start: Path, options: Options, sharing: Sharing, wanted: BackflowOptions, approve: Approve
) -> ShareResult:
    from syncer.share.page import prepare_page

    prepared = prepare_page(start, options, sharing, wanted)
    result = _result([prepared], [])

    def again(approved: Prepared, _: bool) -> Prepared:
        return prepare_page(start, options, sharing, replace(wanted, edit=lambda *_: approved.going[0].change.added))

    for _, destination in _agreed([prepared], sharing, wanted, approve):
        _deliver(prepared, destination, options, again, result)
        _catch_up(prepared, options, result)
    return result


def _result(proposals: list[Prepared], notes: list[str]) -> ShareResult:
    candidates = [one for prepared in proposals for one in prepared.candidates]
    return ShareResult(candidates, [], "".join(prepared.diff for prepared in proposals), notes=list(notes))


def _all_or_none(asked_for: list[Candidate], candidates: list[Candidate]) -> None:
    if refused := next((one for one in asked_for if one.result == "refused"), None):
        for one in going(asked_for):
            one.refuse(Refused(f"it goes only together with {refused.change.id}, which is refused"))
    if not going(asked_for):
        for one in going(candidates):
            one.refuse(AlreadyUpstream("it is in the open proposal already"))


def _agreed(
    proposals: list[Prepared], sharing: Sharing, wanted: BackflowOptions, approve: Approve
) -> list[tuple[Prepared, Destination]]:
    agreed = []
    for prepared in proposals:
        destination = destination_of(prepared, wanted.allowing) if prepared.going else None
        if destination and sharing.publish and not destination.needs_fork:
            destination = replace(destination, publishing=publish.announcement(prepared))
            publish.check(prepared)
            for one in (one for one in prepared.going if is_open(one.tracked.proposal)):
                one.notes.append("it is in an open proposal too, which stays open until you close it")
        if topics := _topics_to_join(prepared):
            prepared.going[-1].notes.append(f"this project joins the topic {', '.join(topics)}")
        if approve(prepared, destination) and destination and not wanted.dry_run:
            agreed.append((prepared, destination))
    return agreed


def _deliver(prepared: Prepared, destination: Destination, options: Options, again: Again, result: ShareResult) -> None:
    if destination.publishing:
        try:
            result.published.extend(_publish(prepared, destination, again, result))
            return
        except Protected:
            result.notes.append(f"{destination.base} is protected, so this is proposed instead of published.")
            prepared = again(prepared, False)
            _require_all_going(prepared)
    if prepared.going:  # the template may have got the same meanwhile
        result.sent.append(send(prepared, destination, options))


def _publish(approved: Prepared, destination: Destination, again: Again, result: ShareResult) -> list[Published]:
    """Whoever loses a race builds the same changes on the winner's commit."""
    prepared = approved
    for attempt in range(1, _ATTEMPTS):
        try:
            return [publish.land(prepared, destination)]
        except Overtaken:
            time.sleep(random.uniform(0, attempt / 10))
        prepared = again(approved, True)
        _require_all_going(prepared)
        if not prepared.going:
            result.notes.append("Somebody else has just published the same.")
            return []
        publish.check(prepared)
    return [publish.land(prepared, destination)]


def _require_all_going(prepared: Prepared) -> None:
    if refused := next((one for one in prepared.candidates if one.result == "refused"), None):
        raise SyncError(f"Nothing was sent: the template has just changed, and now {refused.reason}.", "Run it again.")


def _topics_to_join(prepared: Prepared) -> list[str]:
    own = topics_of(prepared.head.render)
    return sorted({one.topic for one in prepared.going if one.topic} - set(own))


def _catch_up(prepared: Prepared, options: Options, result: ShareResult) -> None:
    """Pull what was published, and join the rule's topic. It has been sent, so a failure here is only a note."""
    baseline, topics = prepared.head.baseline, _topics_to_join(prepared)
    is_upstream = not result.sent and publish.reaches_projects(prepared)
    if not is_upstream and not topics:
        return
    own = topics_of(prepared.head.render)
    data = {**options.data, **({TOPICS_QUESTION: json.dumps([*own, *topics], ensure_ascii=False)} if topics else {})}
    choices = replace(options, data=data, vcs_ref=None if is_upstream else ":current:", contact="always")
    try:
        result.pulled.append(pull(baseline.project.root, replace(choices, answers_file=baseline.answers.file)))
    except SyncError as error:
        result.notes.append(f"It was sent, but this project could not be pulled. {error.cause} {error.next_step}")
