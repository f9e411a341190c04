"""Which commit of the template a project last took, even when its answers file no longer tells."""

from collections.abc import Callable, Iterable
from pathlib import Path

from syncer.changes.renames import distinct_lines
from syncer.disk import read_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.answers import Answers
from syncer.project.draft import walk
from syncer.project.project import Project
from syncer.upstream.history import History, distance
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import Version, describe

_CANDIDATES = 6
Lines = Callable[[str], set[bytes]]  # a project file's distinct lines


def base_version(project: Project, answers: Answers, mirror: Mirror, recipe: Recipe) -> tuple[Version, bool]:
    """The version, and whether it had to be recovered from the project's files."""
    pinned = project.ledger.base_hash(answers.file, answers.commit)
    recorded = pinned or answers.commit
    commit = mirror.resolve(recorded) if recorded else None
    read: Lines | None = _on_disk(project.root)
    if commit and answers.commit:
        is_tag = not pinned and answers.commit in mirror.refs.tags
        read = _as_recorded_if_tag_moved(project.root, answers.file, mirror, commit) if is_tag else None
    if read is None and commit and answers.commit:
        return Version(commit, answers.commit), False
    followed = project.ledger.followed(answers.file)
    history = History(mirror, followed and mirror.resolve(followed))
    nearest = _nearest(project.root, history, mirror, recipe, read or _on_disk(project.root), commit)
    return Version(nearest, answers.commit or describe(mirror, nearest).name), nearest != commit


def _on_disk(root: Path) -> Lines:
    return lambda path: distinct_lines(file.data) if (file := read_file(root / path)) else set()


def _as_recorded_if_tag_moved(root: Path, answers_file: str, mirror: Mirror, commit: str) -> Lines | None:
    """A tag whose commit is no older than the answers that name it may have moved. Then give the files of that time."""
    git = Git(root)
    recording, _, when = (git.maybe("log", "-1", "--format=%H %ct", "--", answers_file) or "").partition(" ")
    made = mirror.time_of(commit)
    saved = (root / answers_file).stat().st_mtime
    if made > saved:
        return _on_disk(root)
    if not recording or made < int(when):
        return None
    (committed,) = git.blobs([f"{recording}:./{answers_file}"])
    if distinct_lines(committed or b"") != _on_disk(root)(answers_file):  # updated since, and not committed yet
        return None
    return lambda path: distinct_lines(git.blobs([f"{recording}:./{path}"])[0] or b"")


def _nearest(root: Path, history: History, mirror: Mirror, recipe: Recipe, read: Lines, recorded: str | None) -> str:
    """Of equally near versions, the recorded one, else the oldest: a base that is too old loses nothing."""
    names = history.file_names()
    actual = {path: read(path) for path in walk(root) if path.rpartition("/")[2] in names}
    text = {line for found in actual.values() for line in found}
    history.read_sources(text)
    candidates = [*filter(None, [recorded]), *(history.likely(text, _CANDIDATES) or history.oldest())]
    renders = renders_of(mirror, candidates, recipe)
    paths = {path for found in renders.values() for path in found.files.keys() - found.owned}
    actual |= {path: read(path) for path in paths - actual.keys()}

    def total_distance(commit: str) -> float:
        files = renders[commit].files
        return sum(distance(distinct_lines(files[p].data) if p in files else set(), actual[p]) for p in paths)

    return min(renders, key=total_distance)


def renders_of(mirror: Mirror, commits: Iterable[str], recipe: Recipe) -> dict[str, Render]:
    """Those of the commits that render with the project's answers. At least one must."""
    renders = {}
    failure = SyncError(f"The template {mirror.address} has no commit.", "Commit its files first.")
    for commit in dict.fromkeys(commits):
        try:
            renders[commit] = render(mirror, describe(mirror, commit), recipe)
        except SyncError as error:
            failure = error
    if not renders:
        raise failure
    return renders
