"""The template's rules that the project has not pulled yet, as of the last contact."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from syncer import cache
from syncer.disk import digest
from syncer.documents.markdown import is_markdown
from syncer.documents.text import decode_text, lines
from syncer.errors import SyncError
from syncer.memory.listing import WELL_KNOWN, stamp
from syncer.memory.recall.passages import Passage, Place, passages
from syncer.memory.recall.shelf import Origin
from syncer.project.root import LEDGER_FILE, answers_files

if TYPE_CHECKING:
    from syncer.sync.baseline import Baseline
    from syncer.upstream.recipe import Render

_Known = dict[str, tuple[str, list[str]]]  # for each answers file: its stamp, and the template's documents


def template_documents(root: Path) -> list[str]:
    """As far as is known without rendering."""
    known: _Known = cache.load("template-documents", str(root)) or {}
    listed = [path for _, paths in known.values() for path in paths]
    return [*WELL_KNOWN, *listed] if answers_files(root) else []


class Unpulled:
    origin: Origin = "upstream"

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps = {file: self._stamp(file) for file in answers_files(root)}
        self._renders: dict[str, tuple[Baseline, Render]] = {}

    def _stamp(self, answers_file: str) -> str:
        from syncer.memory.offline import offline_mirror
        from syncer.project.answers import read_answers

        listing = ""
        with suppress(SyncError):  # `passages` meets the same failure, and reports it
            listing = offline_mirror(read_answers(self._root, answers_file), self._root).listing
        return digest(listing, *(stamp(str(self._root / name)) for name in (answers_file, LEDGER_FILE)))

    def learn_documents(self) -> None:
        """Keep `template_documents` current."""
        known: _Known = cache.load("template-documents", str(self._root)) or {}
        if {file: stamped for file, (stamped, _) in known.items()} != self._stamps:
            known = {file: (stamped, self._documents(file)) for file, stamped in self._stamps.items()}
            cache.store("template-documents", str(self._root), known)

    def _documents(self, name: str) -> list[str]:
        with suppress(SyncError):
            return sorted(filter(is_markdown, self._rendered(name)[0].render.files))
        return []

    def stamps(self) -> dict[str, str]:
        return self._stamps

    def passages(self, name: str) -> list[Passage]:
        baseline, new = self._rendered(name)
        old = baseline.render
        changed = [p for p in new.files if is_markdown(p) and p not in new.owned and new.files[p] != old.files.get(p)]
        if not changed:
            return []
        had = {line.strip() for path in filter(is_markdown, old.files) for line in lines(_body(old, path))}
        found = (passage for path in changed for passage in passages(path, _body(new, path)))
        shown = {path: lines(_body(new, path)) for path in changed}
        return [one for one in found if not had >= {line.strip() for line in _own_lines(one, shown[one.place.path])}]

    def lines(self, name: str, place: Place) -> list[str]:
        return lines(_body(self._rendered(name)[1], place.path))

    def _rendered(self, name: str) -> "tuple[Baseline, Render]":
        from syncer.memory.offline import offline_baseline, offline_target
        from syncer.project.draft import Draft
        from syncer.project.project import open_project
        from syncer.sync.options import Options

        if name not in self._renders:
            project = open_project(self._root, name)
            baseline = offline_baseline(project, project.templates[0], Draft(self._root), Options())
            self._renders[name] = baseline, offline_target(baseline)
        return self._renders[name]


def _own_lines(passage: Passage, document: list[str]) -> list[str]:
    """Without those that a lead is only shown with."""
    start = passage.place.start
    return document[start : start + passage.text.count("\n")]


def _body(render: "Render", path: str) -> str:
    text = decode_text(render.files[path].data, path) if path in render.files else None
    return text.body if text else ""
