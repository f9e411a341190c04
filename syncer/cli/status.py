"""`status` and `diff`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from syncer.api import Options, Workspace
from syncer.cli import options, output
from syncer.cli.changes import change_entry, list_changes, show_change, withdrawal_step
from syncer.hazards.secrets import masked

if TYPE_CHECKING:
    from syncer.sync.status import Status, TemplateStatus
    from syncer.sync.survey import Tracked

_UNRELEASED_SHOWN = 5


@options.command("wf-sync status\nwf-sync status --offline --json")
@click.option("--all", "everything", is_flag=True, help="List the adopted changes too.")
@options.offline
@options.prereleases
@options.rendering
def status(everything: bool, offline: bool, **choices: Any) -> int:
    """Show whether the template has moved, and this project's changes."""
    from syncer.hooks.health import hook_problems

    with output.progress("Comparing with the template"):
        found = Workspace(".", Options("never" if offline else "always", **choices)).status()
    if not output.wants_json():
        for template in found.templates:
            _show_template(template)
        _show_changes(found, everything=everything)
    found.notes.extend(hook_problems(Path.cwd()))
    for note in found.notes:
        output.note(note)
    listed = found.changes if output.wants_json() else []
    changes = [change_entry(one) | {"request": found.requests.get(one.change.id)} for one in listed]
    result = {
        "behind": found.behind,
        "changes": changes,
        "waivers": [entry for entry in changes if entry["waiver"]],
        "conflicts": found.conflicts,
        "waiting": found.waiting,
        "templates": [asdict(template) for template in found.templates],
        "notes": found.notes,
    }
    return output.finish(result, _next_step(found, prereleases=choices["prereleases"]))


def _show_template(template: TemplateStatus) -> None:
    newer = f"behind {template.latest}" if template.latest != template.version else "behind"
    verdict = (newer, "bold yellow") if template.behind else ("up to date", "green")
    output.say(
        (template.address, "bold"), f"  {template.version}  ", verdict, " (from the cache)" if template.cached else ""
    )
    if count := len(template.unreleased):
        output.say(f"{output.counted(count, 'commit')} upstream, not released yet:")
        for subject in template.unreleased[:_UNRELEASED_SHOWN]:
            output.say((f"  {subject}", "dim"))


def _show_changes(found: Status, *, everything: bool) -> None:
    listed = [one for one in found.changes if everything or not one.adopted or one.tag == "shared"]
    if not found.changes and not found.conflicts:
        output.say("No changes in this project.")
    elif count := len(found.changes) - len(listed):
        output.say(f"{count} change{'s were' if count > 1 else ' was'} there at adoption: `wf-sync status --all`.")
    list_changes(listed, by_file=True)
    _section("Unresolved conflicts", found.conflicts)
    _section("Updates that could not be applied", found.waiting)
    requests = {
        (one.proposal.url or one.proposal.branch, found.requests[one.change.id]): None
        for one in found.changes
        if one.proposal and one.change.id in found.requests
    }
    _section("Requests", [f"{address}  {state}" for address, state in requests])
    _section(
        "Waivers",
        [f"{one.change.required} in {one.place}: {masked(one.why)}" for one in found.changes if one.is_waiver],
    )
    output.say()


def _section(title: str, lines: list[str]) -> None:
    if lines:
        output.say((f"\n{title}", "bold"), *(f"\n  {line}" for line in lines))


def _next_step(found: Status, *, prereleases: bool) -> str:
    if found.conflicts:
        return f"Settle the conflict markers in {found.conflicts[0]}."
    if found.waiting and not found.behind:
        return output.keep_or_take(found.waiting[0])
    if found.behind or "merged, ready to pull" in found.requests.values():
        return f"`wf-sync pull{' --prereleases' if prereleases else ''}` merges the update."
    has_open = "open" in found.requests.values()
    return _next_for(found.changes) or ("Have the open request reviewed and merged." if has_open else "Nothing to do.")


def _next_for(changes: list[Tracked]) -> str | None:
    if any(one.awaits_a_tag for one in changes):
        return "`wf-sync tag` goes through the untagged changes."
    if any(one.tag == "shared" and one.state == "local" for one in changes):
        return "`wf-sync backflow` proposes the shared changes."
    return withdrawal_step(changes)


@options.command("wf-sync diff\nwf-sync diff 3fa9c1 CLAUDE.md")
@click.argument("names", nargs=-1, metavar="[ID or PATH]...")
@options.rendering
def diff(names: tuple[str, ...], **choices: Any) -> int:
    """Show how this project differs from its template, change by change."""
    changes = Workspace(".", Options(**choices)).changes(*names)
    if not output.wants_json():
        for one in changes:
            show_change(one)
    if not changes:
        output.say("No changes.")
    return output.finish(
        {"changes": [change_entry(one) for one in changes]},
        _next_for(changes) or "`wf-sync status` says where the project stands.",
    )
