"""The pages in the templates' `lessons/` folders. They are read from the mirror, and copied into no project."""

import shlex
from pathlib import Path
from typing import NamedTuple

from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.git import Git
from syncer.project.root import answers_files
from syncer.recall.corpus import Origin, Passage, PassageLocation
from syncer.recall.passages import passages, without_secrets
from syncer.recall.unpulled import offline_mirror, template_stamps
from syncer.stamps import while_unchanged
from syncer.text import decode, lines, why_not_text

PAGES_FOLDER = "lessons"
_READ_TOGETHER = 200


class _PageList(NamedTuple):
    """Of one template. A page's name is its blob, a space and its path."""

    mirror: str
    pulled: list[str]  # at the project's version
    newest: list[str]  # on the default branch, as of the last contact


class TemplatePages:
    origin: Origin = "page"

    def __init__(self, root: Path) -> None:
        lists = [_page_list(root, file) for file in answers_files(root)]
        self._mirrors = {name: one.mirror for one in lists for name in (*one.pulled, *one.newest)}
        self._read: dict[str, bytes | None] = {}
        self.pulled = {name for one in lists for name in one.pulled}

    def stamps(self) -> dict[str, str]:
        return dict.fromkeys(self._mirrors, "committed")

    def passages(self, name: str) -> list[Passage]:
        if name not in self._read:  # where one is new, those after it often are too
            names = [other for other, mirror in self._mirrors.items() if mirror == self._mirrors[name]]
            self._load(names[names.index(name) :][:_READ_TOGETHER])
        return passages(_path(name), self._body(name), is_story=True)

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        return lines(self._body(name))

    def note(self, name: str) -> str:
        return "a page of the template" if name in self.pulled else "a page of the template, not pulled yet"

    def whole(self, path: str) -> str:
        """As the project has pulled it, or else the newest."""
        for name in self._mirrors:
            if _path(name) in (path, f"{PAGES_FOLDER}/{path}"):
                return "".join(without_secrets(self._body(name)))
        raise SyncError(
            f"The template has no page {path}.", "`wf-sync recall WORDS` finds pages, and gives their paths."
        )

    def _load(self, names: list[str]) -> None:
        mirror = self._mirrors[names[0]]
        blobs = Git(Path(mirror), {"GIT_DIR": mirror}).blobs([name.partition(" ")[0] for name in names])
        self._read = dict(zip(names, blobs, strict=True))

    def _body(self, name: str) -> str:
        if name not in self._read:
            self._load([name])
        data = self._read[name] or b""
        if reason := why_not_text(data):
            raise SyncError(f"The page {_path(name)} is {reason}.", "Mend it in the template.")
        return decode(data, _path(name)).body


def page_command(path: str) -> str:
    return shlex.join(["wf-sync", "recall", "--page", path])


def _path(name: str) -> str:
    return name.partition(" ")[2]


def _page_list(root: Path, file: str) -> _PageList:
    return while_unchanged("pages", (root, file), lambda: template_stamps(root, file), lambda: _listed(root, file))[1]


def _listed(root: Path, answers_file: str) -> _PageList:
    from syncer.project.answers import read_answers

    try:
        mirror, pulled = offline_mirror(root, answers_file), read_answers(root, answers_file).commit
        commits = [mirror.resolve(pulled) if pulled else None, mirror.refs.head]
        trees = [mirror.text("ls-tree", "-r", "-z", one, "--", f"{PAGES_FOLDER}/") if one else "" for one in commits]
    except SyncError:  # the search for unpulled rules meets the same failure, and reports it
        return _PageList("", [], [])
    return _PageList(str(mirror.folder), *map(_names, trees))


def _names(tree: str) -> list[str]:
    """Of the plain Markdown files: no links."""
    entries = (entry.partition("\t") for entry in tree.split("\0") if entry.startswith("100"))
    return [f"{details.split()[2]} {path}" for details, _, path in entries if is_markdown(path)]
