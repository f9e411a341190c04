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
    here = posixpath.dirname(document.path)
    for number, line in enumerate(lines(document.markup) if "@" in document.body else (), 1):
        for found in _IMPORT.finditer(line):
            name = found[1].replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?)*\"'")
            first, slash, _ = name.partition("/")
            is_path = _FILE_NAME.fullmatch(name) or (slash and os.path.isdir(folder.root / here / first))
            if is_path and not name.startswith(("~", "/")) and not ELSEWHERE.match(name):
                yield number, posixpath.normpath(posixpath.join(here, name))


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
