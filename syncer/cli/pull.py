"""`pull`, `adopt` and `undo`."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.pull_report import report
from syncer.errors import SyncError, without_credentials
from syncer.project.project import open_project, project_root
from syncer.project.transaction import Transaction
from syncer.sync.automatic import set_automatic
from syncer.sync.outcome import Outcome
from syncer.sync.pull import Settle
from syncer.upstream.mirror import Mirror

_CONTEXT_LINES = 2


@options.command("wf-sync pull --dry-run\nwf-sync pull --vcs-ref main --commit\nwf-sync pull --auto")
@options.dry_run
@options.vcs_ref
@options.data
@click.option("--template", metavar="URL", help="Move to another address of the template, or a fork.")
@options.commit
@click.option("--keep", multiple=True, metavar="PATH", help="Make this file the project's own from now on.")
@click.option("--take", multiple=True, metavar="PATH", help="Replace this file with the template's version.")
@click.option("--auto/--no-auto", default=None, help="Let the hooks pull clean updates, or stop that.")
@options.defaults
@options.allow_hidden_text
@options.prereleases
@options.rendering
def pull(dry_run: bool, commit: bool, defaults: bool, auto: bool | None, **choices: Any) -> int:
    """Merge the template's updates into this project, keeping every edit."""
    if auto is False:
        return _stop_automatic(Options(**choices), dry_run=dry_run, commit=commit)
    ask, settle = _ways_to_ask(defaults=defaults, dry_run=dry_run)
    with output.progress("Merging"):
        pulled = Workspace(".", Options(ask=ask, **choices)).pull(dry_run=dry_run, settle=settle)
    if auto and not dry_run:
        for step in pulled.steps:
            set_automatic(Mirror(step.address, pulled.root).url, True)
            output.note(f"On this machine, the hooks now pull clean updates of {step.address} into its projects.")
    if dry_run or not commit:
        return report(pulled, dry_run=dry_run)
    from syncer.sync.commit import commit_pull

    if not_committed := commit_pull(pulled):
        output.note(f"Not committed: {not_committed}.")
    return report(pulled, dry_run=False, committed=not not_committed, look=bool(not_committed))


def _stop_automatic(chosen: Options, *, dry_run: bool, commit: bool) -> int:
    """It pulls nothing: whoever turns this off may not want the update that waits."""
    if commit or chosen.vcs_ref or chosen.template or chosen.data or chosen.keep or chosen.take:
        raise SyncError("--no-auto only changes a setting, and pulls nothing.", "Give the other options to a pull.")
    project = open_project(Path.cwd(), chosen.answers_file)
    for answers in project.templates:
        if not dry_run:
            set_automatic(Mirror(answers.address, project.root).url, False)
        only = "would only announce" if dry_run else "only announce"
        output.say(f"On this machine, the hooks {only} updates of {without_credentials(answers.address)}.")
    return output.finish({"files": []}, "`wf-sync pull` merges an update.")


@options.command("wf-sync adopt gh:you/workflow --dry-run\nwf-sync adopt ~/workflow --data language=zh")
@click.argument("address", metavar="TEMPLATE")
@options.dry_run
@options.data
@options.vcs_ref
@options.defaults
@options.allow_hidden_text
@options.prereleases
@options.rendering
def adopt(address: str, dry_run: bool, defaults: bool, **choices: Any) -> int:
    """Attach an existing project to a template, keeping every line that you wrote."""
    ask, settle = _ways_to_ask(defaults=defaults, dry_run=dry_run)
    with output.progress("Comparing with the template's history"):
        adopted = Workspace(".", Options(ask=ask, **choices)).adopt(address, dry_run=dry_run, settle=settle)
    return report(adopted, dry_run=dry_run)


@options.command("wf-sync undo")
def undo() -> int:
    """Take back the last pull or adoption, unless its files were edited since."""
    root = project_root(Path.cwd())
    transaction = Transaction(root)
    has_earlier = transaction.has_kept_undo_point and not transaction.interrupted
    paths = Workspace().undo()
    files = [{"path": path, "action": "restored" if os.path.lexists(root / path) else "removed"} for path in paths]
    for file in files:
        output.say((f"{file['action']:10}", "green"), file["path"])
    if has_earlier:
        output.note("That was an automatic pull. Another `wf-sync undo` takes back the pull before it.")
    return output.finish({"files": files}, "`wf-sync status` says where the project stands now.")


def _ways_to_ask(*, defaults: bool, dry_run: bool) -> tuple[Callable[[], None] | None, Settle | None]:
    """What a pull may put to the person: new questions, and conflicts."""
    if defaults or not output.interactive():
        return None, None
    return output.before_prompt, None if dry_run else _settle_on_terminal


def _settle_on_terminal(outcome: Outcome) -> Outcome:
    from syncer.merge.text import marker_lines

    assert outcome.conflict and outcome.after
    output.before_prompt()
    merged, style = outcome.conflict
    text = ""
    for part in merged.parts:
        if isinstance(part, str):
            text += part
            continue
        output.say((f"\nConflict in {outcome.path}, line {text.count(chr(10)) + 1}", "bold red"))
        output.say(("\n".join(text.splitlines()[-_CONTEXT_LINES:]), "dim"))
        for side, lines, colour in (("Mine", part.ours, "cyan"), ("The template's", part.theirs, "magenta")):
            output.say((f"{side}:\n", "bold"), (lines.removesuffix("\n") or "(nothing)", colour))
        key = output.choose("[m]ine, the [t]emplate's, [b]oth, [e]dit, [l]eave the markers?", "mtbel")
        choices = {"m": part.ours, "t": part.theirs, "b": part.ours + part.theirs, "l": str(part)}
        text += choices[key] if key in choices else output.edit(str(part), PurePosixPath(outcome.path).suffix)
    after = replace(outcome.after, data=style.encode(text))
    if marker_lines(text):
        return replace(outcome, after=after)
    return replace(outcome, action="merged", after=after, note="you settled its conflicts", conflict=None)
