"""Which commit of the template a project last took, even when its answers file no longer tells."""

from collections.abc import Callable, Iterable
from pathlib import Path

from syncer.changes.renames import distinct_lines
from syncer.disk import File, read_file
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
Lines = Callable[[list[str]], dict[str, set[bytes]]]  # the distinct lines of some of the project's files


def base_version(project: Project, answers: Answers, mirror: Mirror, recipe: Recipe) -> tuple[Version, bool]:
    """The version, and whether it had to be recovered from the project's files."""
    pinned = project.ledger.base_hash(answers.file, answers.commit)
    recorded = pinned or answers.commit
    commit = mirror.resolve(recorded) if recorded else None
    could_move = not pinned and answers.commit in mirror.refs.tags
    if commit and answers.commit and not could_move:
        return Version(commit, answers.commit), False
    when, read = _as_recorded(project.root, answers.file)
    if commit and answers.commit and mirror.time_of(commit) < when:  # a tag on a later commit must have moved
        return Version(commit, answers.commit), False
    followed = project.ledger.followed(answers.file)
    history = History(mirror, followed and mirror.resolve(followed))
    nearest = _nearest(project.root, history, mirror, recipe, read, commit)
    return Version(nearest, answers.commit or describe(mirror, nearest).name), nearest != commit


def _as_recorded(root: Path, answers_file: str) -> tuple[float, Lines]:
    """When the project recorded its version, and its files then: those have the fewest edits, if git has them."""
    git, saved = Git(root), (root / answers_file).stat().st_mtime
    commit, _, when = (git.maybe("log", "-1", "--format=%H %ct", "--", answers_file) or "").partition(" ")

    def committed(paths: list[str]) -> dict[str, set[bytes]]:
        blobs = git.blobs([f"{commit}:./{path}" for path in paths])
        return {path: distinct_lines(blob or b"") for path, blob in zip(paths, blobs, strict=True)}

    def on_disk(paths: list[str]) -> dict[str, set[bytes]]:
        return {path: distinct_lines((read_file(root / path) or File(b"")).data) for path in paths}

    def either(paths: list[str]) -> dict[str, set[bytes]]:
        found = committed(paths)
        return found | on_disk(list(git.ignored(path for path in paths if not found[path])))

    if commit and committed([answers_file]) == on_disk([answers_file]):
        return min(int(when), saved), either
    return saved, on_disk


def _nearest(root: Path, history: History, mirror: Mirror, recipe: Recipe, read: Lines, recorded: str | None) -> str:
    """Of equally near versions, the recorded one, else the oldest: a base that is too old loses nothing."""
    names = history.file_names()
    actual = read([path for path in walk(root) if path.rpartition("/")[2] in names])
    text = {line for found in actual.values() for line in found}
    history.read_sources(text)
    candidates = [*filter(None, [recorded]), *(history.likely(text, _CANDIDATES) or history.oldest())]
    renders = renders_of(mirror, candidates, recipe)
    paths = {path for found in renders.values() for path in found.files.keys() - found.owned}
    actual |= read(list(paths - actual.keys()))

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
