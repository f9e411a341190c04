"""Pull in a clone of each repository, and open or update one request there."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from syncer.address import local_path
from syncer.disk import cache_folder, move_own_folders
from syncer.errors import SyncError, as_failure
from syncer.fleet import request_text
from syncer.fleet.clone import BRANCH, Clone
from syncer.fleet.contact import narrowed, uses
from syncer.fleet.discover import projects_under
from syncer.fleet.listing import Listed
from syncer.fleet.rows import Result, Row, failed, pull_one, row_of
from syncer.fleet.workers import Parallelism, run_all
from syncer.forge.api import ForgeError, pauses
from syncer.forge.base import Forge, Request
from syncer.sync.options import Options
from syncer.sync.status import status


def pull_repositories(
    listed: Sequence[Listed], options: Options, parallelism: Parallelism, *, dry_run: bool
) -> list[Row]:
    """One row for each project: a repository may hold several."""
    work = partial(_update, options=options, dry_run=dry_run)
    done = run_all(work, listed, parallelism, lambda one, error: [failed(one.name, error)])
    return [row for rows in done for row in rows]


def _update(listed: Listed, run: Path, *, options: Options, dry_run: bool) -> list[Row]:
    pauses.folder = run / "rate-limits"
    with TemporaryDirectory(dir=run, ignore_cleanup_errors=True) as scratch:
        # Renders and undo points are kept by the project's path, which no later run will have.
        move_own_folders(cache=run / "cache", state=Path(scratch, "state"))
        shutil.rmtree(cache_folder() / "renders", ignore_errors=True)
        clone = Clone(listed, Path(scratch, "clone"))
        projects = _Projects(clone, options, run)
        roots = list(projects_under(clone.folder))
        if not roots:
            raise SyncError(
                f"There is no project on {clone.default_branch}: no folder has a Copier answers file.",
                "Attach it with `wf-sync adopt TEMPLATE`, or take it off the list.",
            )
        rows = [projects.pull(root) for root in roots if uses(root, options.only)]
        rows = rows or [Row(".", "skipped", notes=["It does not use that template."])]
        if any(row.has_update for row in rows):
            rows = _propose(clone, projects, rows, dry_run=dry_run)
    return [replace(row, path=listed.name if row.path == "." else f"{listed.name}/{row.path}") for row in rows]


def _propose(clone: Clone, projects: "_Projects", rows: list[Row], *, dry_run: bool) -> list[Row]:
    had_conflicts = any(row.conflicts for row in rows)
    if clone.has_commits_of_others():
        clone.continue_branch()
        continued = [projects.carry_on(row) for row in rows]
        rows, is_new = [row for row, _ in continued], any(wrote for _, wrote in continued)
    else:
        is_new = not clone.repeats_branch()
    if dry_run or not any(row.has_update for row in rows):
        return _marked(rows, "behind")
    # A request that has nothing to do with conflicts stays as ready as people made it.
    draft = any(row.conflicts for row in rows) or (False if is_new or had_conflicts else None)
    return _publish(clone, rows, is_new=is_new, draft=draft)


def _publish(clone: Clone, rows: list[Row], *, is_new: bool, draft: bool | None) -> list[Row]:
    try:
        declined = _declined(clone.publisher.forge, rows)
    except ForgeError as error:  # a push reopens nothing, and the next run opens the request
        if is_new:
            clone.push(request_text.subject(rows))
        return _without_request(rows, error)
    if declined:
        note = f"{declined.url} was closed unmerged, so no request is opened until there is a newer version."
        return [_left_behind(row, note) if row.has_update else row for row in rows]
    if is_new:
        clone.push(request_text.subject(rows))
    title, body = request_text.title(rows), request_text.body(rows)
    try:
        opened = clone.publisher.request(BRANCH, clone.default_branch, title, body, draft=draft)
    except SyncError as error:
        return _without_request(rows, error)
    by_hand = f"Merge its branch {BRANCH} with git." if local_path(clone.publisher.address) else opened.by_hand
    return _marked(rows, "proposed" if opened.url else "pushed", by_hand, branch=BRANCH, url=opened.url)


def _declined(forge: Forge | None, rows: list[Row]) -> Request | None:
    if forge is None or forge.find(BRANCH):
        return None
    return next((one for one in forge.declined(BRANCH) if request_text.offers_the_same(one, rows)), None)


def _without_request(rows: list[Row], error: SyncError) -> list[Row]:
    return _marked(rows, "pushed", branch=BRANCH, error=f"{BRANCH} is pushed, but has no request. {error}")


def _left_behind(row: Row, note: str) -> Row:
    return replace(row, result="behind", behind=True, conflicts=[], files=[], notes=[note])


def _marked(rows: list[Row], result: Result, note: str = "", **fields: Any) -> list[Row]:
    """The default branch stays behind until the request is merged."""

    def mark(row: Row) -> Row:
        notes = [*row.notes, note] if note else row.notes
        return replace(row, result="conflict" if row.conflicts else result, behind=True, notes=notes, **fields)

    return [mark(row) if row.has_update else row for row in rows]


@dataclass(frozen=True)
class _Projects:
    """The projects in one clone. Their rows have paths relative to it."""

    clone: Clone
    options: Options
    run: Path

    def pull(self, root: Path) -> Row:
        path = root.relative_to(self.clone.folder).as_posix()
        try:
            pulled = pull_one(root, self.run, self.options)
            self.clone.stage(root / written for written in pulled.written)
            return replace(row_of(pulled, dry_run=False), path=path)
        except Exception as error:
            return Row(path, "failed", error=str(as_failure(error)).replace(f"{self.clone.folder}{os.sep}", ""))

    def carry_on(self, row: Row) -> tuple[Row, bool]:
        """Pull on top of what people made of the update branch. Gives the row as it is now, and whether that wrote."""
        if not row.has_update:
            return row, False
        root = self.clone.folder / row.path
        unsettled = status(root, replace(narrowed(root, self.options), contact="if-needed"))
        if unsettled.conflicts:
            held = ", ".join(template.version for template in unsettled.templates)
            return replace(row, result="conflict", conflicts=unsettled.conflicts, latest=held), False
        again = self.pull(root)
        if again.error:
            return again, False
        files = {file.path: file for file in row.files} | {f.path: f for f in again.files if f.diff or f.runs_code}
        result: Result = "conflict" if again.conflicts else "updated"
        return replace(row, result=result, conflicts=again.conflicts, files=[*files.values()]), again.has_update
