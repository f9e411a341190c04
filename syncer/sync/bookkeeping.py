"""What a pull records: the new base in the answers file and the ledger, and the tags that go on living."""

import json
import re
from collections import defaultdict
from dataclasses import replace

from syncer.changes.change import Change
from syncer.changes.find import find_changes
from syncer.disk import File
from syncer.errors import without_credentials
from syncer.project.answers import updated_answers
from syncer.project.draft import Draft
from syncer.project.ledger import Ledger, Tagged
from syncer.project.root import LEDGER_FILE
from syncer.sync.baseline import Baseline
from syncer.sync.options import Options
from syncer.sync.plan import Plan
from syncer.sync.requests import is_in
from syncer.upstream.versions import is_branch


def tagged_changes(baseline: Baseline) -> dict[str, list[Change]]:
    """The changes of each file that has a tag in it. Take them before the plan changes the draft."""
    paths = {tagged.path for tagged in baseline.project.ledger.tags()}
    return {
        path: baseline.changes_in(path, baseline.ours(path) if path in baseline.files else baseline.draft.read(path))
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
    in_conflict = {outcome.path for outcome in plan.files if outcome.action == "conflict"}
    for old_name, before in tagged.items():
        path = new_names.get(old_name, old_name)
        place = plan.places.get(path) or baseline.places.get(old_name, path)
        base = incoming.file(path) if path in incoming.render.files else None
        after = find_changes(path, base, baseline.draft.read(place), id_name=ledger.first_name(path))
        live = {change.id for change in after}
        heirs = _by_line([change for change in after if not ledger.tagged(change.id)])
        for change in before:
            if tag := ledger.tagged(change.id):
                ledger.set_tag(replace(tag, path=path))
                if change.id not in live and place not in in_conflict:
                    _pass_on(ledger, replace(tag, path=path), change, heirs)
    for proposal in ledger.proposals():  # merged and released, yet still a change here: the template did not take it
        if proposal.state == "merged" and is_in(baseline, proposal, incoming.version.commit):
            ledger.set_proposal(replace(proposal, state="declined"))


def _own_lines(change: Change) -> set[str]:
    return {line.rstrip(",") for line in change.diff.splitlines() if line[1:].strip()}


def _by_line(changes: list[Change]) -> dict[str, list[Change]]:
    found = defaultdict(list)
    for change in changes:
        for line in _own_lines(change):
            found[line].append(change)
    return found


def _pass_on(ledger: Ledger, tag: Tagged, change: Change, heirs: dict[str, list[Change]]) -> None:
    """The change is gone under its id. What is left of it inherits the tag; `shared` never spreads to other text."""
    own, proposal = _own_lines(change), ledger.proposal(change.id)
    for heir in {heir.id: heir for line in own for heir in heirs.get(line, [])}.values():
        if tag.tag == "project" or _own_lines(heir) <= own:
            ledger.set_tag(replace(tag, id=heir.id), replacing=change.id)
            if proposal:
                ledger.set_proposal(replace(proposal, id=heir.id))
    ledger.drop_tag(change.id)
    ledger.drop_proposal(change.id)
