"""The template's rules that the project has not pulled yet, as of the last contact."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from syncer import cache
from syncer.address import local_path
from syncer.disk import digest
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.project.listing import WELL_KNOWN
from syncer.project.root import LEDGER_FILE, answers_files
from syncer.recall.corpus import Origin, Passage, PassageLocation
from syncer.recall.passages import passages
from syncer.stamps import stamps_of, while_unchanged
from syncer.text import decode_text, lines

if TYPE_CHECKING:
    from syncer.sync.baseline import Baseline
    from syncer.upstream.mirror import Mirror
    from syncer.upstream.recipe import Render

_DOCUMENTS = "template-documents"


def offline_mirror(root: Path, answers_file: str, meanwhile: Callable[[], object] | None = None) -> "Mirror":
    from syncer.project.answers import read_answers
    from syncer.upstream.mirror import Mirror

    address = read_answers(root, answers_file).address
    return Mirror(address, root, "if-needed" if local_path(address) else "never", meanwhile)


def template_stamps(root: Path, answers_file: str, meanwhile: Callable[[], object] | None = None) -> dict[str, str]:
    """Of the answers and the mirror. A template on this machine is mirrored first, which would change the stamp."""
    found = stamps_of(root, [answers_file])
    with suppress(SyncError):  # `passages` meets the same failure, and reports it
        mirror = offline_mirror(root, answers_file, meanwhile)
        if mirror.last_contact is None:
            mirror.refresh()
        found |= stamps_of(root, [str(mirror.folder)])
    return found


def template_documents(root: Path) -> list[str]:
    """As far as is known without rendering."""
    known = [cache.load(_DOCUMENTS, (root, file)) for file in answers_files(root)]
    return [*WELL_KNOWN, *(path for _, documents in filter(None, known) for path in documents)] if known else []


class UnpulledRules:
    """Making one also brings `template_documents` up to date."""

    origin: Origin = "upstream"

    def __init__(self, root: Path) -> None:
        self._root = root
        self._renders: dict[str, tuple[Baseline, Render]] = {}
        self._watched = {file: self._refreshed(file) for file in answers_files(root)}

    def _refreshed(self, answers_file: str) -> dict[str, str]:
        """Brings the cached list of the template's documents up to date. Returns the stamps that it holds for."""
        watch, documents = partial(self._watch, answers_file), partial(self._documents, answers_file)
        return while_unchanged(_DOCUMENTS, (self._root, answers_file), watch, documents)[0]

    def _watch(self, answers_file: str) -> dict[str, str]:
        from syncer.upstream.render import load_renderer

        return stamps_of(self._root, [LEDGER_FILE]) | template_stamps(self._root, answers_file, load_renderer)

    def _documents(self, answers_file: str) -> list[str]:
        with suppress(SyncError):
            return sorted(filter(is_markdown, self._rendered(answers_file)[0].render.files))
        return []

    def stamps(self) -> dict[str, str]:
        return {file: digest(watched) for file, watched in self._watched.items()}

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

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        return lines(_body(self._rendered(name)[1], place.path))

    def note(self, name: str) -> str:
        return "upstream, not pulled yet"

    def _rendered(self, name: str) -> "tuple[Baseline, Render]":
        from syncer.project.draft import Draft
        from syncer.project.project import open_project
        from syncer.sync.offline import offline_baseline, offline_target
        from syncer.sync.options import Options

        if name not in self._renders:
            project = open_project(self._root, name)
            baseline = offline_baseline(project, project.templates[0], Draft(self._root), Options())
            self._renders[name] = baseline, offline_target(baseline)
        return self._renders[name]


def _own_lines(passage: Passage, document: list[str]) -> list[str]:
    """Without those that a lead is only shown with."""
    start = passage.place.start
    return document[start : start + max(1, passage.text.count("\n"))]


def _body(render: "Render", path: str) -> str:
    text = decode_text(render.files[path].data, path) if path in render.files else None
    return text.body if text else ""
