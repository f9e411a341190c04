"""`share`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.backflow.filing import new_rule
from syncer.backflow.precedent import nearest_rules
from syncer.backflow.prepare import BackflowOptions, Prepared
from syncer.backflow.send import Destination
from syncer.cli import backflow, options, output
from syncer.cli.backflow import Consent, Dialogue
from syncer.cli.consent import allowing
from syncer.cli.tag import walk_through
from syncer.share.request import Sharing
from syncer.share.run import ShareResult
from syncer.sync.tagging import choose

_RULES_COMPARED = 10


@options.command(
    'wf-sync share -m "Sign every tag." --why "A forged one was deployed" --publish\n'
    "wf-sync share 3fa9c1 --for python\nwf-sync share --page notes/proxy.md"
)
@click.argument("names", nargs=-1, metavar="[ID or PATH]...")
@click.option("-m", "--message", "text", metavar="TEXT", help="A new rule, or other words for the lesson named.")
@click.option("--why", default="", metavar="TEXT", help="The reason, which goes into the commit and the request.")
@click.option("--under", default="", metavar="HEADING", help="The template's section for a new rule.")
@click.option("--for", "topic", default="", metavar="TOPIC", help="Only for projects whose `topics` list this.")
@click.option("--translation", default="", metavar="TEXT", help="The rule in the template's other language.")
@click.option("--page", default="", metavar="FILE", help="A long lesson: found by `recall`, copied into no project.")
@click.option("--publish", is_flag=True, help="Land it on the default branch, release it, and pull.")
@backflow.proposing
def share(
    dry_run: bool, yes: bool, edit: bool, fork: bool, title: str, credit: bool, allow: tuple[str, ...], **choices: Any
) -> int:
    """Write a rule, tag it shared and propose it to the template, in one step.

    Ids of changes or of lessons, and paths, share those. With nothing named, it walks through the untagged changes.
    It shows what would leave and asks first; until then, nothing is written either.
    """
    sharing = Sharing(**{name: choices.pop(name) for name in Sharing.__dataclass_fields__})
    is_bare = not (sharing.names or sharing.page) and sharing.text is None
    untagged = _offer_untagged(Options("if-needed", **choices), asks=not dry_run) if is_bare else []
    asks = allowing(allow, dry_run=dry_run, yes=yes)
    wanted = BackflowOptions((), title, credit, backflow.edit_wording if edit else None, dry_run, asks)
    dialogue = SharingDialogue(Consent(dry_run, yes, fork))
    done = dialogue.share(Path.cwd(), Options(**choices), sharing, wanted)
    result = backflow.result_of(done)
    for entry in result["changes"]:
        entry["nearest"] = dialogue.nearest.get(entry["id"], [])
    result |= {
        "published": bool(done.published),
        "version": next((one.version for one in done.published), None),
        "notes": result["notes"] + done.notes,
        "untagged": untagged,
    }
    unsettled = any(pulled.conflicts or pulled.waiting for pulled in done.pulled)
    look = unsettled or bool(done.published and not done.pulled) or any(c.result == "refused" for c in done.candidates)
    return output.finish(result, _next_step(done, dry_run, untagged), look=look)


def _offer_untagged(choices: Options, *, asks: bool) -> list[str]:
    """Returns the ids of those that nobody could be asked about."""
    from syncer.cli.changes import change_line

    chosen = choose(Path.cwd(), choices, ())
    untagged = [one for one in chosen.everything if one.awaits_a_tag]
    if asks and output.interactive():
        walk_through(chosen, untagged)
        return []
    for one in untagged:
        change_line(one)
    return [one.change.id for one in untagged]


class SharingDialogue(Dialogue):
    def __init__(self, consent: Consent) -> None:
        super().__init__(consent)
        self.nearest: dict[str, list[dict[str, Any]]] = {}

    def share(self, start: Path, choices: Options, sharing: Sharing, wanted: BackflowOptions) -> ShareResult:
        with output.progress("Tracing and verifying"):
            done = Workspace(start, choices).share(sharing, self.approve, wanted)
        if sharing.publish and done.sent and not done.notes:
            done = replace(done, notes=["You cannot push to the template, so this is proposed instead of published."])
        for note in done.notes:
            output.note(note)
        self.conclude(done)
        for one in done.published:
            output.say(("Published: ", "bold green"), f"{one.version or one.proposal.commit[:7]} on {one.branch}")
        for outcome in (outcome for pulled in done.pulled for outcome in pulled.files):
            output.say(f"  {outcome.action:9}{outcome.path}", " (it runs code: read it)" if outcome.runs_code else "")
        return done

    def approve(self, prepared: Prepared, destination: Destination | None) -> bool:
        output.before_prompt()
        new = [one.change for one in prepared.going if one.tracked.state == "local" and new_rule(one.tracked)]
        found = nearest_rules(new[:_RULES_COMPARED], prepared.head.render.files) if new else {}
        for name, nearest in found.items():
            self.nearest[name] = [{"path": n.path, "line": n.rule.start + 1, "text": n.rule.wording} for n in nearest]
            if nearest:
                output.say((f"The template's nearest rules to {name}. If one means the same, sharpen it:", "bold"))
            for one in nearest:
                output.say((f"  {one}  ", "dim"), " ".join(one.rule.wording.split()), one_line=True)
        return super().approve(prepared, destination)


def _next_step(done: ShareResult, dry_run: bool, untagged: list[str]) -> str:
    results = {candidate.result for candidate in done.candidates}
    if any(pulled.conflicts or pulled.waiting for pulled in done.pulled):
        return "It was sent, and the pull needs you: `wf-sync status` shows where."
    if done.published:
        return (
            "Commit here. Other projects get it with their next pull."
            if done.pulled
            else "This project has not taken it yet: `wf-sync pull` does that."
        )
    if done.sent:
        return " ".join(sent.next_step for sent in done.sent)
    if "proposed" in results:
        return "Nothing was written or sent. Run it again" + (
            " without --dry-run." if dry_run else " when you are ready."
        )
    if "refused" in results:
        return "Nothing was written or sent. Mend what is refused, and run it again."
    if results:
        return "`wf-sync pull` brings what the template has."
    if untagged:
        return "`wf-sync share ID` shares one of the untagged changes."
    return 'Nothing is waiting to be shared. `wf-sync share -m "TEXT"` writes a new rule; an adopted one needs its id.'
