"""Links and `@` imports that lead nowhere."""

import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from syncer.check.finding import Finding
from syncer.disk import digest
from syncer.formats.registry import is_markdown
from syncer.project.draft import inside
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import ELSEWHERE, imports
from syncer.text import lines

_TARGET = r"(?:<(?P<spaced>[^<>\n]{1,500})>|(?P<bare>(?:\\.|[^\s()\\]|\([^\s()]{0,200}\)){1,500}+))"
_TITLE = r"""(?:[ \t]+["'(][^\n]{0,300}?["')])?[ \t]*"""
_INLINE = rf"(?<!\\)!?\[(?P<text>(?:[^\[\]]|\[[^\[\]]{{0,200}}\]){{0,500}}+)\]\( ?{_TARGET}{_TITLE}\)"
_DEFINITION = rf"^ {{0,3}}\[(?!\^)[^\[\]]{{1,200}}\]:[ \t]*(?=\S*[./]){_TARGET}{_TITLE}$"
_LINE_NUMBER = re.compile(r"(?::\d+){1,2}$")
_NAMED_ANCHOR = re.compile(r"""(?:\b(?:id|name)=["']|\{#)([^"'}\s]{1,200})""")


def _local_links(document: CheckedDocument) -> list[tuple[int, int, int]]:
    """The line and the columns of each link's target that is no web address."""
    marked = ((number, line) for number, line in enumerate(lines(document.markup), 1) if "]" in line)
    return [
        (number, *found.span("spaced" if found["spaced"] else "bare"))
        for number, line in marked
        for found in (*re.finditer(_INLINE, line), *re.finditer(_DEFINITION, line))
        if not ELSEWHERE.match(_unescaped(found["spaced"] or found["bare"]))
    ]


def _unescaped(target: str) -> str:
    return html.unescape(re.sub(r"\\(\W)", r"\1", target))


def _shown(target: str) -> str:
    from syncer.hazards.secrets import masked

    return masked(target)


class Links:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._top = os.path.join(folder.top, "")
        self._names: dict[str, set[str]] = {}
        self._existing: dict[str, bool] = {}

    def broken_imports(self, document: CheckedDocument) -> Iterator[Finding]:
        for line, path in imports(document, self._folder):
            if not self._exists(os.path.normpath(self._folder.root / path)):
                message = f"The import of {_shown(path)} finds no such file. Mend the path, or put it in backticks."
                yield Finding("broken-import", document.path, line, message)

    def broken_links(self, document: CheckedDocument) -> Iterator[Finding]:
        for line, start, end in document.fact(_local_links) if "]" in document.body else ():
            target = _unescaped(document.lines[line - 1][start:end])
            if fault := self._fault(document, target):
                message = f"The link to {_shown(target)} finds no such {fault}. Mend or remove it."
                yield Finding("broken-link", document.path, line, message)

    def unlinked(self, document: CheckedDocument) -> str:
        """The document, with only the text of each inline link that is broken."""

        def plain(link: re.Match[str]) -> str:
            target = _unescaped(link["spaced"] or link["bare"])
            return link["text"] if not ELSEWHERE.match(target) and self._fault(document, target) else link[0]

        broken = {one.line for one in self.broken_links(document)}
        numbered = enumerate(document.lines, 1)
        return "".join(re.sub(_INLINE, plain, line) if at in broken else line for at, line in numbered)

    def _linked_file(self, document: CheckedDocument, target: str) -> str:
        name = _LINE_NUMBER.sub("", unquote(target.partition("#")[0].partition("?")[0]))
        own = os.path.join(self._folder.root, document.path)
        start = self._folder.top if name.startswith("/") else os.path.dirname(own)
        return os.path.normpath(os.path.join(start, name.lstrip("/")) if name else own)

    def _fault(self, document: CheckedDocument, target: str) -> str | None:
        path, anchor = self._linked_file(document, target), unquote(target.partition("#")[2])
        if not self._is_below_top(path):  # a neighbouring checkout, or a page of the forge
            return None
        if not self._exists(path):
            return "file"
        return None if re.fullmatch(r"|top|L\d.*", anchor) or self._has_anchor(Path(path), anchor) else "heading"

    def _is_below_top(self, path: str) -> bool:
        return path.startswith(self._top) and path != self._top

    def _exists(self, path: str) -> bool:
        """In this very letter case, which some disks do not mind and the next machine will."""
        if path not in self._existing:
            parent, name = os.path.split(path)
            self._existing[path] = os.path.exists(path) and (
                not self._is_below_top(path)
                or (self._exists(parent) and normalize("NFC", name) in self._names_in(parent))
            )
        return self._existing[path]

    def _names_in(self, folder: str) -> set[str]:
        if folder not in self._names:
            self._names[folder] = {normalize("NFC", name) for name in os.listdir(folder)}
        return self._names[folder]

    def _has_anchor(self, path: Path, anchor: str) -> bool:
        name = inside(self._folder.root, path)
        if not name or not is_markdown(name) or not (document := self._folder.document(name)):
            return True
        return not document.fact(_anchors).isdisjoint(map(_letters, (anchor, re.sub(r"-\d{1,3}$", "", anchor))))


def _anchors(document: CheckedDocument) -> set[str]:
    titles = [rule.text for rule in document.rules if rule.kind == "heading"]
    return set(map(_letters, titles + _NAMED_ANCHOR.findall(document.body)))


def _letters(title: str) -> str:
    """A checksum of what the forges' ways of making an anchor have in common."""
    return digest(re.sub(r"\]\([^()]*\)|[\W_]", "", title.casefold()))[:16]
