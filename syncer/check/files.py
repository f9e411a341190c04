"""Which rule looks at which file."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from syncer.agents import AGENT_FOLDERS, INSTRUCTION_FILES, is_personal
from syncer.check import agents, content, endings, repeats
from syncer.check.accepted import is_accepted
from syncer.check.finding import Finding
from syncer.check.links import Links
from syncer.formats.history import CONTEXT_FILE
from syncer.formats.registry import is_markdown
from syncer.limits import LimitError
from syncer.project.folder import Folder
from syncer.project.imports import with_imports
from syncer.project.listing import WELL_KNOWN
from syncer.text import decode_text


def workflow_documents(folder: Folder, managed: Collection[str], own: Collection[str]) -> list[str]:
    """The template's Markdown, and those of the project's `own` files that agents are told to read."""
    found = [*WELL_KNOWN, *filter(is_markdown, managed)]
    found += [path for path in own if path.startswith(AGENT_FOLDERS) or _is_instructions(path)]
    return sorted(filter(folder.place, set(found)))


def _is_instructions(path: str) -> bool:
    """A personal file, such as CLAUDE.local.md, need not travel."""
    name = posixpath.basename(path)
    return (name in INSTRUCTION_FILES or path in INSTRUCTION_FILES) and not is_personal(path)


def check_files(
    folder: Folder, named: list[str], managed: Collection[str], shipped: Mapping[str, str]
) -> Iterator[Finding]:
    """`named` are the workflow documents, `managed` the template's files, and `shipped` its own text of some."""
    return (one for one in _findings(folder, named, managed, shipped) if not is_accepted(one, folder))


def _findings(
    folder: Folder, named: list[str], managed: Collection[str], shipped: Mapping[str, str]
) -> Iterator[Finding]:
    documents = with_imports(folder, named)
    paths = sorted(document.path for document in documents)
    yield from (Finding("unreadable", path, 1, reason) for path, reason in list(folder.unreadable.items()))
    links = Links(folder)
    for document in documents:
        yield from content.in_document(document, folder.root)
        yield from endings.crlf(document.path, folder.data(document.path))
        yield from links.broken_links(document)
        yield from links.broken_imports(document) if document.path != CONTEXT_FILE else ()
    for path in {place for place in map(folder.place, managed) if place} - {*paths, *folder.unreadable}:
        yield from _other_file(folder, path)
    markdown = list(filter(is_markdown, paths))
    if pinned := [path for path in markdown if path in managed] or markdown:
        yield from endings.lf_pin(folder, pinned, shipped.get(endings.ATTRIBUTES_FILE, ""))
    yield from repeats.loaded_twice(folder, named)
    yield from agents.past_codex_cap(folder, named)
    yield from agents.hidden_agents_files(folder, named, shipped)


def _other_file(folder: Folder, path: str) -> Iterator[Finding]:
    data = folder.data(path)
    try:
        text = decode_text(data, path)
    except LimitError as error:
        yield Finding("unreadable", path, 1, str(error))
        return
    if text:
        yield from endings.crlf(path, data)
        yield from content.conflict_markers(path, text.body)
    if text and path.startswith(AGENT_FOLDERS):
        yield from content.secrets(path, text.body, folder.facts)
        yield from content.hidden_text(path, text.body, text.body)
