"""Tagging: choose changes by id or path, and record what they are."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from syncer.changes.suggest import Suggestion, suggest
from syncer.errors import SyncError
from syncer.project.draft import inside, parents
from syncer.project.ledger import Ledger, Tag, Tagged
from syncer.project.lock import locked
from syncer.project.project import open_project, project_root
from syncer.project.root import LEDGER_FILE
from syncer.sync.baseline import baselines
from syncer.sync.identity import own_names
from syncer.sync.options import Options
from syncer.sync.requests import still_open
from syncer.sync.survey import Tracked, pattern, survey
from syncer.text import decode_text

_SHORTEST_ID = 4


@dataclass(frozen=True)
class Chosen:
    """`by_id` were named one by one; `by_path` stand in a file or folder that was named."""

    by_id: list[Tracked]
    by_path: list[Tracked]
    everything: list[Tracked]


def choose(start: Path, options: Options, names: Sequence[str]) -> Chosen:
    """A path is read from the current folder, else from the project's root."""
    project = open_project(start, options.answers_file)
    found = baselines(project, options)
    paths = {name: _spellings(project.root, start, name) for name in names}
    on_disk = (next((path for path in options if (project.root / path).is_file()), None) for options in paths.values())
    changes = survey(found, [path for path in on_disk if path and path != LEDGER_FILE])
    by_id: dict[str, Tracked] = {}
    by_path: dict[str, Tracked] = {}
    ids = {one.change.id: one for one in changes}
    known = {name for one in changes for path in (one.place, one.change.path) for name in (path, *parents(path))}
    known.update(path for baseline in found for path in baseline.render.files)
    for name in names:
        if named := _by_id(name, ids):
            by_id[named.change.id] = named
            continue
        path = next((path for path in paths[name] if (project.root / path).exists() or path in known), None)
        if path is None:
            raise SyncError(
                f"No change has the id `{name}`, and the project has no such file.",
                "Run `wf-sync status` for the current ids: a change gets a new one when its text is edited.",
            )
        places = {path, found[0].draft.locate(path) if path else path}
        by_path |= {
            one.change.id: one
            for one in changes
            if not path or places & {one.place, one.change.path} or one.place.startswith(f"{path}/")
        }
    return Chosen(list(by_id.values()), [one for key, one in by_path.items() if key not in by_id], changes)


def _spellings(root: Path, start: Path, name: str) -> list[str]:
    candidates = (Path(os.path.normpath(folder / name)) for folder in (start.resolve(), root))
    return [path for found in candidates if (path := inside(root, found.parent.resolve() / found.name)) is not None]


def _by_id(name: str, ids: dict[str, Tracked]) -> Tracked | None:
    name = name.lower()
    if name in ids:
        return ids[name]
    found = [one for key, one in ids.items() if key.startswith(name)] if len(name) >= _SHORTEST_ID else []
    if len(found) > 1:
        raise SyncError(f"Several ids start with `{name}`.", "Give the whole id.")
    return found[0] if found else None


def tag_chosen(chosen: Chosen, tag: Tag, why: str) -> list[Tracked]:
    """Tag what was named by id, and the untagged changes of what was named by path. Returns what was tagged."""
    if tag == "shared" and (fixed := next((one for one in chosen.by_id if one.fixed), None)):
        source = "it stands in a project block" if fixed.change.private else "a standing rule covers its file"
        raise SyncError(
            f"Change {fixed.change.id} is the project's own: {source}.",
            f"To share it, move it out of the block, or take the `always` record out of {LEDGER_FILE}.",
        )
    whole = [one for one in chosen.by_path if one.tag == "untagged"]
    record_tags(chosen.by_id, tag, why, whole_files=whole)
    return chosen.by_id + whole


def record_tags(changes: Iterable[Tracked], tag: Tag, why: str, *, whole_files: Sequence[Tracked] = ()) -> None:
    """Retagging a change whose request was closed lets it be sent again."""
    everything = [*changes, *whole_files]
    if not everything:
        return
    project = everything[0].baseline.project
    for baseline in {id(one.baseline): one.baseline for one in everything if one.proposal}.values():
        still_open(baseline)
    bare = {
        one.place for one in {one.place: one for one in whole_files}.values() if tag == "shared" and _ends_bare(one)
    }
    with locked(project.root):
        ledger = Ledger(project.root)
        for one in everything:
            baseline, change = one.baseline, one.change
            meant_for = (
                baseline.answers.file if change.kind == "new" and baseline.answers.file != ".copier-answers.yml" else ""
            )
            reason = why or (one.why if one.tag == tag else "")
            wording = one.record.wording if one.record and one.record.tag == tag else ""
            tagged = Tagged(change.id, tag, change.path, reason, meant_for, one.place in bare, wording)
            ledger.set_tag(tagged, replacing=one.record.id if one.record else None)
            if (sent := project.ledger.proposal(change.id)) and sent.state == "declined":
                ledger.drop_proposal(change.id)
            if baseline.answers.commit and not baseline.recovered:
                ledger.set_base(baseline.answers.file, baseline.answers.commit, baseline.version.commit)
        ledger.save()


def _ends_bare(one: Tracked) -> bool:
    ours = one.baseline.draft.read(one.place)
    text = decode_text(ours.data, one.place) if ours else None
    return bool(text and not text.final_newline and not text.crlf and not text.bom)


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
