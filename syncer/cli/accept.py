"""`template accept`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from syncer.cli import options, output
from syncer.cli.diffs import show_diff
from syncer.errors import SyncError
from syncer.hazards.secrets import masked

if TYPE_CHECKING:
    from syncer.authoring.accept import Acceptance

_STYLES = {"waiting": "yellow", "merged": "green", "conflict": "bold red"}
_GITS_OWN_LINES = ("diff --git ", "index ")


@options.command("wf-sync template accept\nwf-sync template accept wf-sync/3f2a9c41d0\nwf-sync template accept --all")
@click.argument("branches", nargs=-1, metavar="[BRANCH]...")
@click.option("--all", "everything", is_flag=True, help="Merge every proposal that waits.")
def accept(branches: tuple[str, ...], everything: bool) -> int:
    """In a clone of the template: list the proposals that wait, or merge them by rule. Nothing is pushed."""
    from syncer.authoring import accept as accepting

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
    return output.finish({"proposals": entries, "notes": done.notes}, _next_step(done), look=has_conflict)


def _next_step(done: "Acceptance") -> str:
    first = {one.result: one for one in reversed(done.proposals)}
    steps = []
    if "waiting" in first:
        steps.append("`wf-sync template accept BRANCH` merges one, and `--all` every one.")
    if "conflict" in first:
        steps.append(f"Settle a conflict by hand, with `git merge {first['conflict'].commit[:12]}`.")
    if "merged" in first and done.has_releases:
        steps.append("`wf-sync template release` checks and tags what was merged, for the projects to pull.")
    elif "merged" in first:
        steps.append(f"`{done.push_command}` hands it to the projects." if done.push_command else "Projects can pull.")
    return " ".join(steps) or "Projects propose with `wf-sync share`."
