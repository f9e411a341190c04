"""The process that a hook leaves behind. It alone renders, pulls, and contacts a template."""

import os
import posixpath
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from syncer.address import local_path
from syncer.agents import AGENT_FOLDERS, INSTRUCTION_FILES, agent_folder, is_about_the_project
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.hooks import news
from syncer.hooks.arrival import arrive
from syncer.hooks.following import templates_of
from syncer.hooks.summary import MOVED, StatusSummary, current_summary, ref_files
from syncer.project.draft import Draft
from syncer.project.folder import Folder
from syncer.project.imports import with_imports
from syncer.project.lock import Busy
from syncer.project.project import Project, open_project
from syncer.project.root import LEDGER_FILE, answers_files
from syncer.recall.search import prepare
from syncer.stamps import stamps_of
from syncer.sync.automatic import switches_folder
from syncer.sync.offline import offline_baseline, with_or_without_tasks
from syncer.sync.options import Options
from syncer.sync.status import status
from syncer.sync.survey import Tracked
from syncer.upstream.foreign_code import run_no_code
from syncer.upstream.mirror import Mirror


def work(root: Path, *, online: bool) -> None:
    """The hook waits a moment for the pull and the summary, so they come before anything that uses a network."""
    run_no_code()
    try:
        project = open_project(root)
        mirrors = [Mirror(answers.address, root) for answers in project.templates]
    except (SyncError, OSError):
        StatusSummary(stamps_of(root, [*answers_files(root), LEDGER_FILE])).store(root)
        return
    local = [mirror for mirror in mirrors if local_path(mirror.url)]
    refs = (path for mirror in local for path in ref_files(local_path(mirror.url) or Path()))
    sources = stamps_of(root, [str(switches_folder()), *refs])
    summary = current_summary(root)
    if not summary or not online:
        _refresh_local(root, local)
        summary = _look(root, sources, is_left=arrive(root))
    if online and (remote := [mirror for mirror in mirrors if mirror not in local]):
        for mirror in remote:
            with suppress(SyncError):
                mirror.refresh()
        _after_contact(root, remote, sources, summary)
    prepare(root)


def _refresh_local(root: Path, mirrors: list[Mirror]) -> None:
    """The hook is waiting, so a mirror that another process is filling is left to the next prompt."""
    for mirror in mirrors:
        try:
            mirror.refresh(patience=0)
        except Busy:
            news.set_due(root)
        except SyncError:
            continue


def _after_contact(root: Path, remote: list[Mirror], sources: dict[str, str], before: StatusSummary) -> None:
    """The session is under way by now. So the pull is left to its next prompt, when the agent is between turns."""
    reached = {mirror.url: mirror for mirror in remote if not mirror.unreachable}
    moved = [one for one in templates_of(root) if not one.is_local and one.has_moved]
    automatic = [one for one in moved if one.is_automatic]
    unconfirmed = [one for one in automatic if one.requests is None]
    for one in unconfirmed:
        if one.mirror.url in reached:
            one.confirm(reached[one.mirror.url])
            news.set_due(root)
    now = current_summary(root) or _look(root, sources, is_left=bool(automatic))
    is_stranded = any(one.mirror.url not in reached for one in unconfirmed)
    if now.moved and (is_stranded or not (before.moved or automatic)):
        news.post(root, [f"wf-sync: {MOVED}"])


def _look(root: Path, sources: dict[str, str], *, is_left: bool) -> StatusSummary:
    templates = templates_of(root)
    records = [LEDGER_FILE, *(name for one in templates for name in (one.answers.file, str(one.mirror.folder)))]
    summary = StatusSummary(sources | stamps_of(root, records), not all(one.is_local for one in templates), is_left)
    try:
        summary.watched.update(stamps_of(root, _compared(templates[0].project)))
        found = with_or_without_tasks(Options("never"), lambda options: status(root, options))
    except (SyncError, OSError):  # such as a template that renders only with its extensions
        summary = replace(summary, moved=any(one.has_moved for one in templates))
    else:
        moved = any(one.behind and one.latest != one.version for one in found.templates)
        summary = replace(
            summary,
            moved=moved,
            restorable=found.behind and not moved,
            untagged=_untagged_rules(root, found.changes),
            conflicts=len(found.conflicts),
        )
    summary.store(root)
    return summary


def _untagged_rules(root: Path, changes: list[Tracked]) -> int:
    """Those in rule files, and not those in a scaffold's code or manual."""
    paths = [one.place for one in changes if one.awaits_a_tag]
    imported = {document.path for document in with_imports(Folder(root), list(INSTRUCTION_FILES))} if paths else set()
    return sum(_is_rule_file(path) or (path in imported and not is_about_the_project(path)) for path in paths)


def _is_rule_file(path: str) -> bool:
    if agent_folder(path) or posixpath.basename(path) in INSTRUCTION_FILES:
        return True
    return is_markdown(path) and "/" not in path and not is_about_the_project(path)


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
    work(Path(sys.argv[1]), online=sys.argv[2] == "online")
