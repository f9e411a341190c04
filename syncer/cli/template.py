"""`template new`, `template accept` and `template release`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from syncer.authoring import new as making
from syncer.authoring import release as releasing
from syncer.authoring.trial import Fault
from syncer.cli import options, output
from syncer.cli.accept import accept
from syncer.errors import SyncError
from syncer.sync.options import Options

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def template() -> None:
    """Make a template of your own, accept proposals, and release it."""


template.add_command(accept)


@options.command("wf-sync template new ~/rules\nwf-sync template new ~/rules --from ~/code/shop", group=template)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--from", "project", type=_FOLDER, metavar="PROJECT", help="Start from this project's rule files.")
@click.option("--name", metavar="TEXT", help="What those files call the project, if not its answer or folder's name.")
@options.trust
@options.skip_tasks
def new(folder: Path, project: Path | None, name: str | None, **choices: Any) -> int:
    """Make DIR a git repository with a template: the bundled one, or a project's rule files."""
    if name and not project:
        raise SyncError("--name is about the project that --from names.", "Add --from PROJECT, or leave --name out.")
    if project:
        made = making.from_project(folder, project, name, Options("if-needed", **choices))
    else:
        made = making.from_bundled(folder)
    for path in made.taken:
        output.say(("  taken     ", "green"), path)
    for path, reason in made.left_out.items():
        output.say(("  left out  ", "yellow"), f"{path}: {reason}")
    for note in made.notes:
        output.say(note)
    output.say(f"The template is committed in {folder}.")
    left_out = [{"path": path, "reason": reason} for path, reason in made.left_out.items()]
    place = shlex.quote(str(folder.resolve()))
    return output.finish(
        {"path": folder.resolve(), "files": made.taken, "left_out": left_out, "notes": made.notes},
        f"Read it, and tag its first version with `wf-sync template release {place}`.",
    )


@options.command("wf-sync template release\nwf-sync template release --version v2.0.0 --dry-run", group=template)
@click.argument("folder", metavar="[DIR]", default=".", type=_FOLDER)
@click.option("--version", metavar="TAG", help="The new tag. By default, the next minor version.")
@click.option("--combinations", default=64, type=click.IntRange(1, 2000), metavar="N", help="Render at most N (64).")
@options.dry_run
@options.data
@options.trust
@options.skip_tasks
def release(folder: Path, version: str | None, combinations: int, dry_run: bool, **choices: Any) -> int:
    """Check what the template renders, write the changelog entry, and tag. Nothing is pushed.

    Projects follow tags, so a merged proposal reaches them only after this.
    """
    with output.progress("Rendering and checking"):
        found = releasing.prepare(folder, version, Options(**choices), combinations)
    if found is None:
        output.say("Nothing was committed since the last release.")
        return output.finish({"version": None, "tagged": False, "findings": []}, "`git pull` gets merged proposals.")
    _show_trial(found)
    tagged = not (dry_run or found.trial.faults)
    if tagged:
        releasing.publish(found)
    result = {
        "version": found.version,
        "tagged": tagged,
        "combinations": {"rendered": found.trial.tried, "possible": found.trial.possible},
        "findings": [_entry(fault) for fault in found.trial.faults.values()],
        "translations_owed": [{"path": path, "after": source} for path, source in found.owed.items()],
        "changelog": found.entry,
    }
    if found.trial.faults:
        return output.finish(result, "Nothing was tagged. Mend the findings, commit, and run again.", look=True)
    output.say(f"\n{found.entry}")
    if not found.changelog:
        output.note("Projects would receive a CHANGELOG.md, so the entry goes in the tag alone. List it in `_exclude`.")
    if dry_run:
        return output.finish(result, f"Nothing was written. Run it again without --dry-run to tag {found.version}.")
    output.say((f"Tagged {found.version}.", "green"))
    steps = [] if Path.cwd().is_relative_to(found.root) else [f"In {found.root}:"]
    if not found.remote:
        steps.append("`git remote add origin ADDRESS`, then")
    return output.finish(result | {"push": found.push_command}, " ".join([*steps, found.push_command]))


@options.command("wf-sync template upgrade ~/rules --dry-run", group=template)
@click.argument("folder", metavar="[DIR]", default=".", type=_FOLDER)
@options.dry_run
def upgrade(folder: Path, dry_run: bool) -> int:
    """Merge what this wf-sync's bundled template has gained into yours, keeping your edits. Nothing is committed."""
    from syncer.authoring import upgrade as upgrading
    from syncer.cli.pull_report import report

    return report(upgrading.upgrade(folder, dry_run=dry_run), dry_run=dry_run)


def _entry(fault: Fault) -> dict[str, Any]:
    return asdict(fault.finding) | {"source": fault.source, "answers": fault.answers}


def _show_trial(found: releasing.Release) -> None:
    trial = found.trial
    if trial.tried < trial.possible:
        output.say(f"Checked {trial.tried} of {trial.possible:,} combinations of answers; --combinations N tries more.")
    else:
        output.say(f"Checked {trial.tried} combination{'s' if trial.tried > 1 else ''} of answers.")
    for fault in trial.faults.values():
        one = fault.finding
        answers = " ".join(f"{name}={value}" for name, value in fault.answers.items()) or "the default answers"
        output.say((f"{one.path}:{one.line}", "bold"), (f"  {one.rule}  ", "red"), one.message)
        output.say((f"  {f'from {fault.source}, ' if fault.source else ''}with {answers}", "dim"))
    if found.owed:
        output.say(("Translations owed:", "bold yellow"))
    for path, source in found.owed.items():
        output.say(f"  {path}", (f"  (after {source})", "dim"))
