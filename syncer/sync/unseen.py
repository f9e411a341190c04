"""Take out of a recovered base what the project never had, since that base may be newer than the true one."""

from dataclasses import replace

from syncer.diff import hunks
from syncer.disk import File, read_file
from syncer.formats.registry import DATA_FORMATS, format_of
from syncer.git import Git
from syncer.text import decode_text, lines, readable
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import describe


def without_unseen(base: Render, mirror: Mirror, commit: str, recipe: Recipe) -> Render:
    """The base less the files and lines that the project cannot have had, so that they arrive as new.

    It can have had what its own git history holds, and what the template had before the project recorded its version.
    """
    root, git, answers_file = recipe.project, Git(recipe.project), base.answers_file
    committed = git.maybe("log", "-1", "--format=%ct", "--", answers_file)
    recorded = int(committed or (root / answers_file).stat().st_mtime)
    if mirror.time_of(commit) < recorded:
        return base
    earlier = {} if committed else _files_before(mirror, commit, recorded, recipe)
    if not committed and not earlier:
        return base
    files = dict(base.files)
    for path in base.files.keys() - base.holes.keys() - base.owned:
        file, ours = base.files[path], read_file(root / path)
        if ours and ours.data == file.data:
            continue
        seen = _lines_seen(git, path, earlier.get(path, File(b"")))
        if ours is None and not seen:
            del files[path]
        elif ours and (seen or earlier) and format_of(path) not in DATA_FORMATS:
            files[path] = _without_lines(path, file, ours, seen)
    return replace(base, files=files)


def _lines_seen(git: Git, path: str, earlier: File) -> set[str]:
    history = git.maybe("log", "--format=%H", "--patch", "--unified=0", "--no-ext-diff", "--", path) or ""
    committed = {line[1:].strip() for line in history.splitlines()}
    return committed | {line.strip() for line in readable(earlier.data).splitlines()}


def _files_before(mirror: Mirror, commit: str, time: int, recipe: Recipe) -> dict[str, File]:
    ancestors = ("rev-list", "-1", "--first-parent", f"{commit}^@")
    found = mirror.text(*ancestors, f"--before={time}") or mirror.text(*ancestors)
    return render(mirror, describe(mirror, found), recipe).files if found else {}


def _without_lines(path: str, file: File, ours: File, seen: set[str]) -> File:
    base, mine = decode_text(file.data, path), decode_text(ours.data, path)
    if not (base and mine):
        return file
    kept = lines(base.body)
    for hunk in reversed(hunks(kept, lines(mine.body))):
        if hunk.new_start == hunk.new_end and not any(
            ln.strip() in seen for ln in kept[hunk.start : hunk.end] if ln.strip()
        ):
            del kept[hunk.start : hunk.end]
    return replace(file, data=base.encode("".join(kept)))
