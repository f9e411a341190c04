"""`share`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from syncer.api import Options, Sharing, Workspace
from syncer.cli import options, output
from syncer.cli.dialogue import Consent, Dialogue, proposing, result_of

if TYPE_CHECKING:
    from syncer.backflow.prepare import Prepared
    from syncer.backflow.send import Destination
    from syncer.share.run import ShareResult

_RULES_COMPARED = 10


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
    consent = Consent.taken_from(choices)
    is_bare = not (sharing.names or sharing.page) and sharing.text is None
    untagged = _offer_untagged(Options("if-needed", **choices), asks=not consent.dry_run) if is_bare else []
    dialogue = SharingDialogue(consent)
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
    return output.finish(result, _next_step(done, consent, sharing.topic, untagged), look=look)


def _offer_untagged(choices: Options, *, asks: bool) -> list[str]:
    """Returns the ids of those that nobody could be asked about."""
    from syncer.cli.changes import list_changes
    from syncer.cli.tag import walk_through
    from syncer.sync.tagging import choose

    chosen = choose(Path.cwd(), choices, ())
    untagged = [one for one in chosen.everything if one.awaits_a_tag]
    if asks and output.interactive():
        walk_through(chosen, untagged)
        return []
    list_changes(untagged)
    return [one.change.id for one in untagged]


@dataclass
class SharingDialogue(Dialogue):
    nearest: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def share(self, start: Path, choices: Options, sharing: Sharing) -> ShareResult:
        with output.progress("Tracing and verifying"):
            done = Workspace(start, choices).share(sharing, self.approve, self.consent.for_backflow())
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
        from syncer.backflow.filing import new_rule
        from syncer.backflow.precedent import nearest_rules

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


def _next_step(done: ShareResult, consent: Consent, topic: str, untagged: list[str]) -> str:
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
        return f"Nothing was written or sent. {consent.how_to_go_on}"
    if "refused" in results:
        return "Nothing was written or sent. Mend what is refused, and run it again."
    if results:
        return "Nothing was sent. `wf-sync pull` brings it once the template has released it."
    if untagged:
        return "`wf-sync share ID` shares one of the untagged changes."
    return 'Nothing is waiting to be shared. `wf-sync share -m "TEXT"` writes a new rule; an adopted one needs its id.'
