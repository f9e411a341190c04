"""How a change is shown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from syncer.cli import output
from syncer.cli.diffs import show_diff
from syncer.hazards.secrets import masked, masked_lines

if TYPE_CHECKING:
    from syncer.sync.survey import Tracked

_TAG_STYLES = {"untagged": "yellow", "shared": "green", "project": "blue", "adopted": "dim"}


def _labels(one: Tracked) -> list[output.Part]:
    state_style = "dim" if one.state == "local" else "bold"
    tag = "adopted" if one.adopted and one.tag == "untagged" else one.tag
    return [(one.change.id, "cyan"), (f"  {tag:8}", _TAG_STYLES[tag]), (f"  {one.state:8}", state_style)]


def scope_note(scope: Sequence[str]) -> str:
    return masked(f"  under {' › '.join(scope)}") if scope else ""


def list_changes(changes: Sequence[Tracked], *, by_file: bool = False) -> None:
    """One line each."""
    place = None
    for one, summary in zip(changes, masked_lines([one.change.summary for one in changes]), strict=True):
        if by_file and one.place != place:
            place = one.place
            output.say((f"\n{place}", "bold"))
        output.say("  ", *_labels(one), f"  {summary}", one_line=True)


def show_change(one: Tracked) -> None:
    place = f"  {one.place}:{one.change.line}", "bold"
    why = f"  {masked(one.why)}" if one.why else "", "dim"
    output.say(*_labels(one), place, (scope_note(one.change.scope), "dim"), why)
    if one.change.kind != "edit":
        output.say(one.change.summary)
    if one.change.diff:
        show_diff(one.change.diff)
    output.say()


def change_entry(one: Tracked) -> dict[str, Any]:
    return {
        "id": one.change.id,
        "path": one.place,
        "line": one.change.line,
        "kind": one.change.kind,
        "scope": one.change.scope,
        "tag": one.tag,
        "adopted": one.adopted,
        "why": one.why,
        "state": one.state,
        "diff": one.change.diff,
        "branch": one.proposal.branch if one.proposal else None,
        "url": (one.proposal.url or None) if one.proposal else None,
        "required": one.change.required,
        "waiver": one.is_waiver,
    }


def withdrawal_step(changes: list[Tracked]) -> str | None:
    for one in changes:
        if one.proposal and one.is_withdrawn:
            return (
                f"{one.change.id} is no longer shared, but is still in {one.proposal.url or one.proposal.branch}. "
                "`wf-sync backflow` rebuilds that if other changes are in it; otherwise close it and delete its branch."
            )
    return None
