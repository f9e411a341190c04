"""Take out of a recovered base what the project never had, since that base may be newer than the true one."""

from dataclasses import replace

from syncer.diff import hunks
from syncer.disk import File, read_file
from syncer.formats.data import DATA_FORMATS
from syncer.formats.registry import format_of
from syncer.git import Git
from syncer.text import decode_text, lines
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
    files = dict(base.files)
    for path, file in base.files.items() if committed or earlier else ():
        ours = read_file(root / path)
        if path in base.holes or path in base.owned or (ours and ours.data == file.data):
            continue
        history = git.maybe("log", "--format=%H", "--patch", "--unified=0", "--no-ext-diff", "--", path) or ""
        seen = {line[1:].strip() for line in history.splitlines()}
        seen |= {line.strip() for line in earlier.get(path, File(b"")).data.decode("utf-8", "replace").splitlines()}
        if ours is None and not seen:
            del files[path]
        elif ours and (seen or earlier) and format_of(path) not in DATA_FORMATS:
            files[path] = _without_lines(path, file, ours, seen)
    return replace(base, files=files)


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
