"""`template new`, `accept`, `release` and `upgrade`."""

from __future__ import annotations

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from syncer.cli import options, output
from syncer.cli.diffs import show_diff
from syncer.errors import SyncError
from syncer.sync.options import Options

if TYPE_CHECKING:
    from syncer.authoring.accept import Acceptance
    from syncer.authoring.release import Release
    from syncer.authoring.trial import Fault

_STYLES = {"waiting": "yellow", "merged": "green", "conflict": "bold red"}
_GITS_OWN_LINES = ("diff --git ", "index ")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def template() -> None:
    """Make a template of your own, accept proposals, and release it."""


@options.command("wf-sync template new ~/rules\nwf-sync template new ~/rules --from ~/code/shop", group=template)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--from", "project", type=_FOLDER, metavar="PROJECT", help="Start from this project's rule files.")
@click.option("--name", metavar="TEXT", help="The name in them that becomes a variable.")
@options.running_code
def new(folder: Path, project: Path | None, name: str | None, **choices: Any) -> int:
    """Make a template in DIR, which must be missing or empty."""
    from syncer.authoring.new import from_bundled

    if name and not project:
        raise SyncError("--name is about the project that --from names.", "Add --from PROJECT, or leave --name out.")
    if project:
        from syncer.authoring.from_project import from_project

        made = from_project(folder, project, name, Options("if-needed", **choices))
    else:
        made = from_bundled(folder)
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


@options.command(
    "wf-sync template accept\nwf-sync template accept wf-sync/3f2a9c41d0\nwf-sync template accept --all", group=template
)
@click.argument("branches", nargs=-1, metavar="[BRANCH]...")
@click.option("--all", "everything", is_flag=True, help="Merge every proposal that waits.")
def accept(branches: tuple[str, ...], everything: bool) -> int:
    """List or merge the proposals, in a template's clone."""
    from syncer.authoring import accept as accepting
    from syncer.hazards.secrets import masked

    if branches and everything:
        raise SyncError("Name branches or give --all, not both.", "`wf-sync template accept` lists the proposals.")
    with output.progress("Reading the proposals"):
        done = accepting.accept(Path.cwd(), branches, everything=everything)
    for one in done.proposals:
        output.say(
            (f"{one.result:9}", _STYLES[one.result]),
            (one.branch, "bold"),
            f"  {masked(one.subject)}",
            (f"  ({one.author})", "dim"),
        )
        if one.fork_request:
            output.say(f"  from a fork: {one.fork_request}")
        for path in one.conflicts:
            output.say(f"  in {path}")
        if one.diff:
            show_diff("\n".join(line for line in one.diff.split("\n") if not line.startswith(_GITS_OWN_LINES)))
    if not done.proposals:
        output.say("No proposal waits.")
    for note in done.notes:
        output.note(note)
    entries = [
        {"branch": one.branch, "result": one.result, "conflicts": one.conflicts, "diff": one.diff}
        for one in done.proposals
    ]
    has_conflict = any(one.result == "conflict" for one in done.proposals)
    return output.finish({"proposals": entries, "notes": done.notes}, _after_accepting(done), look=has_conflict)


def _after_accepting(done: Acceptance) -> str:
    first = {one.result: one for one in reversed(done.proposals)}
    steps = []
    if "waiting" in first:
        steps.append("`wf-sync template accept BRANCH` merges one, and `--all` every one that is not from a fork.")
    if "conflict" in first:
        steps.append(f"Settle a conflict by hand, with `git merge {first['conflict'].commit[:12]}`.")
    if "merged" in first and done.has_releases:
        steps.append("`wf-sync template release` checks and tags what was merged, for the projects to pull.")
    elif "merged" in first:
        steps.append(f"`{done.push_command}` hands it to the projects." if done.push_command else "Projects can pull.")
    return " ".join(steps) or "Projects propose with `wf-sync share`."


@options.command("wf-sync template release\nwf-sync template release --version v2.0.0 --dry-run", group=template)
@click.argument("folder", metavar="[DIR]", default=".", type=_FOLDER)
@click.option("--version", metavar="TAG", help="The new tag; by default the next minor version.")
@click.option(
    "--combinations",
    default=64,
    type=click.IntRange(1, 2000),
    metavar="N",
    help="How many sets of answers to check; 64 by default.",
)
@options.dry_run
@options.data
@options.running_code
def release(folder: Path, version: str | None, combinations: int, dry_run: bool, **choices: Any) -> int:
    """Check the template, write its changelog entry, and tag it."""
    from syncer.authoring import release as releasing

    with output.progress("Rendering and checking"):
        found = releasing.prepare(folder, version, Options(**choices), combinations)
    if found is None:
        output.say("Nothing was committed since the last release.")
        next_step = "`wf-sync template accept` lists proposals that wait. Those merged on a forge need a `git pull`."
        return output.finish({"version": None, "tagged": False, "findings": []}, next_step)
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
    push = found.push_command
    if not found.remote:
        push = f"`git remote add origin ADDRESS`, then `{push}`. Projects on this machine can pull it already."
    place = "" if Path.cwd().is_relative_to(found.root) else f"In {found.root}: "
    return output.finish(result | {"push": found.push_command}, place + push)


@options.command("wf-sync template upgrade ~/rules --dry-run", group=template)
@click.argument("folder", metavar="[DIR]", default=".", type=_FOLDER)
@options.dry_run
def upgrade(folder: Path, dry_run: bool) -> int:
    """Merge the bundled template's updates into yours."""
    from syncer.authoring import upgrade as upgrading
    from syncer.cli.pull_report import report

    return report(upgrading.upgrade(folder, dry_run=dry_run), dry_run=dry_run)


def _entry(fault: Fault) -> dict[str, Any]:
    return asdict(fault.finding) | {"source": fault.source, "answers": fault.answers}


def _show_trial(found: Release) -> None:
    trial = found.trial
    if trial.tried < trial.possible:
        output.say(f"Checked {trial.tried} of {trial.possible:,} combinations of answers; --combinations N tries more.")
    else:
        output.say(f"Checked {output.counted(trial.tried, 'combination')} of answers.")
    for fault in trial.faults.values():
        one = fault.finding
        answers = " ".join(f"{name}={value}" for name, value in fault.answers.items()) or "the default answers"
        output.say((f"{one.path}:{one.line}", "bold"), (f"  {one.rule}  ", "red"), one.message)
        output.say((f"  {f'from {fault.source}, ' if fault.source else ''}with {answers}", "dim"))
    if found.owed:
        output.say(("Translations owed:", "bold yellow"))
    for path, source in found.owed.items():
        output.say(f"  {path}", (f"  (after {source})", "dim"))
