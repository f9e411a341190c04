"""What a pull records: the new base in the answers file and the ledger."""

import json
import re

from syncer.disk import File
from syncer.errors import without_credentials
from syncer.project.answers import updated_answers
from syncer.project.draft import Draft
from syncer.project.ledger import Ledger
from syncer.project.root import LEDGER_FILE
from syncer.sync.carried_tags import carry_tags
from syncer.sync.options import Options
from syncer.sync.plan import Plan
from syncer.upstream.versions import is_branch


def record(plan: Plan, options: Options, draft: Draft) -> None:
    """Put the answers file into the draft, and update the ledger in memory."""
    incoming, baseline = plan.incoming, plan.incoming.baseline
    ledger, file = baseline.project.ledger, baseline.answers.file
    if options.vcs_ref and options.vcs_ref != ":current:":
        ledger.follow(file, options.vcs_ref if is_branch(baseline.mirror, options.vcs_ref) else None)
    _record_waiting(plan)
    for path in baseline.kept & incoming.moved_rules.keys():  # the template's rules live there now
        ledger.keep(path, is_own=False)
    moved = incoming.recipe.address != baseline.answers.address
    if incoming.render is baseline.render and not baseline.recovered and not moved:
        return
    ledger.set_base(file, incoming.version.name, incoming.version.commit)
    place = draft.locate(file) or file
    saved = draft.read(place)
    rendered = _with_address(incoming.render.answers_text, incoming.recipe.address)
    dropped = baseline.render.variables.keys() | incoming.render.variables.keys()
    data = updated_answers(saved.data, rendered, file, dropped) if saved else rendered.encode()
    draft.put(place, File(data, bool(saved and saved.executable)))
    carry_tags(plan, draft, is_adoption=saved is None)


def _record_waiting(plan: Plan) -> None:
    baseline = plan.incoming.baseline
    ledger, file = baseline.project.ledger, baseline.answers.file
    before, now = ledger.waiting(file), plan.incoming.render.answers
    answers = {name: value for name, value in baseline.render.answers.items() if now.get(name) != value}
    for path in before.keys() - plan.waiting:
        ledger.drop_waiting(path)
    for path in plan.waiting - before.keys():
        ledger.set_waiting(path, file, baseline.version.commit if path in baseline.files else "", answers)


def _with_address(answers_text: str, address: str) -> str:
    """Renders never see a token that the user keeps in the address, since they are cached."""
    if without_credentials(address) == address:
        return answers_text
    return re.sub(r"(?m)^_src_path:.*", lambda _: f"_src_path: {json.dumps(address)}", answers_text)


def put_ledger(ledger: Ledger, draft: Draft) -> None:
    if ledger.changed:
        draft.put(draft.locate(LEDGER_FILE) or LEDGER_FILE, File(ledger.encode()))
