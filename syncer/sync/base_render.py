"""The base as the project got it. No answers file records the folder's name then, or what the external data was."""

import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from syncer.disk import File, digest, read_file, state_folder, write_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.sync.recorded import RecordedFiles, first_recorded, last_recorded
from syncer.text import readable
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import Version

_FOLDER, _DESTINATION = "wfsyncfolder", "wfsyncdestination"
_STAND_INS = re.compile(f"({_FOLDER}|{_DESTINATION})", re.IGNORECASE)
_MOST_TRIED = 8
_LONGEST_LINE = 1000
External = dict[str, bytes]


def base_render(mirror: Mirror, version: Version, recipe: Recipe) -> tuple[Recipe, Render]:
    """The recipe for this and later versions, and the base."""
    rendered = render(mirror, version, recipe)
    if rendered.uses_location:
        recipe, rendered = _at_first_location(mirror, version, recipe, rendered)
    if rendered.external_files:
        earlier = [replace(recipe, external=data) for data in _earlier_data(version, recipe, rendered.external_files)]
        _, rendered = _best_fit(mirror, version, (recipe, rendered), earlier, RecordedFiles(recipe.project, 0))
    return recipe, rendered


def _best_fit(
    mirror: Mirror, version: Version, first: tuple[Recipe, Render], others: list[Recipe], files: RecordedFiles
) -> tuple[Recipe, Render]:
    """The recipe whose render is nearest to the files. Of equally near ones, the earliest given."""
    from rapidfuzz.distance import Indel

    tried = [first]
    for recipe in others[:_MOST_TRIED]:
        with suppress(SyncError):
            tried.append((recipe, render(mirror, version, recipe)))
    paths = {path for _, one in tried for path in one.files if len({_text(r, path) for _, r in tried}) > 1}
    actual = {path: readable(data) for path, data in files.read(paths).items()}
    return min(tried, key=lambda one: sum(Indel.distance(_text(one[1], path), actual[path]) for path in paths))


def _text(rendered: Render, path: str) -> str:
    return readable(rendered.files[path].data) if path in rendered.files else ""


def _at_first_location(mirror: Mirror, version: Version, recipe: Recipe, rendered: Render) -> tuple[Recipe, Render]:
    """Render with stand-ins for the two names, and read what the project's files have in their place."""
    try:
        probe = render(mirror, version, replace(recipe, folder_name=_FOLDER, dst_path=_DESTINATION, skip_tasks=True))
    except SyncError:  # the template checks the name
        return recipe, rendered
    best = recipe, rendered
    for stand_in in (_FOLDER, _DESTINATION):
        for files in _oldest_first(recipe, probe, stand_in):
            if values := list(dict.fromkeys(_in_place_of(stand_in, probe, files))):
                best = _best_fit(mirror, version, best, list(_with_each(best[0], stand_in, values)), files)
                break
    return best


def _oldest_first(recipe: Recipe, probe: Render, stand_in: str) -> Iterator[RecordedFiles]:
    if any(stand_in in f"{path}\n{_text(probe, path)}".lower() for path in probe.files):
        yield from filter(None, [first_recorded(recipe.project, probe.answers_file)])
        yield last_recorded(recipe.project, probe.answers_file)


def _with_each(recipe: Recipe, stand_in: str, values: list[str]) -> Iterator[Recipe]:
    for value in values:
        if stand_in == _DESTINATION and value != recipe.dst_path:
            yield replace(recipe, dst_path=value)
        # The present name with words beside it is an edit of that line.
        elif stand_in == _FOLDER and recipe.folder not in re.split(r"[\s,:;]+", value) and value.strip("."):
            yield replace(recipe, folder_name=value)


def _in_place_of(stand_in: str, probe: Render, files: RecordedFiles) -> Iterator[str]:
    if shapes := [path for path in probe.files if stand_in in path.lower()]:
        yield from _matches(stand_in, shapes, [name for name in files.names() if name not in probe.files])
    paths = [path for path in probe.files if stand_in in _text(probe, path).lower()]
    for path, data in files.read(paths).items():
        own = _text(probe, path).split("\n")
        known = set(own)
        changed = [line for line in readable(data).split("\n") if line not in known and len(line) < _LONGEST_LINE]
        yield from _matches(stand_in, [line for line in own if stand_in in line.lower()], changed)


def _matches(stand_in: str, shapes: list[str], texts: list[str]) -> Iterator[str]:
    """What the texts have where a shape first has the stand-in. Longer shapes first, since fewer texts fit them."""
    for shape in sorted(set(shapes), key=lambda shape: (-len(shape), shape)):
        pattern = ""
        for index, part in enumerate(_STAND_INS.split(shape)):
            name = part.lower()
            if index % 2 == 0:
                pattern += re.escape(part)
            elif f"(?P<{name}>" in pattern:
                pattern += ".+"
            else:
                pattern += rf"(?P<{name}>[^/\\\0]+?)" if name == _FOLDER else f"(?P<{name}>.+?)"
        for found in filter(None, (re.fullmatch(pattern, text) for text in texts)):
            yield found[stand_in]
            if stand_in not in shape:  # a filter changed its case
                yield found[stand_in].lower()


def _earlier_data(version: Version, recipe: Recipe, paths: tuple[str, ...]) -> list[External]:
    """What the files have held since the project took this version, apart from what they hold now."""
    root, git = recipe.project, Git(recipe.project)
    now = {path: (read_file((root / path).resolve()) or File(b"")).data for path in paths}
    found = _seen_here(version, recipe, now)
    if recorded := git.maybe("log", "-1", "--format=%H", "--", str(recipe.answers_file)):
        since = (git.maybe("log", f"-{_MOST_TRIED}", "--format=%H", f"{recorded}..", "--", *paths) or "").split()
        # The data may have changed in the very commit that recorded the version.
        commits = [recorded, *since, *filter(None, [git.maybe("rev-parse", "--verify", "--quiet", f"{recorded}^")])]
        inside = [path for path in paths if (root / path).resolve().is_relative_to(root)]
        found += [now | RecordedFiles(root, 0, commit).read(inside) for commit in commits]
    return [data for index, data in enumerate(found) if data != now and data not in found[:index]]


def _seen_here(version: Version, recipe: Recipe, now: External) -> list[External]:
    """Git has no history of a file that it ignores, so remember what the last pull and each command since saw."""
    file = state_folder(recipe.project) / f"external-{digest(recipe.answers_file)[:8]}"
    seen: list[tuple[str, External]] = []
    with suppress(OSError, pickle.UnpicklingError, EOFError):
        seen = pickle.loads(file.read_bytes())
    before = [entry for entry in seen if entry[0] != version.commit][-1:]
    since = [entry for entry in seen if entry[0] == version.commit and entry[1] != now][-_MOST_TRIED // 2 :]
    if (kept := [*before, *since, (version.commit, now)]) != seen:
        with suppress(OSError):
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_file(file, File(pickle.dumps(kept), permissions=0o600))
    return [data for _, data in reversed(kept)]
