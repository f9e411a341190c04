"""`adopt`."""

from typing import Any

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.conflicts import ways_to_ask
from syncer.cli.pull_report import report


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
    """Attach an existing project to a template, keeping every line that you wrote.

    Hand-copied files are brought up to date, and your own rules stay, as adopted changes. `wf-sync undo` takes it back.
    """
    ask, settle = ways_to_ask(defaults=defaults, dry_run=dry_run)
    with output.progress("Comparing with the template's history"):
        adopted = Workspace(".", Options(ask=ask, **choices)).adopt(address, dry_run=dry_run, settle=settle)
    return report(adopted, dry_run=dry_run)
