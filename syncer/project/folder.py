"""A folder's documents. Each is read once, and parsed only for what the cache does not know of its text."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from syncer import cache
from syncer.formats.document import Rule
from syncer.formats.markdown import rules
from syncer.limits import LimitError
from syncer.project.draft import Draft
from syncer.project.root import upwards
from syncer.text import decode, lines, why_not_text

T = TypeVar("T")
_QUOTE_MARKS = re.compile(r"(?m)^(?: {0,3}> ?)++")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,1000}?(?<!`)\1(?!`)")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


@dataclass(frozen=True)
class CheckedDocument:
    """Every view of the text keeps its line numbers, and `markup` its columns too."""

    path: str
    body: str
    checksum: bytes
    facts: cache.Table

    def fact(self, find: "Callable[[CheckedDocument], T]") -> T:
        """What the function finds in this very text. It is cached, so it holds none of the text."""
        return self.facts.remember((find.__name__, self.path, self.checksum), lambda: find(self))

    @cached_property
    def rules(self) -> list[Rule]:
        return rules(self.body, self.path)

    @cached_property
    def lines(self) -> list[str]:
        return lines(self.body)

    @cached_property
    def prose(self) -> str:
        """Without code blocks."""
        kept = list(self.lines)
        for start, end in self.fact(_code_blocks):
            kept[start:end] = ["\n"] * (end - start)
        return "".join(kept)

    @cached_property
    def markup(self) -> str:
        """Where links and imports count: without code spans and comments either."""
        text = _CODE_SPAN.sub(lambda span: "c" * len(span[0]), self.prose) if "`" in self.prose else self.prose
        return _COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), text)


def _code_blocks(document: CheckedDocument) -> list[tuple[int, int]]:
    found = []
    for rule in document.rules:
        if rule.kind == "code" or (rule.kind == "html" and rule.text.lstrip().lower().startswith("<pre")):
            found.append((rule.start, rule.end))
        elif rule.kind == "quote":
            inner = rules(_QUOTE_MARKS.sub("", rule.text), document.path)
            found += [(rule.start + one.start, rule.start + one.end) for one in inner if one.kind == "code"]
    return found


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.top = next((folder for folder in upwards(self.root) if (folder / ".git").exists()), self.root)
        self.draft = Draft(self.root)
        self.unreadable: dict[str, str] = {}  # the documents that were asked for in vain, with the reason
        self.facts = cache.Table("documents", self.root)  # whoever has looked at all documents may save it
        self._places: dict[str, str | None] = {}
        self._documents: dict[str, CheckedDocument | None] = {}

    def place(self, path: str) -> str | None:
        """Where the file really is; None if it is missing, or a link leads out of the project."""
        if path not in self._places:
            place = self.draft.locate(path)
            self._places[path] = place if place and self.draft.read(place) else None
        return self._places[path]

    def data(self, path: str) -> bytes:
        file = self.draft.read(place) if (place := self.place(path)) else None
        return file.data if file else b""

    def document(self, path: str) -> CheckedDocument | None:
        place = self.place(path)
        if place and place not in self._documents:
            self._documents[place] = self._parsed(place)
        return self._documents[place] if place else None

    def _parsed(self, path: str) -> CheckedDocument | None:
        data = self.data(path)
        if reason := why_not_text(data):
            self.unreadable[path] = f"The file is {reason}, so agents cannot read it."
            return None
        try:
            document = CheckedDocument(path, decode(data, path).body, hashlib.sha256(data).digest(), self.facts)
            document.fact(_code_blocks)  # a text that is nested too deeply fails here
        except LimitError as error:
            self.unreadable[path] = str(error)
            return None
        return document
