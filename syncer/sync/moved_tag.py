"""Whether a tag has moved since a project took it, where no ledger pins its commit."""

import re
from dataclasses import replace

from syncer import cache
from syncer.git import Git
from syncer.sync.candidates import Lines, likely_commits, lines_of, nearest_commit, renders_of
from syncer.sync.recorded import RecordedFiles
from syncer.upstream.history import SourceHistory, has_jinja
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe
from syncer.upstream.render import render
from syncer.upstream.versions import Version, release_of, releases

_TAKEN_OUT = re.compile(rb"^-(?!-- (?:\"?a/|/dev/null))(.*)", re.MULTILINE)
_WIDE_CHANGE = re.compile(rb"^(?:deleted file|Binary files|--- a/copier\.|\+.*[{\[]%)", re.MULTILINE)


def former_place(mirror: Mirror, tag: Version, recipe: Recipe, recorded: RecordedFiles) -> str:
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
        dropped = None if is_known_moved else _dropped_lines(mirror, tag.commit, previous)
        rendered = {} if dropped == set() else lines_of(render(mirror, tag, recipe))
        actual = recorded.lines(rendered)
        extra = {line for path, lines in actual.items() for line in lines - rendered[path]}
        if actual == rendered or (dropped is not None and not extra & dropped):
            return tag.commit
        return _best_former(mirror, tag, possible, recipe, recorded, is_known_moved)

    if not recorded.commit:
        return search()
    return cache.remember("bases", (tag, recipe, possible, is_known_moved, recorded.commit), search)


def _best_former(
    mirror: Mirror, tag: Version, possible: list[str], recipe: Recipe, recorded: RecordedFiles, is_known_moved: bool
) -> str:
    likely = [c for c in likely_commits(SourceHistory(mirror, tag.commit, only=True), recorded) if c in possible]
    likely += possible[:1]  # its sources may differ too little to rank
    renders = renders_of(mirror, [tag.commit, *likely], replace(recipe, skip_tasks=True))
    versions = {commit: lines_of(found) for commit, found in renders.items()}
    tagged = versions.get(tag.commit) or lines_of(render(mirror, tag, recipe))
    fitting = {c: lines for c, lines in versions.items() if _came_from(lines, tagged, recorded, is_known_moved)}
    return nearest_commit(fitting, recorded) if fitting else tag.commit


def _dropped_lines(mirror: Mirror, commit: str, but: list[str]) -> set[bytes] | None:
    """The source lines that these commits took out. Unless its date tells, only those can show that a tag moved.

    None if any text may differ: through Jinja that came or went, a deleted file, or a change of settings.
    """

    def search() -> tuple[set[bytes], bool]:
        options = ("--format=", "--patch", "--unified=0", "--no-renames", "--diff-merges=first-parent")
        patch = mirror.text("log", *options, commit, *but).encode("utf-8", "surrogateescape")
        lines = {line.strip() for line in _TAKEN_OUT.findall(patch)} - {b""}
        return lines, bool(_WIDE_CHANGE.search(patch)) or any(map(has_jinja, lines))

    lines, is_wide = cache.remember("dropped-lines", (commit, but), search)
    return None if is_wide else lines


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
