"""Where the project keeps each of the template's files: at its own path, behind a link, or under a new name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath

from syncer.changes.renames import distinct_lines, match_renames
from syncer.disk import File, read_file
from syncer.git import Git
from syncer.project.draft import Draft, walk
from syncer.sync.moved_rules import moved_by_project
from syncer.upstream.history import distance

_SIZE_FACTOR = 4
_DISTINCTIVE_LINES = 3


def find_places(files: Mapping[str, File], draft: Draft) -> dict[str, str]:
    """A file is left out if a link takes it out of the project, or to another of the template's files."""
    claims: defaultdict[str, list[str]] = defaultdict(list)
    for path, file in files.items():
        if place := draft.locate(path, follow=not file.link):
            is_edited = (ours := draft.read(place)) and ours.data != file.data
            moved = moved_by_project(place, file, partial(_read_inside, draft)) if is_edited else None
            claims[moved or place].append(path)
    places = {_owner(place, paths, files, draft): place for place, paths in claims.items()}
    gone = {path: files[path].data for path, place in places.items() if draft.read(place) is None}
    renamed = _renamed(gone, dict(_look_alikes(gone, claims, draft)), Git(draft.root)) if gone else {}
    # A line or two could stand in any file, so so short a file is followed only if it kept its name.
    return places | {
        old: new
        for old, new in renamed.items()
        if len(distinct_lines(gone[old])) >= _DISTINCTIVE_LINES or PurePosixPath(old).name == PurePosixPath(new).name
    }


def _read_inside(draft: Draft, path: str) -> File | None:
    is_inside = not path.startswith(("/", "../")) and draft.locate(path) == path
    return draft.read(path) if is_inside else None


def _renamed(gone: Mapping[str, bytes], candidates: dict[str, bytes], git: Git) -> dict[str, str]:
    """A look-alike is not the file if git ignores it and not the file, or if the project had both at once."""
    ignored = git.ignored([*gone, *candidates]) if candidates else set()
    while True:
        renamed = match_renames(gone, (e for e in candidates.items() if e[0] not in ignored or ignored & gone.keys()))
        bystanders = [new for old, new in renamed.items() if _stood_beside(git, old, new)]
        if not bystanders:
            return renamed
        for path in bystanders:
            del candidates[path]


def _stood_beside(git: Git, old: str, new: str) -> bool:
    deletion = git.maybe("log", "-1", "--format=%H", "--diff-filter=D", "--no-renames", "--", old)
    listed = git.maybe("ls-tree", "-z", "--name-only", f"{deletion}^" if deletion else "HEAD", "--", old, new)
    return {old, new} <= set((listed or "").split("\0"))


def _owner(place: str, paths: list[str], files: Mapping[str, File], draft: Draft) -> str:
    if len(paths) == 1 or (ours := draft.read(place)) is None:
        return paths[0]
    actual = distinct_lines(ours.data)
    return min(paths, key=lambda path: (distance(distinct_lines(files[path].data), actual), path != place))


def _look_alikes(gone: Mapping[str, bytes], taken: Mapping[str, object], draft: Draft) -> Iterator[tuple[str, bytes]]:
    """The project's own files that are of the same type as a missing one, and of about its size."""
    sizes: defaultdict[str, list[int]] = defaultdict(list)
    for path, data in gone.items():
        sizes[_suffix(path)].append(len(data))
    ranges = {suffix: (min(found) / _SIZE_FACTOR, max(found) * _SIZE_FACTOR) for suffix, found in sizes.items()}
    for path in walk(draft.root):
        if (span := ranges.get(_suffix(path))) and path not in taken:
            file = read_file(draft.root / path) if span[0] <= (draft.root / path).lstat().st_size <= span[1] else None
            if file and not file.link:
                yield path, file.data


def _suffix(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""
