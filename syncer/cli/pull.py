"""`pull` and `undo`."""

from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.conflicts import ways_to_ask
from syncer.cli.pull_report import report
from syncer.sync.commit import commit_pull


@options.command("wf-sync pull --dry-run\nwf-sync pull --vcs-ref main --commit")
@options.dry_run
@options.vcs_ref
@options.data
@click.option("--template", metavar="URL", help="Move the project to another address of its template, or a fork.")
@click.option("--commit", is_flag=True, help="Commit the files that the pull wrote, unless there is a conflict.")
@click.option("--keep", multiple=True, metavar="PATH", help="Make this file the project's own: never merge it again.")
@click.option("--take", multiple=True, metavar="PATH", help="Replace this file with the template's, and follow that.")
@options.defaults
@options.allow_hidden_text
@options.prereleases
@options.rendering
def pull(dry_run: bool, commit: bool, defaults: bool, **choices: Any) -> int:
    """Merge the template's updates into this project, keeping every edit.

    It follows the template's latest tag, or HEAD if there is none. A conflict leaves markers and exits 1.
    """
    ask, settle = ways_to_ask(defaults=defaults, dry_run=dry_run)
    with output.progress("Merging"):
        pulled = Workspace(".", Options(ask=ask, **choices)).pull(dry_run=dry_run, settle=settle)
    commit = commit and not dry_run
    not_committed = commit_pull(pulled) if commit else None
    if not_committed:
        output.note(f"Not committed: {not_committed}.")
    return report(pulled, dry_run=dry_run, committed=commit and not not_committed, look=bool(not_committed))


@options.command("wf-sync undo")
def undo() -> int:
    """Restore the files as they were before the last pull or adopt.

    It refuses if one of them was edited since.
    """
    paths = Workspace().undo()
    for path in paths:
        output.say(("restored  ", "green"), path)
    files = [{"path": path, "action": "restored"} for path in paths]
    return output.finish({"files": files}, "`wf-sync pull --dry-run` shows the update again.")
