"""`backflow`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.backflow.candidates import Candidate
from syncer.backflow.prepare import BackflowOptions, Prepared
from syncer.backflow.run import Proposed
from syncer.backflow.send import Destination
from syncer.cli import options, output
from syncer.cli.changes import withdrawal_step
from syncer.cli.consent import allow, allowing
from syncer.cli.diffs import show_diff
from syncer.errors import SyncError
from syncer.sync.survey import Tracked

_STYLES = {"proposed": "green", "refused": "bold red", "upstream": "yellow"}


@dataclass(frozen=True)
class Consent:
    dry_run: bool = False
    yes: bool = False
    fork: bool = False


def proposing(handler: options.Handler) -> options.Handler:
    """The options of every command that proposes."""
    shared: list[Callable[[options.Handler], options.Handler]] = [
        options.dry_run,
        options.yes,
        click.option("--edit", is_flag=True, help="Reword each change in your editor first. The project's text stays."),
        click.option("--fork", is_flag=True, help="Agree to propose, from a fork, to a template you cannot push to."),
        click.option("--title", default="", metavar="TEXT", help="The request's title."),
        click.option("--credit", is_flag=True, help="Name this project in the request."),
        allow,
        options.data,
        options.rendering,
    ]
    for option in reversed(shared):
        handler = option(handler)
    return handler


@options.command("wf-sync backflow --dry-run\nwf-sync backflow 3fa9c1 --edit")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@proposing
def backflow(
    ids: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    edit: bool,
    fork: bool,
    title: str,
    credit: bool,
    allow: tuple[str, ...],
    **choices: Any,
) -> int:
    """Propose the shared changes to the template, as edits of its sources.

    It shows the source diff and the destination, and asks before anything is sent. A refused change exits 1.
    """
    asks = allowing(allow, dry_run=dry_run, yes=yes)
    wanted = BackflowOptions(ids, title, credit, edit_wording if edit else None, dry_run, asks)
    dialogue = Dialogue(Consent(dry_run, yes, fork))
    with output.progress("Tracing and verifying"):
        done = Workspace(".", Options(**choices)).backflow(dialogue.approve, wanted)
    dialogue.conclude(done)
    refused = any(candidate.result == "refused" for candidate in done.candidates)
    left = [] if done.candidates else Workspace(".", Options(**choices)).changes()
    return output.finish(result_of(done), withdrawal_step(left) or _next_step(done, dry_run), look=refused)


class Dialogue:
    """Preview, ask, and tell what was sent."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._listed: list[Candidate] = []

    def approve(self, prepared: Prepared, destination: Destination | None) -> bool:
        output.before_prompt()
        _list(prepared.candidates)
        self._listed += prepared.going
        if destination:
            _preview(prepared, destination)
        return bool(destination and not self._consent.dry_run and _agrees(destination, self._consent))

    def conclude(self, done: Proposed) -> None:
        _list([one for one in self._listed if one.result != "proposed"])
        for sent in done.sent:
            for note in sent.notes:
                output.note(note)
            output.say(("Proposed: ", "bold green"), sent.url or f"branch {sent.branch}")


def result_of(done: Proposed) -> dict[str, Any]:
    first = done.sent[0] if done.sent else None
    return {
        "branch": first.branch if first else None,
        "url": first.url if first else None,
        "changes": [
            {"id": c.change.id, "path": c.tracked.place, "result": c.result, "reason": c.reason, "notes": c.notes}
            for c in done.candidates
        ],
        "proposals": [{"branch": sent.branch, "url": sent.url} for sent in done.sent],
        "diff": done.diff,
        "notes": [note for sent in done.sent for note in sent.notes],
    }


def edit_wording(one: Tracked, wording: str) -> str:
    edited = output.edit(wording, PurePosixPath(one.place).suffix)
    if not edited.strip():
        raise SyncError(f"The wording of change {one.change.id} was left empty.", "Nothing was sent. Run it again.")
    return edited


def _list(candidates: Sequence[Candidate]) -> None:
    for one in candidates:
        label = ("to send" if one.result == "proposed" else one.result).ljust(8)
        # A refused change may hold a secret, so only its place is shown.
        what = f"line {one.change.line}" if one.result == "refused" else one.change.summary
        output.say(
            (one.change.id, "cyan"),
            (f"  {label}  ", _STYLES[one.result]),
            f"{one.tracked.place}  {what}",
            one_line=True,
        )
        for remark in filter(None, [one.reason, *one.notes]):
            output.say((f"  {remark[0].upper()}{remark[1:].rstrip('.')}.", "yellow"))


def _preview(prepared: Prepared, destination: Destination) -> None:
    output.say()
    show_diff(prepared.diff)
    output.say(
        ("\nTo:    ", "bold"),
        f"{destination.address}, onto {destination.base} ",
        (f"({destination.visibility})", "bold"),
    )
    if destination.needs_fork:
        output.say("       from a fork of yours, since you cannot push there")
    output.say(("From:  ", "bold"), str(destination.author), " (signed)" if destination.author.signs else "")
    output.say(("Title: ", "bold"), prepared.message.title)
    for line in filter(None, prepared.message.commit.splitlines()[1:]):
        output.say(f"       {line}")
    if destination.publishing:
        output.say(("Lands: ", "bold"), destination.publishing)
    if prepared.message.translations:
        output.say(("A translation is owed in ", "yellow"), ", ".join(prepared.message.translations))


def _agrees(destination: Destination, consent: Consent) -> bool:
    if destination.needs_fork and not consent.fork:
        if not output.interactive():
            raise SyncError(
                f"You cannot push to {destination.address}, so these changes would go to somebody else's template.",
                "If that is what you mean, add --fork. To share among your own projects only, move to a template of "
                "your own with `wf-sync pull --template URL`.",
            )
        return output.confirm("This is somebody else's template. Fork it, and propose these changes to its owners?")
    if not consent.yes and not output.interactive():
        raise SyncError("Nothing was sent, since there is no terminal to ask on.", "If the above is right, add --yes.")
    return consent.yes or output.confirm("Publish this?" if destination.publishing else "Send this?")


def _next_step(done: Proposed, dry_run: bool) -> str:
    results = {candidate.result for candidate in done.candidates}
    if done.sent:
        return " ".join(sent.next_step for sent in done.sent)
    if "proposed" in results:
        return "Nothing was sent. Run `wf-sync backflow`" + (
            " without --dry-run." if dry_run else " when you are ready."
        )
    if "refused" in results:
        return "Mend the refused changes, and tag them again."
    return "Nothing is waiting to be sent. `wf-sync tag` marks changes as shared."
