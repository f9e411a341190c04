"""`tag`."""

from pathlib import Path
from typing import Any, Literal

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.changes import change_entry, list_changes, show_change, withdrawal_step
from syncer.errors import SyncError
from syncer.sync import tagging
from syncer.sync.survey import Tracked

_NOTHING_THERE = "There is no untagged change there. A new file must be named itself, and an adopted rule by its id."


@options.command(
    'wf-sync tag\nwf-sync tag shared 3fa9c1 --why "Two sessions made this mistake"\n'
    'wf-sync tag project --always "docs/**"'
)
@click.argument("kind", required=False, type=click.Choice(["shared", "project"], case_sensitive=False))
@click.argument("names", nargs=-1, metavar="[ID or PATH]...")
@options.why
@click.option(
    "--always", multiple=True, metavar="GLOB", help="Tag these files `project` for good; spelled as in .gitignore."
)
@options.rendering
def tag(
    kind: Literal["shared", "project"] | None, names: tuple[str, ...], why: str, always: tuple[str, ...], **choices: Any
) -> int:
    """Mark changes as shared (for the template) or project (they stay here).

    A path stands for its untagged changes. With no arguments, it asks about each one.
    """
    if always and kind != "project":
        raise SyncError("Only `project` can be a standing rule.", "Tag each shared change by its id or path.")
    if kind and not names and not always:
        raise SyncError(f"Nothing is named to tag {kind}.", "Add an id from `wf-sync status`, or a path.")
    if always:
        tagging.add_standing_rules(Path.cwd(), choices["answers_file"], always, why)
        output.say(f"Changes in {', '.join(always)}, counted from the project's root, are always the project's own.")
        if not names:
            return output.finish({"changes": [], "always": always}, "Commit .wf-sync.yml.")
    if kind:
        tagged = Workspace(".", Options(**choices)).tag(kind, names, why)
    else:
        chosen = tagging.choose(Path.cwd(), Options("if-needed", **choices), ())
        untagged = [one for one in chosen.everything if one.awaits_a_tag]
        if untagged and not output.interactive():
            return _list_with_suggestions(untagged)
        tagged = walk_through(chosen, untagged)
    list_changes(tagged)
    if not tagged:
        output.say(_NOTHING_THERE if kind else "Nothing was tagged.")
    return output.finish({"changes": [change_entry(one) for one in tagged]}, _next_step(tagged))


def _next_step(tagged: list[Tracked]) -> str:
    if any(one.tag == "shared" for one in tagged):
        return "`wf-sync backflow` proposes the shared changes. Commit .wf-sync.yml."
    if not tagged:
        return "`wf-sync status` lists the changes; an id retags one."
    return withdrawal_step(tagged) or "Commit .wf-sync.yml."


def _show_with_suggestion(one: Tracked) -> dict[str, str] | None:
    show_change(one)
    if found := tagging.suggestion(one):
        output.say(("Suggestion: ", "bold"), f"{found.tag}, because it {found.reason}.")
    return vars(found) if found else None


def _list_with_suggestions(untagged: list[Tracked]) -> int:
    entries = [change_entry(one) | {"suggestion": _show_with_suggestion(one)} for one in untagged]
    return output.finish({"changes": entries}, "There is no terminal to ask on: run `wf-sync tag shared|project ID`.")


def walk_through(chosen: tagging.Chosen, untagged: list[Tracked]) -> list[Tracked]:
    tagged: list[Tracked] = []
    for number, one in enumerate(untagged, 1):
        _show_with_suggestion(one)
        why = ""
        question = f"({number}/{len(untagged)}) [s]hared, [p]roject, give a [r]eason, [n]ext, [q]uit?"
        while (key := output.choose(question, "sprnq")) == "r":
            why = output.ask("Reason")
        if key == "q":
            break
        if key != "n":
            tagged += tagging.record_tags(chosen, [one], "shared" if key == "s" else "project", why)
        output.say()
    return tagged
