"""The pages in the templates' `lessons/` folders. They are read from the mirror, and copied into no project."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from syncer import cache
from syncer.address import local_path
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.git import Git
from syncer.project.root import answers_files
from syncer.recall.corpus import Origin
from syncer.recall.passages import Passage, PassageLocation, passages, with_what_follows, without_secrets
from syncer.stamps import is_unchanged, stamps_of
from syncer.text import decode, lines, why_not_text

PAGES_FOLDER = "lessons"
_READ_TOGETHER = 200


@dataclass(frozen=True)
class _PageList:
    """Of one template. A page's name is its blob, a space and its path."""

    watched: dict[str, str]  # the stamps of the answers and the mirror
    mirror: str = ""
    pulled: list[str] = field(default_factory=list)  # at the project's version
    newest: list[str] = field(default_factory=list)  # on the default branch, as of the last contact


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
        body = self._body(name)
        return with_what_follows(passages(_path(name), body), body)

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


def _page_list(root: Path, answers_file: str) -> _PageList:
    key = str(root), answers_file
    known: _PageList | None = cache.load("pages", key)
    if not known or not is_unchanged(known.watched):
        known = _listed(root, answers_file)
        cache.store("pages", key, known)
    return known


def _listed(root: Path, answers_file: str) -> _PageList:
    from syncer.project.answers import read_answers
    from syncer.upstream.mirror import Mirror

    watched = [answers_file]
    try:
        answers = read_answers(root, answers_file)
        mirror = Mirror(answers.address, root, "if-needed" if local_path(answers.address) else "never")
        watched.append(str(mirror.folder))
        commits = [mirror.resolve(answers.commit) if answers.commit else None, mirror.refs.head]
        trees = [mirror.text("ls-tree", "-r", "-z", one, "--", f"{PAGES_FOLDER}/") if one else "" for one in commits]
    except SyncError:  # the search for unpulled rules meets the same failure, and reports it
        return _PageList(stamps_of(root, watched))
    return _PageList(stamps_of(root, watched), str(mirror.folder), *map(_names, trees))


def _names(tree: str) -> list[str]:
    """Of the plain Markdown files: no links."""
    entries = (entry.partition("\t") for entry in tree.split("\0") if entry.startswith("100"))
    return [f"{details.split()[2]} {path}" for details, _, path in entries if is_markdown(path)]
