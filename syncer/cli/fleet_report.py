"""The tables and summaries of a fleet run."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from syncer.cli import output
from syncer.cli.diffs import show_diff
from syncer.fleet.rows import Row, Touched
from syncer.text import first_few

Namer = Callable[[str], str]


def short_names(paths: Sequence[str]) -> Namer:
    """Names projects from the folder that holds them all. Addresses stay as they are."""
    parents = [Path(path).parent for path in paths]
    if not all(parent.is_absolute() for parent in parents) or len({parent.anchor for parent in parents}) != 1:
        return str
    top = os.path.commonpath(parents)
    return lambda path: Path(path).relative_to(top).as_posix()


def fleet_command(name: str, roots: Sequence[Path]) -> str:
    return f"`{shlex.join(['wf-sync', 'fleet', name, *map(str, roots)])}`"


def report_status(rows: list[Row], roots: Sequence[Path]) -> int:
    name = short_names([row.path for row in rows])
    columns = ("Project", "Version", "Behind", "Untagged", "Proposed", "Conflicts", "Waived")
    output.table(columns, ([name(row.path), *_standing(row)] for row in rows))
    show_remarks(rows, name)
    next_step = "Nothing to do."
    if any(row.behind for row in rows):
        next_step = f"{fleet_command('pull', roots)} merges the updates."
    elif any(row.counts and row.counts.untagged for row in rows):
        next_step = f"{fleet_command('harvest', roots)} finds the changes that projects share."
    return _finish(rows, _trouble_step(rows) or next_step)


def _standing(row: Row) -> list[str]:
    if row.counts is None:
        return ["", row.result]
    numbers = (row.counts.untagged, row.counts.proposed, len(row.conflicts), row.counts.waived)
    return [row.version, "yes" if row.behind else "no", *(str(number or "-") for number in numbers)]


def report_pull(rows: list[Row], *, dry_run: bool, committed: bool, in_place: bool) -> int:
    if not rows:
        output.say("This shard has no project.")
        return output.finish({"projects": []}, "Nothing to do.")
    name = short_names([row.path for row in rows])
    output.table(("Project", "Version", "Result", "Files"), ([name(row.path), *_movement(row)] for row in rows))
    if not output.wants_json():
        show_diffs(rows, name)
    show_remarks(rows, name)
    if dry_run:
        next_step = output.AFTER_DRY_RUN if any(row.behind for row in rows) else _trouble_step(rows)
    else:
        next_step = _trouble_step(rows) or _after_pulling(rows, committed=committed, in_place=in_place)
    return _finish(rows, next_step or "Nothing to do.")


def _after_pulling(rows: list[Row], *, committed: bool, in_place: bool) -> str | None:
    results = {row.result for row in rows}
    if "pushed" in results:
        return "Open a request for each pushed branch, or merge it."
    if "proposed" in results:
        return "Review and merge the requests."
    # A project that is `current` may still have a new version in its answers file.
    if "updated" in results or (in_place and any(row.version != row.latest for row in rows)):
        review = "Push the commits." if committed else "Review and commit each project."
        return f"{review} `wf-sync undo` in a project takes its pull back."
    return None


def _trouble_step(rows: list[Row]) -> str | None:
    if any(row.error for row in rows):
        return "Mend what failed, then run again."
    if conflicted := next((row for row in rows if row.conflicts), None):
        place = f"on the branch {conflicted.branch} of" if conflicted.branch else "in"
        return f"Settle the conflicts {place} {conflicted.path}, then commit. `wf-sync status` there says how."
    return None


def show_diffs(rows: list[Row], name: Namer) -> None:
    holders: dict[Touched, list[str]] = defaultdict(list)
    for row in rows:
        for file in row.files:
            if file.diff:
                holders[file].append(name(row.path))
    for file, names in holders.items():
        output.say((f"\n{', '.join(names)}: {file.action} {file.path}", "bold magenta"))
        show_diff(file.diff)


def _movement(row: Row) -> list[str]:
    version = f"{row.version} → {row.latest}" if row.version != row.latest else row.version
    actions = Counter(file.action for file in row.files)
    return [version, row.result, ", ".join(f"{count} {action}" for action, count in sorted(actions.items()))]


def show_remarks(rows: list[Row], name: Namer) -> None:
    """What does not fit in a table. Something that holds for many projects is said once."""
    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        for remark in _remarks(row):
            remarks[remark].append(name(row.path))
    if remarks:
        output.say()
    for (text, style), names in remarks.items():
        output.say((f"{', '.join(names) if style else first_few(names)}: ", "bold"), (text, style))


def _remarks(row: Row) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    if row.error:
        yield row.error, "red"
    if row.conflicts:
        yield f"Conflicts in {', '.join(row.conflicts)}.", "red"
    if running := [file.path for file in row.files if file.runs_code]:
        yield code_warning(running), "yellow"
    yield from ((f"Kept {file.path}: {file.note}.", "yellow") for file in row.files if file.action == "kept")
    yield from ((note, "") for note in (*row.notes, row.url) if note)


def code_warning(paths: Sequence[str]) -> str:
    return f"These run code or grant permissions, so read them: {', '.join(paths)}."


def entry(row: Row) -> dict[str, Any]:
    found = asdict(row)
    return {**(found.pop("counts") or {}), **found}


def _finish(rows: list[Row], next_step: str) -> int:
    results = Counter(row.result for row in rows)
    tally = ", ".join(f"{count} {result}" for result, count in results.most_common())
    output.say(f"\n{output.counted(len(rows), 'project')}: {tally}.")
    projects = [entry(row) for row in rows] if output.wants_json() else []
    return output.finish({"projects": projects}, next_step, look=any(row.needs_a_person for row in rows))
