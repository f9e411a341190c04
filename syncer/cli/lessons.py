"""`lessons`."""

from pathlib import Path
from typing import Any

import click

from syncer.cli import options, output
from syncer.lessons import listing
from syncer.lessons.listing import Lesson, LessonGroup
from syncer.project.root import find_root


@options.command("wf-sync lessons\nwf-sync lessons ~/code\nwf-sync lessons --dismiss m3fa9c1e")
@click.argument("folders", nargs=-1, metavar="[ROOT]...", type=click.Path(path_type=Path))
@click.option("--dismiss", multiple=True, metavar="ID", help="Hide this lesson in every project.")
def lessons(folders: tuple[Path, ...], dismiss: tuple[str, ...]) -> int:
    """List what the agents' own memories hold that no rule does."""
    if folders:
        from syncer.fleet.discover import find_projects

        roots = find_projects(folders)
    else:
        roots = [find_root(Path.cwd())]
    with output.progress("Reading the agents' memories"):
        dismissed = listing.dismiss(roots, dismiss) if dismiss else []
        found = listing.list_lessons(roots)
    if dismissed:
        output.say(f"Dismissed {', '.join(dismissed)}.")
    if not output.wants_json():
        for group in found.groups:
            _show(group, with_projects=bool(folders))
    if not found.groups:
        output.say("The agents' memories hold no lesson that the rules lack.")
    for reason in found.skipped:
        output.note(f"Skipped: {reason}")
    result = {"lessons": list(map(_entry, found.groups)), "dismissed": dismissed, "skipped": found.skipped}
    advice = "In its project, `wf-sync share ID` makes one a rule for all. `wf-sync lessons --dismiss ID` hides one."
    return output.finish(result, advice if found.groups else "Nothing to do.")


def _other_wordings(group: LessonGroup) -> list[Lesson]:
    return list({one.id: one for one in group.learned if one.id != group.learned[0].id}.values())


def _entry(group: LessonGroup) -> dict[str, Any]:
    first = {key: value for key, value in vars(group.learned[0]).items() if key != "project"}
    others = [{"id": one.id, "text": one.text} for one in _other_wordings(group)]
    return first | {"projects": group.projects, "other_wordings": others}


def _show(group: LessonGroup, *, with_projects: bool) -> None:
    first = group.learned[0]
    output.say((first.id, "bold"), (f"  {first.source}  {first.path}:{first.line}", "dim"))
    details = {"Why": first.why, "How to apply": first.how, "Similar rules": ", ".join(first.similar)}
    details |= {f"Also as {one.id}": one.text for one in _other_wordings(group)}
    if with_projects:
        details["Learned in"] = ", ".join(map(str, group.projects))
    for text in (first.text, *(f"{label}: {text}" for label, text in details.items() if text)):
        output.say(f"  {text}".replace("\n", "\n  "))
    output.say()
