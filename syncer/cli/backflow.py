"""`backflow`."""

from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.changes import withdrawal_step
from syncer.cli.dialogue import Consent, Dialogue, proposing, result_of


@options.command("wf-sync backflow --dry-run\nwf-sync backflow 3fa9c1 --edit")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@proposing
def backflow(ids: tuple[str, ...], **choices: Any) -> int:
    """Propose the shared changes to the template.

    With ids, only those join what is already proposed.
    """
    consent = Consent.taken_from(choices)
    dialogue, project = Dialogue(consent), Workspace(".", Options(**choices))
    with output.progress("Tracing and verifying"):
        done = project.backflow(dialogue.approve, consent.for_backflow(ids))
    dialogue.conclude(done)
    results = {candidate.result for candidate in done.candidates}
    if done.sent:
        next_step = " ".join(sent.next_step for sent in done.sent)
    elif "proposed" in results:
        next_step = f"Nothing was sent. {consent.how_to_go_on}"
    elif "refused" in results:
        next_step = "Do what each refusal says. A change that you reword must be tagged again."
    else:
        withdrawal = None if results else withdrawal_step(project.changes())
        next_step = withdrawal or "Nothing is waiting to be sent. `wf-sync tag` marks changes as shared."
    return output.finish(result_of(done), next_step, look="refused" in results)
