"""`adopt`."""

from pathlib import Path
from typing import Any

import click

from syncer.cli import options, output
from syncer.cli.conflicts import settle_on_terminal
from syncer.cli.pull_report import report
from syncer.sync import adopt as adopting
from syncer.sync.options import Options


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

    Hand-copied files are brought up to date, and your edits become untagged changes. `wf-sync undo` takes it back.
    """
    asks = output.interactive() and not defaults
    settle = settle_on_terminal if asks and not dry_run else None
    adopted = adopting.adopt(Path.cwd(), address, Options(ask=asks, **choices), dry_run=dry_run, settle=settle)
    return report(adopted, dry_run=dry_run)
