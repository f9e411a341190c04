"""Which commit of the template a project last took, even when its answers file no longer tells."""

from syncer.address import local_path
from syncer.errors import SyncError
from syncer.project.answers import Answers
from syncer.project.project import Project
from syncer.sync.candidates import likely_commits, lines_of, nearest_commit, renders_of
from syncer.sync.moved_tag import former_place
from syncer.sync.recorded import RecordedFiles, last_recorded
from syncer.upstream.history import SourceHistory
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe
from syncer.upstream.render import render
from syncer.upstream.versions import Version, describe, release_of, releases, stale_copy


def base_version(project: Project, answers: Answers, mirror: Mirror, recipe: Recipe) -> tuple[Version, bool]:
    """The version, and whether it had to be recovered from the project's files."""
    name = answers.commit
    pinned = project.ledger.base_hash(answers.file, name)
    commit = mirror.resolve(pinned or name) if name else None
    if commit and name and (pinned or name not in mirror.refs.tags):
        return Version(commit, name), False
    recorded = last_recorded(project.root, answers.file)
    if commit and name and mirror.time_of(commit) < recorded.time:  # a tag on a later commit must have moved
        former = former_place(mirror, Version(commit, name), recipe, recorded)
        return Version(former, name), former != commit
    followed = project.ledger.followed(answers.file)
    tip = followed and mirror.resolve(followed)
    if name and not commit and _is_stale(mirror, name, recorded.time, tip, is_pinned=bool(pinned)):
        raise stale_copy(mirror, name, f"set `_commit` in {answers.file} to the version before it")
    nearest = _recovered(SourceHistory(mirror, tip), mirror, recipe, recorded, commit)
    return Version(nearest, name or describe(mirror, nearest).name), nearest != commit


def _is_stale(mirror: Mirror, name: str, recorded_at: float, tip: str | None, *, is_pinned: bool) -> bool:
    """Whether the template has yet to get the version that it lacks. A rewritten history would have moved past it."""
    if mirror.contact == "never" or mirror.unreachable or not mirror.refs.head:
        return False  # it is our cache that is behind
    own, highest = release_of(name), max(releases(mirror).values(), default=None)
    if own and highest and own != highest:
        return own > highest
    folder = local_path(mirror.url)
    if folder and (folder / ".git").exists() and not is_pinned:
        return False  # Copier gives a checkout's uncommitted files a commit that it then throws away
    newest = mirror.remembered("log", "-1", "--format=%ct", "--tags", tip or mirror.refs.head)
    return int(newest) < int(recorded_at)


def _recovered(
    history: SourceHistory, mirror: Mirror, recipe: Recipe, recorded: RecordedFiles, tagged: str | None
) -> str:
    """Of equally near versions, the tagged one, else the oldest: a base that is too old loses nothing."""
    commits = [*filter(None, [tagged]), *(likely_commits(history, recorded) or history.oldest())]
    if not commits:
        raise SyncError(f"The template {mirror.address} has no commit.", "Commit its files first.")
    # If none renders, one is tried again for its error.
    renders = renders_of(mirror, commits, recipe) or {
        commits[-1]: render(mirror, describe(mirror, commits[-1]), recipe)
    }
    return nearest_commit({commit: lines_of(found, with_holes=True) for commit, found in renders.items()}, recorded)
