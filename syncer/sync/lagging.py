"""Files whose base is an older version than the answers file says.

An update that could not be applied waits in the ledger. A file that git ignores does not travel with the answers file,
so each checkout remembers which version its own have taken.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from syncer.agents import agent_folder
from syncer.changes.renames import distinct_lines
from syncer.disk import File, digest, read_file, state_folder, write_file
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.formats.yaml_files import load_yaml
from syncer.git import Git
from syncer.project.ledger import Ledger
from syncer.text import readable
from syncer.upstream.history import distance
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import describe

_VERSIONS_TRIED = 8


class Taken(NamedTuple):
    """A version as a file took it."""

    commit: str
    answers: dict[str, Any]


def _record(root: Path, answers_file: str) -> Path:
    return state_folder(root) / "taken" / digest(answers_file)[:20]


def _last_taken(root: Path, answers_file: str) -> Taken | None:
    with suppress(OSError, ValueError, TypeError):
        return Taken(*json.loads(_record(root, answers_file).read_bytes()))
    return None


def _store(path: Path, taken: Taken) -> None:
    with suppress(OSError):  # the next run then looks for the nearest version
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(path, File(json.dumps([taken.commit, taken.answers], default=str).encode()))


def note_pull(root: Path, answers_file: str, taken: Taken, *, is_undoable: bool) -> None:
    """This checkout's ignored files have taken the version. What they had before is kept for `undo`."""
    record = _record(root, answers_file)
    if is_undoable:
        record.with_suffix(".before").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            record.replace(record.with_suffix(".before"))
    _store(record, taken)


def note_undo(root: Path) -> None:
    records = _record(root, "").parent
    for record in [path for path in records.glob("*") if not path.suffix]:
        before = record.with_suffix(".before")
        before.replace(record) if before.exists() else record.unlink()


def with_lagging_files(base: Render, mirror: Mirror, commit: str, recipe: Recipe, ledger: Ledger) -> Render:
    """The base, with each such file as it last took it, or without it if it never did. The same object if none lags."""
    lagging: dict[str, Render | None] = dict(_ignored_files(base, mirror, commit, recipe))
    for path, (old_commit, answers) in ledger.waiting(base.answers_file).items():
        lagging[path] = (
            _render(mirror, recipe, Taken(old_commit, {**recipe.answers, **answers})) if old_commit else None
        )
    if not lagging:
        return base
    files, holes = dict(base.files), dict(base.holes)
    for path, older in lagging.items():
        files.pop(path, None)
        holes.pop(path, None)
        if older and path in older.files:
            files[path] = older.files[path]
            holes.update({path: older.holes[path]} if path in older.holes else {})
    return replace(base, files=files, holes=holes, lagging=frozenset(lagging))


def _render(mirror: Mirror, recipe: Recipe, taken: Taken) -> Render | None:
    with suppress(SyncError):
        if commit := mirror.resolve(taken.commit):
            return render(mirror, describe(mirror, commit), replace(recipe, answers=taken.answers))
    return None


def _ignored_files(base: Render, mirror: Mirror, commit: str, recipe: Recipe) -> dict[str, Render | None]:
    root, now = recipe.project, Taken(commit, json.loads(json.dumps(dict(recipe.answers), default=str)))
    last = _last_taken(root, base.answers_file)
    if last == now:
        return {}
    ignored = Git(root).ignored(base.files.keys() - base.owned)
    older = _render(mirror, recipe, last) if last and ignored else None
    ignored |= Git(root).ignored(older.files.keys() - base.files.keys() - older.owned) if older else set()
    found = dict.fromkeys(ignored, older) if older else _guessed(base, mirror, recipe, ignored)
    lagging = {
        path: version
        for path, version in found.items()
        if base.files.get(path) not in (read_file(root / path), version and version.files.get(path))
        or (path not in base.files and read_file(root / path))
    }
    if not lagging and (ignored or last):
        _store(_record(root, base.answers_file), now)
    return lagging


def _guessed(base: Render, mirror: Mirror, recipe: Recipe, ignored: set[str]) -> dict[str, Render | None]:
    """In a checkout that is new to us, a missing rule file was never there. Any other is of the nearest version,
    unless it has no line of that.
    """
    actual = {path: read_file(recipe.project / path) for path in ignored}
    found: dict[str, Render | None] = {
        path: None for path, file in actual.items() if not file and (is_markdown(path) or agent_folder(path))
    }
    edited = {path: distinct_lines(file.data) for path, file in actual.items() if file and file != base.files[path]}
    earlier = (_render(mirror, recipe, taken) for taken in (_recorded_versions(recipe.project, base) if edited else ()))
    versions = [base, *filter(None, earlier)]
    for path, own in edited.items():
        having = ((distance(distinct_lines(one.files[path].data), own), one) for one in versions if path in one.files)
        nearest = min(having, key=lambda entry: entry[0])[1]
        found[path] = nearest if own & distinct_lines(nearest.files[path].data) else None
    return found


def _recorded_versions(root: Path, base: Render) -> list[Taken]:
    """What the answers file has said in this repository's history, the latest first."""
    git, file = Git(root), base.answers_file
    commits = (git.maybe("log", f"-{_VERSIONS_TRIED}", "--format=%H", "--", file) or "").split()
    found = []
    for saved in git.blobs([f"{commit}:./{file}" for commit in commits]) if commits else ():
        with suppress(SyncError):
            if isinstance(data := load_yaml(readable(saved or b""), file), dict) and data.get("_commit"):
                found.append(Taken(str(data["_commit"]), {k: v for k, v in data.items() if not str(k).startswith("_")}))
    return found
