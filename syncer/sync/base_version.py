"""Which commit of the template a project last took, even when its answers file no longer tells."""

import re
from collections.abc import Iterable
from dataclasses import replace

from syncer import cache
from syncer.address import local_path
from syncer.changes.renames import distinct_lines
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.answers import Answers
from syncer.project.draft import walk
from syncer.project.project import Project
from syncer.sync.recorded import RecordedFiles, last_recorded
from syncer.upstream.history import SourceHistory, distance, has_jinja
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import Version, describe, release_of, releases, stale_copy

_CANDIDATES = 6
_TAKEN_OUT = re.compile(rb"^-(?!-- (?:\"?a/|/dev/null))(.*)", re.MULTILINE)
_WIDE_CHANGE = re.compile(rb"^(?:deleted file|Binary files|--- a/copier\.|\+.*[{\[]%)", re.MULTILINE)
Lines = dict[str, set[bytes]]  # the distinct lines of each file


def base_version(project: Project, answers: Answers, mirror: Mirror, recipe: Recipe) -> tuple[Version, bool]:
    """The version, and whether it had to be recovered from the project's files."""
    name = answers.commit
    pinned = project.ledger.base_hash(answers.file, name)
    commit = mirror.resolve(pinned or name) if name else None
    if commit and name and (pinned or name not in mirror.refs.tags):
        return Version(commit, name), False
    recorded = last_recorded(project.root, answers.file)
    if commit and name and mirror.time_of(commit) < recorded.time:  # a tag on a later commit must have moved
        former = _former_place(mirror, Version(commit, name), recipe, recorded)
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


def _former_place(mirror: Mirror, tag: Version, recipe: Recipe, recorded: RecordedFiles) -> str:
    """The commit that the tag stood on when the project took it: its own, or one since the release before it."""
    own = release_of(tag.name)
    earlier = sorted((number, name) for name, number in releases(mirror).items() if own and number < own)
    previous = [f"^{mirror.refs.tags[name]}" for _, name in earlier[-1:]]
    possible = mirror.remembered("rev-list", f"{tag.commit}^@", *previous).split()
    if not possible:
        return tag.commit
    tagged_at = mirror.remembered("for-each-ref", "--format=%(taggerdate:unix)", f"refs/tags/{tag.name}")
    if tagged_at and int(tagged_at) < int(recorded.time):
        return tag.commit
    is_known_moved = bool(tagged_at) and int(tagged_at) > recorded.time

    def search() -> str:
        dropped = _dropped_lines(mirror, tag.commit, previous)
        rendered = _lines_of(render(mirror, tag, recipe)) if dropped or is_known_moved else {}
        actual = recorded.lines(rendered)
        extra = {line for path, lines in actual.items() for line in lines - rendered[path]}
        may_have_moved = is_known_moved or extra & dropped or any(map(has_jinja, dropped))
        if actual == rendered or not may_have_moved:
            return tag.commit
        return _best_former(mirror, tag, possible, recipe, recorded, is_known_moved)

    if not recorded.commit:
        return search()
    return cache.remember("bases", (tag, recipe, possible, is_known_moved, recorded.commit), search)


def _best_former(
    mirror: Mirror, tag: Version, possible: list[str], recipe: Recipe, recorded: RecordedFiles, is_known_moved: bool
) -> str:
    likely = [c for c in _likely(SourceHistory(mirror, tag.commit, only=True), recorded) if c in possible]
    likely += possible[:1]  # its sources may differ too little to rank
    renders = renders_of(mirror, [tag.commit, *likely], replace(recipe, skip_tasks=True))
    versions = {commit: _lines_of(found) for commit, found in renders.items()}
    tagged = versions.get(tag.commit) or _lines_of(render(mirror, tag, recipe))
    fitting = {c: lines for c, lines in versions.items() if _came_from(lines, tagged, recorded, is_known_moved)}
    return _nearest(fitting, recorded) if fitting else tag.commit


def _dropped_lines(mirror: Mirror, commit: str, but: list[str]) -> set[bytes]:
    """The source lines that these commits took out. Unless its date tells, only those can show that a tag moved.

    New Jinja, a deleted file or a change of settings may change any text, and so counts as a line of Jinja.
    """

    def search() -> set[bytes]:
        options = ("--format=", "--patch", "--unified=0", "--no-renames", "--diff-merges=first-parent")
        patch = mirror.text("log", *options, commit, *but).encode("utf-8", "surrogateescape")
        lines = {line.strip() for line in _TAKEN_OUT.findall(patch)} - {b""}
        return lines | {b"{{"} if _WIDE_CHANGE.search(patch) else lines

    return cache.remember("dropped-lines", (commit, but), search)


def _lines_of(rendered: Render, *, with_holes: bool = False) -> Lines:
    paths = sorted(rendered.files.keys() - rendered.owned - (set() if with_holes else rendered.holes.keys()))
    return {path: distinct_lines(rendered.files[path].data) for path in paths}


def _came_from(older: Lines, tagged: Lines, recorded: RecordedFiles, is_known_moved: bool) -> bool:
    """Whether the project has the older version's text wherever the two differ, and not by its own edits."""
    paths = [path for path in older.keys() | tagged.keys() if older.get(path) != tagged.get(path)]
    sides = [(older.get(path, set()), tagged.get(path, set()), ours) for path, ours in recorded.lines(paths).items()]
    if not sides or any((new - old) & ours or (old - new) - ours for old, new, ours in sides):
        return False
    only_older = {path: lines for path in paths if (lines := older.get(path, set()) - tagged.get(path, set()))}
    if only_older:
        return is_known_moved or _arrived_then(only_older, recorded)
    # The project only lacks lines. It could have deleted them, so that alone never shows that the tag moved.
    return is_known_moved and all(old <= ours for old, _, ours in sides) and recorded.are_from_then(paths)


def _arrived_then(text: Lines, recorded: RecordedFiles) -> bool:
    """Whether some of the text came with the version. What the project had before, it may have chosen to keep."""
    before = Git(recorded.root).maybe("rev-parse", "--verify", f"{recorded.commit}^" if recorded.commit else "HEAD")
    if not before:
        return not recorded.commit or recorded.are_from_then(text)
    return any(text[path] - held for path, held in replace(recorded, commit=before).lines(text).items())


def _likely(history: SourceHistory, recorded: RecordedFiles) -> list[str]:
    names = history.file_names()
    actual = recorded.lines(path for path in walk(recorded.root) if path.rpartition("/")[2] in names)
    text = {line for found in actual.values() for line in found}
    history.read_sources(text)
    return history.likely(text, _CANDIDATES)


def _recovered(
    history: SourceHistory, mirror: Mirror, recipe: Recipe, recorded: RecordedFiles, tagged: str | None
) -> str:
    """Of equally near versions, the tagged one, else the oldest: a base that is too old loses nothing."""
    renders = renders_of(mirror, [*filter(None, [tagged]), *(_likely(history, recorded) or history.oldest())], recipe)
    return _nearest({commit: _lines_of(found, with_holes=True) for commit, found in renders.items()}, recorded)


def _nearest(versions: dict[str, Lines], recorded: RecordedFiles) -> str:
    actual = recorded.lines({path for lines in versions.values() for path in lines})
    return min(versions, key=lambda commit: sum(distance(versions[commit].get(p, set()), actual[p]) for p in actual))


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
