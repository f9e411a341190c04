"""The process that `hook start` leaves behind. It alone renders, and contacts a template: at most once a day."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from syncer.address import local_path
from syncer.agents import AGENT_FOLDERS
from syncer.errors import SyncError
from syncer.hooks.summary import StatusSummary, current_summary, is_due
from syncer.project.draft import Draft
from syncer.project.project import Project, open_project
from syncer.project.root import LEDGER_FILE, answers_files
from syncer.recall.search import prepare
from syncer.stamps import stamps_of
from syncer.sync.offline import offline_baseline, with_or_without_tasks
from syncer.sync.options import Options
from syncer.sync.status import status
from syncer.upstream.mirror import Mirror


def work(root: Path) -> None:
    """The hook waits a moment for the first summary, so that comes before anything that could wait on a network."""
    try:
        project = open_project(root)
        mirrors = [Mirror(answers.address, root) for answers in project.templates]
    except (SyncError, OSError):
        StatusSummary(stamps_of(root, [*answers_files(root), LEDGER_FILE]), []).store(root)
        return
    for mirror in mirrors:
        if local_path(mirror.url) and mirror.last_contact is None:
            _refresh_daily(mirror)
    _look(project, mirrors)
    for mirror in mirrors:
        _refresh_daily(mirror)
    _look(open_project(root), mirrors)
    prepare(root)


def _attempt(mirror: Mirror) -> Path:
    return mirror.folder.with_suffix(".tried")


def _refresh_daily(mirror: Mirror) -> None:
    """A failed try counts too, or a laptop with no network would try at every start."""
    if is_due(str(_attempt(mirror))):
        mirror.folder.parent.mkdir(parents=True, exist_ok=True)
        _attempt(mirror).touch()
        with suppress(SyncError):
            mirror.refresh()


def _look(project: Project, mirrors: list[Mirror]) -> None:
    root = project.root
    if current_summary(root):
        return
    attempts = [str(_attempt(mirror)) for mirror in mirrors]
    records = [*(answers.file for answers in project.templates), LEDGER_FILE, *(str(one.folder) for one in mirrors)]
    watched = stamps_of(root, records)
    try:
        watched |= stamps_of(root, _compared(project))
        found = with_or_without_tasks(Options("never"), lambda options: status(root, options))
    except (SyncError, OSError):
        StatusSummary(watched, attempts).store(root)
        return
    moved = any(one.behind and one.latest != one.version for one in found.templates)
    untagged = sum(one.awaits_a_tag for one in found.changes)
    StatusSummary(watched, attempts, moved, found.behind and not moved, untagged, len(found.conflicts)).store(root)


def _compared(project: Project) -> Iterator[str]:
    """The files that status reads, and the folders in which a new one would count as a change."""
    draft = Draft(project.root)
    for answers in project.templates:
        baseline = offline_baseline(project, answers, draft, Options())
        yield from (*baseline.render.files.keys() - baseline.render.owned, *baseline.places.values())
    yield from (tagged.path for tagged in project.ledger.tags())
    yield ".gitignore"
    for top in AGENT_FOLDERS:
        yield top
        for folder, folders, names in os.walk(project.root / top):
            if ".git" in (*folders, *names):  # a worktree
                folders.clear()
            else:
                yield from (os.path.join(folder, name) for name in (*folders, *names))


if __name__ == "__main__":
    work(Path(sys.argv[1]))
