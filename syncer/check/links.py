"""Links and `@` imports that lead nowhere."""

import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from syncer.check.finding import Finding
from syncer.formats.registry import is_markdown
from syncer.project.draft import inside
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import ELSEWHERE, imports
from syncer.text import lines

_TARGET = r"(?:<(?P<spaced>[^<>\n]{1,500})>|(?P<bare>(?:\\.|[^\s()\\]|\([^\s()]{0,200}\)){1,500}+))"
_TITLE = r"""(?:[ \t]+["'(][^\n]{0,300}?["')])?[ \t]*"""
_INLINE = re.compile(rf"(?<!\\)!?\[(?P<text>(?:[^\[\]]|\[[^\[\]]{{0,200}}\]){{0,500}}+)\]\( ?{_TARGET}{_TITLE}\)")
_DEFINITION = re.compile(rf"^ {{0,3}}\[(?!\^)[^\[\]]{{1,200}}\]:[ \t]*(?=\S*[./]){_TARGET}{_TITLE}$")
_LINE_NUMBER = re.compile(r"(?::\d+){1,2}$")
_NAMED_ANCHOR = re.compile(r"""(?:\b(?:id|name)=["']|\{#)([^"'}\s]{1,200})""")


def local_links(document: CheckedDocument) -> Iterator[tuple[int, str]]:
    """The line and the target of each link that is no web address."""
    for number, line in enumerate(lines(document.markup) if "]" in document.body else (), 1):
        for found in [*_INLINE.finditer(line), *_DEFINITION.finditer(line)] if "]" in line else ():
            if not ELSEWHERE.match(_target(found)):
                yield number, _target(found)


def _target(link: re.Match[str]) -> str:
    return html.unescape(re.sub(r"\\(\W)", r"\1", link["spaced"] or link["bare"]))


class Links:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._names: dict[Path, set[str]] = {}
        self._anchors: dict[str, set[str]] = {}

    def broken_imports(self, document: CheckedDocument) -> Iterator[Finding]:
        for line, path in imports(document, self._folder):
            if not self._exists(self._folder.root / path):
                message = f"The import of {path} finds no such file. Mend the path, or put it in backticks."
                yield Finding("broken-import", document.path, line, message)

    def broken_links(self, document: CheckedDocument) -> Iterator[Finding]:
        for line, target in local_links(document):
            if fault := self._fault(document, target):
                message = f"The link to {target} finds no such {fault}. Mend or remove it."
                yield Finding("broken-link", document.path, line, message)

    def unlinked(self, document: CheckedDocument) -> str:
        """The document, with only the text of each inline link that is broken."""

        def plain(link: re.Match[str]) -> str:
            is_broken = not ELSEWHERE.match(_target(link)) and self._fault(document, _target(link))
            return link["text"] if is_broken else link[0]

        broken = {one.line for one in self.broken_links(document)}
        return "".join(_INLINE.sub(plain, line) if at in broken else line for at, line in enumerate(document.lines, 1))

    def _linked_file(self, document: CheckedDocument, target: str) -> Path:
        name = _LINE_NUMBER.sub("", unquote(target.partition("#")[0].partition("?")[0]))
        own = self._folder.root / document.path
        path = (self._folder.top if name.startswith("/") else own.parent) / name.lstrip("/") if name else own
        return Path(os.path.normpath(path))

    def _fault(self, document: CheckedDocument, target: str) -> str | None:
        path, anchor = self._linked_file(document, target), target.partition("#")[2]
        if not path.is_relative_to(self._folder.top):  # a neighbouring checkout, or a page of the forge
            return None
        if not self._exists(path):
            return "file"
        return None if self._has_anchor(path, unquote(anchor)) else "heading"

    def _exists(self, path: Path) -> bool:
        """In this very letter case, which some disks do not mind and the next machine will."""
        path = Path(os.path.normpath(path))
        steps = [step for step in (path, *path.parents) if self._folder.top in step.parents]
        return os.path.exists(path) and all(
            normalize("NFC", step.name) in self._names_in(step.parent) for step in steps
        )

    def _names_in(self, folder: Path) -> set[str]:
        if folder not in self._names:
            self._names[folder] = {normalize("NFC", name) for name in os.listdir(folder)}
        return self._names[folder]

    def _has_anchor(self, path: Path, anchor: str) -> bool:
        name = inside(self._folder.root, path)
        if re.fullmatch(r"|top|L\d.*", anchor) or not name or not is_markdown(name):
            return True
        if not (document := self._folder.document(name)):
            return True
        if name not in self._anchors:
            titles = [document.text_of(rule) for rule in document.rules if rule.kind == "heading"]
            self._anchors[name] = set(map(_letters, titles + _NAMED_ANCHOR.findall(document.body)))
        return bool({_letters(anchor), _letters(re.sub(r"-\d{1,3}$", "", anchor))} & self._anchors[name])


def _letters(title: str) -> str:
    """What the forges' ways of making an anchor have in common."""
    return re.sub(r"\]\([^()]*\)|[\W_]", "", title.casefold())
