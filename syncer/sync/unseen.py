"""A recovered base may be newer than the true one. What it has that the project never had is no deletion of theirs."""

from dataclasses import replace
from pathlib import Path

from syncer.disk import File, read_file
from syncer.documents.data import data_format
from syncer.documents.diff import hunks
from syncer.documents.text import decode_text, lines
from syncer.git import Git
from syncer.upstream.recipe import Render


def without_unseen(render: Render, root: Path, answers_file: str, made: int) -> Render:
    """The base less the files and lines that the project's git history never held, so that they arrive as new.

    `made` is the time of the base's commit. One from before the project recorded its version cannot be too new.
    """
    git = Git(root)
    recorded = git.maybe("log", "-1", "--format=%ct", "--", answers_file)
    if not recorded or made < int(recorded):
        return render
    files = dict(render.files)
    for path, file in render.files.items():
        ours = read_file(root / path)
        if path in render.holes or path in render.owned or (ours and ours.data == file.data):
            continue
        history = git.maybe("log", "--format=%H", "--patch", "--unified=0", "--no-ext-diff", "--", path) or ""
        if ours is None and not history:
            del files[path]
        elif ours and history and not data_format(path):
            files[path] = _without_lines(path, file, ours, {line[1:].strip() for line in history.split("\n")})
    return replace(render, files=files)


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
