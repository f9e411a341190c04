"""Versions of a template that a project's files may have come from, and the nearest of them."""

from collections.abc import Iterable
from contextlib import suppress

from syncer.changes.renames import distinct_lines
from syncer.errors import SyncError
from syncer.project.draft import walk
from syncer.sync.recorded import RecordedFiles
from syncer.upstream.history import SourceHistory, distance
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import describe

_CANDIDATES = 6

Lines = dict[str, set[bytes]]  # the distinct lines of each file


def likely_commits(history: SourceHistory, recorded: RecordedFiles) -> list[str]:
    names = history.file_names()
    actual = recorded.lines(path for path in walk(recorded.root) if path.rpartition("/")[2] in names)
    text = {line for found in actual.values() for line in found}
    history.read_sources(text)
    return history.likely(text, _CANDIDATES)


def renders_of(mirror: Mirror, commits: Iterable[str], recipe: Recipe) -> dict[str, Render]:
    """Those of the commits that render with the project's answers."""
    renders = {}
    for commit in dict.fromkeys(commits):
        with suppress(SyncError):
            renders[commit] = render(mirror, describe(mirror, commit), recipe)
    return renders


def lines_of(rendered: Render, *, with_holes: bool = False) -> Lines:
    paths = sorted(rendered.files.keys() - rendered.owned - (set() if with_holes else rendered.holes.keys()))
    return {path: distinct_lines(rendered.files[path].data) for path in paths}


def nearest_commit(versions: dict[str, Lines], recorded: RecordedFiles) -> str:
    actual = recorded.lines({path for lines in versions.values() for path in lines})
    return min(versions, key=lambda commit: sum(distance(versions[commit].get(p, set()), actual[p]) for p in actual))
