"""`install`."""

from pathlib import Path
from typing import Any

import click

from syncer.cli import options, output
from syncer.cli.diffs import show_diff
from syncer.install import install as installing
from syncer.install.step import InstallStep
from syncer.sync.options import Options


@options.command("wf-sync install --dry-run\nwf-sync install --data language=zh\nwf-sync install --uninstall")
@click.option("--uninstall", is_flag=True, help="Take it all out again.")
@click.option("--template", metavar="URL", help="Take the rules from this template.")
@click.option("-r", "--vcs-ref", metavar="REF", help="With --template: a tag, branch or commit.")
@options.data
@options.dry_run
@options.allow_hidden_text
@options.rendering
def install(uninstall: bool, dry_run: bool, **choices: Any) -> int:
    """Put the required blocks and skills into the agents' global files.

    They come from this project's template, else from where they last came, else from the bundled one.
    """
    if choices["vcs_ref"] and not choices["template"]:
        raise click.UsageError("--vcs-ref needs --template.")
    with output.progress("Reading the template"):
        if uninstall:
            done = installing.uninstall(dry_run=dry_run)
        else:
            done = installing.install(Path.cwd(), Options("if-needed", **choices), dry_run=dry_run)
    if done.template:
        output.say(f"From {done.template}:")
    for step in done.steps:
        _show(step)
    files = [{"path": step.path, "action": step.action, "note": step.note, "diff": step.diff} for step in done.steps]
    look = any(step.needs_a_person for step in done.steps)
    result = {"template": done.template or None, "files": files, "dry_run": dry_run}
    return output.finish(result, _next_step(done.steps, uninstall=uninstall, dry_run=dry_run), look=look)


def _show(step: InstallStep) -> None:
    home = Path.home().resolve()
    path = Path("~") / step.path.relative_to(home) if step.path.is_relative_to(home) else step.path
    style = "bold red" if step.needs_a_person else "dim" if step.action == "unchanged" else "green"
    output.say((f"  {step.action:<10}", style), str(path), (f"  ({step.note})" if step.note else "", "yellow"))
    if step.diff:
        show_diff(step.diff)


def _next_step(steps: list[InstallStep], *, uninstall: bool, dry_run: bool) -> str:
    if any(step.action == "conflict" for step in steps):
        return "Settle each conflict: take the template's text, or move yours out of the block. Then run this again."
    if any(step.needs_a_person for step in steps):
        return "See to the files that were kept as they are, then run this again."
    if all(step.action == "unchanged" for step in steps):
        return "Nothing to do."
    if dry_run:
        return output.AFTER_DRY_RUN
    if uninstall:
        return "Start a new agent session."
    return "Start a new agent session. Run this again after a template update."
