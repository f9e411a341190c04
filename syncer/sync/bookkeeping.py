"""What a pull records: the new base in the answers file and the ledger, and the tags that go on living."""

import json
import re
from collections import Counter
from dataclasses import replace

from syncer.changes.change import Change
from syncer.changes.find import find_changes
from syncer.changes.word_index import WordIndex
from syncer.diff import similarity, words
from syncer.disk import File
from syncer.errors import without_credentials
from syncer.project.answers import updated_answers
from syncer.project.draft import Draft
from syncer.project.ledger import Ledger, Tagged
from syncer.project.root import LEDGER_FILE
from syncer.sync.baseline import Baseline
from syncer.sync.options import Options
from syncer.sync.plan import Plan
from syncer.sync.requests import merges_in
from syncer.upstream.versions import is_branch


def tagged_changes(baseline: Baseline) -> dict[str, list[Change]]:
    """The changes of each file that has a tag in it. Take them before the plan changes the draft."""
    paths = {tagged.path for tagged in baseline.project.ledger.tags()}
    return {
        path: baseline.changes_in(path, baseline.ours_or_new(path))
        for path in paths
        if path in baseline.places or (path not in baseline.files and baseline.draft.locate(path) == path)
    }


def record(plan: Plan, options: Options, tagged: dict[str, list[Change]]) -> None:
    """Put the answers file into the draft, and update the ledger in memory."""
    incoming, baseline = plan.incoming, plan.incoming.baseline
    ledger, file = baseline.project.ledger, baseline.answers.file
    if options.vcs_ref and options.vcs_ref != ":current:":
        ledger.follow(file, options.vcs_ref if is_branch(baseline.mirror, options.vcs_ref) else None)
    moved = incoming.recipe.address != baseline.answers.address
    if incoming.render is baseline.render and not baseline.recovered and not moved:
        return
    ledger.set_base(file, incoming.version.name, incoming.version.commit)
    place = baseline.draft.locate(file) or file
    saved = baseline.draft.read(place)
    rendered = _with_address(incoming.render.answers_text, incoming.recipe.address)
    dropped = baseline.render.variables.keys() | incoming.render.variables.keys()
    data = updated_answers(saved.data, rendered, file, dropped) if saved else rendered.encode()
    baseline.draft.put(place, File(data, bool(saved and saved.executable)))
    _carry_tags(plan, tagged)


def _with_address(answers_text: str, address: str) -> str:
    """Renders never see a token that the user keeps in the address, since they are cached."""
    if without_credentials(address) == address:
        return answers_text
    return re.sub(r"(?m)^_src_path:.*", lambda _: f"_src_path: {json.dumps(address)}", answers_text)


def put_ledger(ledger: Ledger, draft: Draft) -> None:
    if ledger.changed:
        draft.put(draft.locate(LEDGER_FILE) or LEDGER_FILE, File(ledger.encode()))


def _carry_tags(plan: Plan, tagged: dict[str, list[Change]]) -> None:
    incoming, baseline = plan.incoming, plan.incoming.baseline
    ledger = baseline.project.ledger
    new_names = {old: new for new, old in incoming.renames.items()}
    for old, new in new_names.items():
        if ledger.standing_rules() or baseline.files[old] != baseline.draft.read(plan.places.get(new, new)):
            ledger.rename(old, new)
    conflicts = {outcome.path: outcome.conflict[0] for outcome in plan.files if outcome.conflict}
    for old_name, before in tagged.items():
        path = new_names.get(old_name, old_name)
        place = plan.places.get(path) or baseline.places.get(old_name, path)
        base, ours = incoming.file(path) if path in incoming.render.files else None, baseline.draft.read(place)
        if place in conflicts:  # the tags wait for the project's side to be chosen
            ours = File(conflicts[place].side(for_template=False).encode("utf-8", "surrogateescape"))
        after = find_changes(path, base, ours, id_name=ledger.first_name(path))
        live, earlier = ({change.id for change in changes} for changes in (after, before))
        heirs: WordIndex[Change] = WordIndex()
        for change in after:
            if change.id not in earlier and not ledger.tagged(change.id):
                heirs.add(change.added + change.removed, change)
        for change in before:
            if tag := ledger.tagged(change.id):
                ledger.set_tag(replace(tag, path=path))
                if change.id not in live:
                    _pass_on(ledger, replace(tag, path=path), change, heirs)
    merges = merges_in(baseline, incoming.version.commit)
    for proposal in ledger.proposals():  # merged and released, yet still a change here: the template did not take it
        if proposal.id in merges and (proposal.state == "merged" or not proposal.url):
            ledger.set_proposal(replace(proposal, state="declined"))


def _is_left_of(heir: Change, change: Change) -> bool:
    """Whether the heir brings no word that the change did not bring. So `shared` never spreads to other text."""
    if heir.new_words:
        return heir.new_words <= Counter(words(change.added)) and bool(heir.new_words & change.new_words)
    return not change.new_words and similarity(heir.diff, change.diff) > 0.5


def _pass_on(ledger: Ledger, tag: Tagged, change: Change, heirs: WordIndex[Change]) -> None:
    """The change is gone under its id, since the text around it changed. What is left of it inherits the tag."""
    proposal = ledger.proposal(change.id)
    for heir in heirs.sharing_rare_words(change.added + change.removed):
        if _is_left_of(heir, change) and not ledger.tagged(heir.id):
            ledger.set_tag(replace(tag, id=heir.id), replacing=change.id)
            if proposal:
                ledger.set_proposal(replace(proposal, id=heir.id))
    ledger.drop_tag(change.id)
    ledger.drop_proposal(change.id)
