"""The template's rules that the project has not pulled yet, as of the last contact."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from syncer import cache
from syncer.disk import digest
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.project.listing import WELL_KNOWN
from syncer.project.root import LEDGER_FILE, answers_files
from syncer.recall.corpus import Origin
from syncer.recall.passages import Passage, PassageLocation, passages
from syncer.stamps import is_unchanged, stamps_of
from syncer.text import decode_text, lines

if TYPE_CHECKING:
    from syncer.sync.baseline import Baseline
    from syncer.upstream.recipe import Render


@dataclass(frozen=True)
class _TemplateDocuments:
    """What a search needs to know of one, kept so that it need not be read each time."""

    watched: dict[str, str]  # the stamps of the answers, the ledger and the mirror
    documents: list[str]


def _known(root: Path) -> dict[str, _TemplateDocuments]:
    """By answers file."""
    return cache.load("template-documents", str(root)) or {}


def template_documents(root: Path) -> list[str]:
    """As far as is known without rendering."""
    listed = [path for template in _known(root).values() for path in template.documents]
    return [*WELL_KNOWN, *listed] if answers_files(root) else []


class UnpulledRules:
    """Making one also brings `template_documents` up to date."""

    origin: Origin = "upstream"

    def __init__(self, root: Path) -> None:
        self._root = root
        self._renders: dict[str, tuple[Baseline, Render]] = {}
        known = _known(root)
        current = {file: template for file, template in known.items() if is_unchanged(template.watched)}
        self._templates = {file: current.get(file) or self._read(file) for file in answers_files(root)}
        if self._templates != known:
            cache.store("template-documents", str(root), self._templates)

    def _read(self, answers_file: str) -> _TemplateDocuments:
        from syncer.project.answers import read_answers
        from syncer.upstream.mirror import Mirror

        watched, documents = [answers_file, LEDGER_FILE], []
        with suppress(SyncError):  # `passages` meets the same failure, and reports it
            watched.append(str(Mirror(read_answers(self._root, answers_file).address, self._root).folder))
            documents = sorted(filter(is_markdown, self._rendered(answers_file)[0].render.files))
        return _TemplateDocuments(stamps_of(self._root, watched), documents)

    def stamps(self) -> dict[str, str]:
        return {file: digest(template.watched) for file, template in self._templates.items()}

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
