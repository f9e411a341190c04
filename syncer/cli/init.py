"""`init`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from syncer.cli import fleet_report, options, output
from syncer.cli.dialogue import Dialogue
from syncer.cli.fleet_harvest import Picker
from syncer.errors import SyncError
from syncer.fleet import init as starting
from syncer.fleet.discover import find_repositories
from syncer.fleet.harvest import Gathered, Harvest
from syncer.fleet.workers import Parallelism
from syncer.sync.options import Options

_PATH = click.Path(path_type=Path, readable=False)


@options.command("wf-sync init ~/rules ~/code --dry-run\nwf-sync init ~/rules ~/code/shop --data roles=true")
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("roots", nargs=-1, metavar="[PROJECT]...", type=_PATH)
@options.dry_run
@options.data
@options.jobs
@options.trust
def init(folder: Path, roots: tuple[Path, ...], dry_run: bool, jobs: int | None, **choices: Any) -> int:
    """Make your template in DIR, and attach your projects to it.

    A folder of repositories stands for all of them. Run again, it attaches only the new ones.
    """
    folder = folder.resolve()
    projects, is_new = [root for root in find_repositories(roots) if root != folder], starting.is_new_template(folder)
    if roots and not projects:
        raise SyncError(
            f"No repository in {', '.join(map(str, roots))} has a rule file, such as CLAUDE.md or AGENTS.md.",
            "Name other folders, or none: then only the template is made.",
        )
    with output.progress("Attaching", len(projects)) as advance:
        found = starting.init(folder, projects, Options(**choices), Parallelism(jobs, advance), dry_run=dry_run)
    if is_new:
        made = "would be made" if dry_run else "is made"
        output.say(f"Your template {made} in {folder}, with automatic pulls on for this machine.")
    if projects:
        _show(found, dry_run=dry_run)
    picker = Picker(found, Options(**choices), Dialogue(dry_run), "", publish=True)
    if found.groups and not output.wants_json():
        output.say(("\nRules that several projects already share:\n", "bold"))
        (picker.show_all if dry_run else picker.offer)()
    result = picker.result() | {
        "template": folder,
        "created": is_new and not dry_run,
        "projects": [fleet_report.entry(one.row) | {"answers": one.answers} for one in found.projects],
        "dry_run": dry_run,
    }
    return output.finish(result, _next_step(picker, roots, dry_run=dry_run), look=picker.needs_a_person)


def _show(found: Harvest, *, dry_run: bool) -> None:
    rows = found.rows
    name = fleet_report.short_names([row.path for row in rows])
    columns = ("Project", "Result", "Lang", "Home", "Agents", "Files")
    output.table(columns, ([name(one.row.path), *_cells(one, dry_run=dry_run)] for one in found.projects))
    if dry_run and not output.wants_json():
        fleet_report.show_diffs(rows, name)
    # The files that run code are much the same everywhere, so they are named once.
    kept = [replace(row, files=[file for file in row.files if file.action == "kept"]) for row in rows]
    fleet_report.show_remarks(kept, name)
    if running := sorted({file.path for row in rows for file in row.files if file.runs_code}):
        output.say((fleet_report.code_warning(running), "yellow"))


def _cells(project: Gathered, *, dry_run: bool) -> list[str]:
    row, answers = project.row, project.answers
    actions = Counter("new" if file.action == "added" else "edited" for file in row.files if file.action != "kept")
    return [
        "to adopt" if dry_run and row.result == "adopted" else row.result,
        str(answers.get("language", "")),
        str(answers.get("home", "")),
        ",".join(answers.get("agents", ())),
        ", ".join(f"{count} {action}" for action, count in sorted(actions.items())),
    ]


def _next_step(picker: Picker, roots: tuple[Path, ...], *, dry_run: bool) -> str:
    results = {row.result for row in picker.found.rows}
    if dry_run:
        return output.AFTER_DRY_RUN
    pull, harvest = (fleet_report.fleet_command(name, roots) for name in ("pull", "harvest"))
    steps = {
        "Mend what failed, then run again.": "failed" in results,
        "Settle the conflict markers.": "conflict" in results,
        "Review and commit each project; `wf-sync undo` in one takes its adoption back.": "adopted" in results,
        f"{pull} updates those that are behind.": "behind" in results,
        f"{harvest} offers the shared rules.": picker.found.groups and not picker.shared,
        "Name your projects after DIR to attach them.": not results,
    }
    return " ".join(step for step, applies in steps.items() if applies) or "Nothing to do."
