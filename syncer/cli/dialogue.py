"""Between a proposal and its sending: the options, the preview and the questions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import click

from syncer.api import Options, Sharing, Workspace
from syncer.cli import options, output
from syncer.cli.diffs import show_diff
from syncer.errors import SyncError

if TYPE_CHECKING:  # these import Copier, which `--help` and a harvest that sends nothing do without
    from syncer.backflow.candidates import Candidate
    from syncer.backflow.prepare import BackflowOptions, Prepared
    from syncer.backflow.run import Proposed
    from syncer.backflow.send import Destination
    from syncer.forge.author import Author
    from syncer.share.run import ShareResult
    from syncer.sync.survey import Tracked

_STYLES = {"proposed": "green", "refused": "bold red", "upstream": "yellow"}
_RULES_COMPARED = 10

consenting = options.together(
    options.dry_run,
    click.option("-y", "--yes", is_flag=True, help="Send without asking."),
    click.option("--fork", is_flag=True, help="Propose from your fork, if you cannot push."),
    click.option("--allow", multiple=True, metavar="WORD", help="Send this held name or address, now and later."),
)
proposing = options.together(
    consenting,
    click.option("--edit", is_flag=True, help="Reword what is sent, in your editor."),
    click.option("--title", default="", metavar="TEXT", help="The title of the commit and the request."),
    click.option("--credit", is_flag=True, help="Name this project in the request."),
    options.data,
    options.rendering,
)


@dataclass
class Dialogue:
    """Previews, asks what the command line has not answered beforehand, and tells what was sent."""

    dry_run: bool = False
    yes: bool = False
    fork: bool = False
    allow: Sequence[str] = ()
    edit: bool = False
    title: str = ""
    credit: bool = False
    nearest: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # the template's rules, by change
    _previewed: list[Candidate] = field(default_factory=list)

    @classmethod
    def taken_from(cls, choices: dict[str, Any]) -> Dialogue:
        return cls(**{one.name: choices.pop(one.name) for one in fields(cls) if one.name in choices})

    def _wanted(self, ids: Sequence[str] = ()) -> BackflowOptions:
        """`--yes` answers neither question: a held word stays held, and the author is the template's."""
        from syncer.backflow.consent import Allowing
        from syncer.backflow.prepare import BackflowOptions

        if self.dry_run or self.yes or not output.interactive():
            allowing = Allowing(self.allow, remember=not self.dry_run)
        else:
            allowing = Allowing(self.allow, _ask_word, _ask_author)
        edit = _edit_wording if self.edit else None
        return BackflowOptions(ids, self.title, self.credit, edit, self.dry_run, allowing)

    @property
    def how_to_go_on(self) -> str:
        return "Run it again without --dry-run." if self.dry_run else "Run it again when you are ready."

    def backflow(self, project: Workspace, ids: Sequence[str]) -> Proposed:
        with output.progress("Tracing and verifying"):
            done = project.backflow(self._approve, self._wanted(ids))
        self._conclude(done)
        return done

    def share(self, start: Path, choices: Options, sharing: Sharing) -> ShareResult:
        self._previewed = []
        with output.progress("Tracing and verifying"):
            done = Workspace(start, choices).share(sharing, self._approve_sharing, self._wanted())
        if sharing.publish and done.sent and not done.notes:
            done = replace(done, notes=["You cannot push to the template, so this is proposed instead of published."])
        for note in done.notes:
            output.note(note)
        self._conclude(done)
        for one in done.published:
            output.say(("Published: ", "bold green"), f"{one.version or one.proposal.commit[:7]} on {one.branch}")
        for outcome in (outcome for pulled in done.pulled for outcome in pulled.files):
            output.say(f"  {outcome.action:9}{outcome.path}", " (it runs code: read it)" if outcome.runs_code else "")
        return done

    def _approve_sharing(self, prepared: Prepared, destination: Destination | None) -> bool:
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
        return self._approve(prepared, destination)

    def _approve(self, prepared: Prepared, destination: Destination | None) -> bool:
        output.before_prompt()
        _list(prepared.candidates)
        self._previewed += prepared.going
        if destination:
            _preview(prepared, destination)
        return bool(destination and not self.dry_run and _agrees(destination, self))

    def _conclude(self, done: Proposed) -> None:
        _list([one for one in self._previewed if one.result != "proposed"])
        for sent in done.sent:
            for note in sent.notes:
                output.note(note)
            output.say(("Proposed: ", "bold green"), sent.url or f"branch {sent.branch}")


def _ask_word(word: str, what: str) -> bool:
    return output.confirm(f'"{word}" is {what}. Send it to this template, now and later?')


def _ask_author(for_template: Author, in_project: Author) -> Author:
    question = f"Send as [t] {for_template}, git's identity for the template, or as [p] {in_project}, this project's?"
    return for_template if output.choose(question, "tp") == "t" else in_project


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
        output.say(f"       {line}")
    if destination.publishing:
        output.say(("Lands: ", "bold"), destination.publishing)
    if prepared.message.translations:
        output.say(("A translation is owed in ", "yellow"), ", ".join(prepared.message.translations))


def _agrees(destination: Destination, consent: Dialogue) -> bool:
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
