"""`backflow`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import click

from syncer.backflow.candidates import Candidate, keep_wordings
from syncer.backflow.prepare import Prepared, Wishes, prepare
from syncer.backflow.send import Destination, Sent, destination_of, send
from syncer.cli import options, output
from syncer.cli.changes import withdrawal_step
from syncer.cli.consent import allow, allowing
from syncer.cli.diffs import show_diff
from syncer.errors import SyncError
from syncer.sync.options import Options
from syncer.sync.survey import Tracked
from syncer.sync.tagging import choose

_STYLES = {"proposed": "green", "refused": "bold red", "upstream": "yellow"}


@dataclass(frozen=True)
class Consent:
    dry_run: bool = False
    yes: bool = False
    fork: bool = False


@dataclass(frozen=True)
class Proposed:
    candidates: list[Candidate]
    sent: list[Sent]
    diff: str

    @property
    def result(self) -> dict[str, Any]:
        first = self.sent[0] if self.sent else None
        return {
            "branch": first.branch if first else None,
            "url": first.url if first else None,
            "changes": [
                {"id": c.change.id, "path": c.tracked.place, "result": c.result, "reason": c.reason, "notes": c.notes}
                for c in self.candidates
            ],
            "proposals": [{"branch": sent.branch, "url": sent.url} for sent in self.sent],
            "diff": self.diff,
            "notes": [note for sent in self.sent for note in sent.notes],
        }


@options.command("wf-sync backflow --dry-run\nwf-sync backflow 3fa9c1 --edit")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.dry_run
@options.yes
@click.option("--edit", is_flag=True, help="Reword each change in your editor first. The project's text stays.")
@click.option("--fork", is_flag=True, help="Agree to propose, from a fork, to a template that you cannot push to.")
@click.option("--title", default="", metavar="TEXT", help="The request's title.")
@click.option("--credit", is_flag=True, help="Name this project in the request.")
@allow
@options.data
@options.rendering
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
    wishes = Wishes(ids, title, credit, _edit_wording if edit else None, allowing(allow, dry_run=dry_run, yes=yes))
    done = propose(Path.cwd(), Options(**choices), wishes, Consent(dry_run, yes, fork))
    refused = any(candidate.result == "refused" for candidate in done.candidates)
    left = [] if done.candidates else choose(Path.cwd(), Options("if-needed", **choices), ()).everything
    return output.finish(done.result, withdrawal_step(left) or _next_step(done, dry_run), look=refused)


def propose(start: Path, choices: Options, wishes: Wishes, consent: Consent) -> Proposed:
    """Preview, ask, and send."""
    with output.progress("Tracing and verifying"):
        proposals = prepare(start, choices, wishes)
    agreed = []
    for prepared in proposals:
        if not consent.dry_run:
            keep_wordings(prepared.candidates)
        _list(prepared.candidates)
        if prepared.going:
            destination = destination_of(prepared, wishes.allowing)
            _preview(prepared, destination)
            if not consent.dry_run and _agrees(destination, consent):
                agreed.append((prepared, destination))
    sent = []
    for prepared, destination in agreed:
        going = prepared.going
        with output.progress("Sending"):
            sent.append(send(prepared, destination, choices))
        _list([one for one in going if one.result != "proposed"])
        for note in sent[-1].notes:
            output.note(note)
        output.say(("Proposed: ", "bold green"), sent[-1].url or f"branch {sent[-1].branch}")
    candidates = [one for prepared in proposals for one in prepared.candidates]
    return Proposed(candidates, sent, "".join(prepared.diff for prepared in proposals))


def _edit_wording(one: Tracked, wording: str) -> str:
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
        output.say(("Why:   ", "bold"), line.removeprefix("- "))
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
    return consent.yes or output.confirm("Send this?")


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
