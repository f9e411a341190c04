"""The files that a document brings along with `@path`."""

import os
import posixpath
import re
from collections.abc import Iterator

from syncer.formats.registry import is_markdown
from syncer.project.folder import CheckedDocument, Folder
from syncer.text import lines

ELSEWHERE = re.compile(r"(?i)[a-z][a-z0-9+.-]*:(?!\d+$)|//|~|.*[${]")  # an address, a home folder or a variable
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s，。；：、！？（）]){1,500})")
_FILE_NAME = re.compile(r"(?i)\.{1,2}/.+|.*\.(?:md[cx]?|markdown|txt|rst|json|ya?ml|toml)")


def imports(document: CheckedDocument, folder: Folder) -> Iterator[tuple[int, str]]:
    """The line and the path, from the project's root, of each import. `@name` and `@scope/package` are none."""
    for line, start, end in document.fact(_mentions) if "@" in document.body else ():
        here = posixpath.dirname(document.path)
        name = document.lines[line - 1][start:end].replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?)*\"'")
        first, slash, _ = name.partition("/")
        is_path = _FILE_NAME.fullmatch(name) or (slash and os.path.isdir(folder.root / here / first))
        if is_path and not name.startswith(("~", "/")) and not ELSEWHERE.match(name):
            yield line, posixpath.normpath(posixpath.join(here, name))


def _mentions(document: CheckedDocument) -> list[tuple[int, int, int]]:
    """The line and the columns of each word after an `@`."""
    marked = ((number, line) for number, line in enumerate(lines(document.markup), 1) if "@" in line)
    return [(number, *found.span(1)) for number, line in marked for found in _IMPORT.finditer(line)]


def with_imports(folder: Folder, paths: list[str]) -> list[CheckedDocument]:
    """The documents, and the project's Markdown files that they import, however indirectly."""
    found: dict[str, CheckedDocument] = {}
    waiting = list(paths)
    while waiting:
        if (document := folder.document(waiting.pop())) and document.path not in found:
            found[document.path] = document
            imported = (path for _, path in imports(document, folder) if os.path.isfile(folder.root / path))
            waiting += [path for path in imported if is_markdown(path) and not path.startswith("../")]
    return list(found.values())


def with_import(body: str, path: str) -> str:
    return f"{body}\n@{path}\n" if body else f"@{path}\n"
