"""Tagging: choose changes by id or path, and record what they are."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from syncer.changes.privacy import trace_of
from syncer.changes.suggest import Suggestion, suggest
from syncer.errors import SyncError
from syncer.project.draft import parents, spellings
from syncer.project.ledger import Ledger, Tag, Tagged
from syncer.project.lock import locked
from syncer.project.project import open_project, project_root
from syncer.project.root import LEDGER_FILE
from syncer.proposals.news import take_in
from syncer.proposals.states import advance
from syncer.sync.baseline import Baseline
from syncer.sync.identity import own_names
from syncer.sync.opening import baselines, editing_ledger, hear_from_forge
from syncer.sync.options import Options
from syncer.sync.survey import Tracked, pattern, survey

_SHORTEST_ID = 4


@dataclass(frozen=True)
class Chosen:
    """`by_id` were named one by one; `by_path` stand in a file or folder that was named."""

    by_id: list[Tracked]
    by_path: list[Tracked]
    everything: list[Tracked]
    baselines: list[Baseline]


def choose(start: Path, options: Options, names: Sequence[str]) -> Chosen:
    """A path is read from the current folder, else from the project's root."""
    project = open_project(start, options.answers_file)
    found = baselines(project, options)
    paths = {name: spellings(project.root, start, name) for name in names}
    on_disk = (next((path for path in options if (project.root / path).is_file()), None) for options in paths.values())
    changes = survey(found, [path for path in on_disk if path and path != LEDGER_FILE])
    ids = {one.change.id: one for one in changes}
    named = {name: one for name in names if (one := _by_id(name, ids))}
    by_id = {one.change.id: one for one in named.values()}
    others = {name: spelled for name, spelled in paths.items() if name not in named}
    by_path = [one for one in _by_path(others, changes, found) if one.change.id not in by_id]
    return Chosen(list(by_id.values()), by_path, changes, found)


def _by_id(name: str, ids: dict[str, Tracked]) -> Tracked | None:
    name = name.lower()
    if name in ids:
        return ids[name]
    found = [one for key, one in ids.items() if key.startswith(name)] if len(name) >= _SHORTEST_ID else []
    if len(found) > 1:
        raise SyncError(f"Several ids start with `{name}`.", "Give the whole id.")
    return found[0] if found else None


def _by_path(names: dict[str, list[str]], changes: list[Tracked], found: list[Baseline]) -> list[Tracked]:
    """The changes in the files and folders that are named. Each name comes with the paths that it may mean."""
    if not names:
        return []
    draft = found[0].draft
    files = {path for one in changes for path in (one.place, one.change.path)}
    known = {*files, *(folder for path in files for folder in parents(path))}
    known.update(path for baseline in found for path in baseline.render.files)
    wanted: set[str | None] = set()
    for name, paths in names.items():
        path = next((path for path in paths if (draft.root / path).exists() or path in known), None)
        if path is None:
            raise SyncError(
                f"No change has the id `{name}`, and the project has no such file.",
                "Run `wf-sync status` for the current ids: a change gets a new one when its text is edited.",
            )
        wanted |= {path, draft.locate(path) if path else path}
    return [one for one in changes if wanted & {"", one.place, one.change.path, *parents(one.place)}]


def tag_chosen(chosen: Chosen, tag: Tag, why: str) -> list[Tracked]:
    return record_tags(chosen, to_be_tagged(chosen, tag), tag, why)


def to_be_tagged(chosen: Chosen, tag: Tag) -> list[Tracked]:
    """What was named by id, and the untagged changes of what was named by path. No path shares what was adopted."""
    if tag == "shared" and (fixed := next((one for one in chosen.by_id if one.fixed), None)):
        source = "it stands in a project block" if fixed.change.private else "a standing rule covers its file"
        raise SyncError(
            f"Change {fixed.change.id} is the project's own: {source}.",
            f"To share it, move it out of the block, or take the `always` record out of {LEDGER_FILE}.",
        )
    swept = [one for one in chosen.by_path if one.awaits_a_tag or (one.tag == "untagged" and tag == "project")]
    return chosen.by_id + swept


def record_tags(chosen: Chosen, changes: Sequence[Tracked], tag: Tag, why: str) -> list[Tracked]:
    """Returns the changes as they are now. Retagging one whose request was closed lets it be sent again."""
    if not changes:
        return []
    news = hear_from_forge(chosen.baselines) if any(one.proposal for one in changes) else []
    # A record may hold several changes `project`: a rule that was split, or copied.
    uses = Counter(one.record.id for one in chosen.everything if one.record)
    uses.subtract(one.record.id for one in changes if one.record)
    tagged = [replace(one, tag=tag, why=why or (one.why if one.tag == tag else "")) for one in changes]
    with editing_ledger(chosen.baselines) as ledger:
        take_in(ledger, news)
        for one in tagged:
            ledger.set_tag(_record(one), replacing=one.record.id if one.record and not uses[one.record.id] else None)
            advance(ledger, one.change.id, "retagged")
        for baseline in {one.baseline for one in changes}:
            if baseline.answers.commit and not baseline.recovered:
                ledger.set_base(baseline.answers.file, baseline.answers.commit, baseline.version.commit)
    return tagged


def _record(one: Tracked) -> Tagged:
    change, baseline = one.change, one.baseline
    earlier = one.record if one.record and one.record.tag == one.tag else Tagged(change.id, one.tag, change.path)
    return replace(
        earlier,
        id=change.id,
        path=change.path,
        why=one.why,
        answers_file=baseline.answers.file if one.tag == "shared" and baseline.others else "",
        trace=trace_of(change) if one.tag == "project" else "",
    )


def add_standing_rules(start: Path, answers_file: str | None, globs: Sequence[str], why: str) -> None:
    """Patterns are read as in .gitignore, from the project's root."""
    root = open_project(project_root(start, answers_file), answers_file).root
    with locked(root):
        ledger = Ledger(root)
        for glob in globs:
            spelled = glob.replace(os.sep, "/").removeprefix("./")
            pattern(spelled)
            ledger.add_standing_rule(spelled, why)
        ledger.save()


def suggestion(one: Tracked) -> Suggestion | None:
    baseline = one.baseline

    def only_here(path: str) -> bool:
        in_template = any(own == path or own.startswith(path.rstrip("/") + "/") for own in baseline.render.files)
        return path != one.place and os.path.lexists(baseline.project.root / path) and not in_template

    return suggest(one.change, own_names(baseline), only_here)
