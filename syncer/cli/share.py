"""`share` and `backflow`."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from syncer.api import Options, Sharing, Workspace
from syncer.cli import options, output
from syncer.cli.changes import list_changes, withdrawal_step
from syncer.cli.dialogue import Dialogue, proposing, result_of

if TYPE_CHECKING:
    from syncer.share.run import ShareResult


@options.command(
    'wf-sync share -m "Sign every tag." --why "A forged one was deployed" --publish\n'
    "wf-sync share 3fa9c1 --for python\nwf-sync share --page notes/proxy.md"
)
@click.argument("names", nargs=-1, metavar="[ID or PATH]...")
@click.option("-m", "--message", "text", metavar="TEXT", help="A new rule, or other words for the lesson named.")
@options.why
@click.option("--under", default="", metavar="HEADING", help='The rule\'s section in the template, or "Outer > Inner".')
@click.option("--for", "topic", default="", metavar="TOPIC", help="Only for projects that list this topic.")
@click.option("--translation", default="", metavar="TEXT", help="The rule in the template's other language.")
@click.option("--page", default="", metavar="FILE", help="Share this file as a page, for `recall` to find.")
@options.publish
@proposing
def share(**choices: Any) -> int:
    """Write a rule and propose it to the template, in one step.

    Name changes, lessons or files to share those. With nothing named, it asks about each untagged change.
    """
    sharing = Sharing(**{one.name: choices.pop(one.name) for one in fields(Sharing)})
    dialogue = Dialogue.taken_from(choices)
    is_bare = not (sharing.names or sharing.page) and sharing.text is None
    untagged = _offer_untagged(Options("if-needed", **choices), asks=not dialogue.dry_run) if is_bare else []
    done = dialogue.share(Path.cwd(), Options(**choices), sharing)
    result = result_of(done)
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
    return output.finish(result, _next_step(done, dialogue, sharing.topic, untagged), look=look)


def _offer_untagged(choices: Options, *, asks: bool) -> list[str]:
    """Returns the ids of those that nobody could be asked about."""
    from syncer.cli.tag import walk_through
    from syncer.sync.tagging import choose

    chosen = choose(Path.cwd(), choices, ())
    untagged = [one for one in chosen.everything if one.awaits_a_tag]
    if asks and output.interactive():
        walk_through(chosen, untagged)
        return []
    list_changes(untagged)
    return [one.change.id for one in untagged]


def _next_step(done: ShareResult, dialogue: Dialogue, topic: str, untagged: list[str]) -> str:
    results = {candidate.result for candidate in done.candidates}
    if any(pulled.conflicts or pulled.waiting for pulled in done.pulled):
        return "It was sent, and the pull needs you: `wf-sync status` shows where."
    if done.published and done.pulled:
        others = f"Projects with the topic {topic}" if topic else "Other projects"
        return f"Commit here. {others} get it with their next pull."
    if done.published:
        return "This project has not taken it yet: `wf-sync status` says when a pull would bring it."
    if done.sent:
        return " ".join(sent.next_step for sent in done.sent)
    if "proposed" in results:
        return f"Nothing was written or sent. {dialogue.how_to_go_on}"
    if "refused" in results:
        return "Nothing was written or sent. Mend what is refused, and run it again."
    if results:
        return "Nothing was sent. `wf-sync pull` brings it once the template has released it."
    if untagged:
        return "`wf-sync share ID` shares one of the untagged changes."
    return 'Nothing is waiting to be shared. `wf-sync share -m "TEXT"` writes a new rule; an adopted one needs its id.'


@options.command("wf-sync backflow --dry-run\nwf-sync backflow 3fa9c1 --edit")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@proposing
def backflow(ids: tuple[str, ...], **choices: Any) -> int:
    """Propose the shared changes to the template.

    With ids, only those join what is already proposed.
    """
    dialogue = Dialogue.taken_from(choices)
    project = Workspace(".", Options(**choices))
    done = dialogue.backflow(project, ids)
    results = {candidate.result for candidate in done.candidates}
    if done.sent:
        next_step = " ".join(sent.next_step for sent in done.sent)
    elif "proposed" in results:
        next_step = f"Nothing was sent. {dialogue.how_to_go_on}"
    elif "refused" in results:
        next_step = "Do what each refusal says. A change that you reword must be tagged again."
    else:
        withdrawal = None if results else withdrawal_step(project.changes())
        next_step = withdrawal or "Nothing is waiting to be sent. `wf-sync tag` marks changes as shared."
    return output.finish(result_of(done), next_step, look="refused" in results)
