"""A folder's documents, each read and parsed once."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from syncer.formats.document import Rule
from syncer.formats.markdown import rules
from syncer.limits import LimitError
from syncer.project.draft import Draft
from syncer.project.root import upwards
from syncer.text import decode, lines, why_not_text

_QUOTE_MARKS = re.compile(r"(?m)^(?: {0,3}> ?)++")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,1000}?(?<!`)\1(?!`)")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


@dataclass(frozen=True)
class CheckedDocument:
    """Every view of the text keeps its line numbers."""

    path: str
    body: str
    rules: list[Rule]

    @cached_property
    def lines(self) -> list[str]:
        return lines(self.body)

    def text_of(self, rule: Rule) -> str:
        return "".join(self.lines[rule.start : rule.end])

    @cached_property
    def prose(self) -> str:
        """Without code blocks."""
        kept = list(self.lines)
        for start, end in (span for rule in self.rules for span in self._code_in(rule)):
            kept[start:end] = ["\n"] * (end - start)
        return "".join(kept)

    @cached_property
    def markup(self) -> str:
        """Where links and imports count: without code spans and comments either."""
        return _without_comments(_CODE_SPAN.sub("code", self.prose))

    @cached_property
    def instructions(self) -> str:
        """What an agent takes for a rule: without comments, but with code spans."""
        return _without_comments(_CODE_SPAN.sub(lambda span: span[0].replace("<!--", "<!"), self.prose))

    def _code_in(self, rule: Rule) -> list[tuple[int, int]]:
        if rule.kind != "quote":
            is_pre = rule.kind == "html" and self.lines[rule.start].lstrip().lower().startswith("<pre")
            return [(rule.start, rule.end)] if rule.kind == "code" or is_pre else []
        inner = rules(_QUOTE_MARKS.sub("", self.text_of(rule)), self.path)
        return [(rule.start + one.start, rule.start + one.end) for one in inner if one.kind == "code"]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.top = next((folder for folder in upwards(self.root) if (folder / ".git").exists()), self.root)
        self.draft = Draft(self.root)
        self.unreadable: dict[str, str] = {}  # the documents that were asked for in vain, with the reason
        self._documents: dict[str, CheckedDocument | None] = {}

    def place(self, path: str) -> str | None:
        """Where the file really is; None if it is missing, or a link leads out of the project."""
        place = self.draft.locate(path)
        return place if place and self.draft.read(place) else None

    def data(self, path: str) -> bytes:
        file = self.draft.read(place) if (place := self.place(path)) else None
        return file.data if file else b""

    def document(self, path: str) -> CheckedDocument | None:
        place = self.place(path)
        if place and place not in self._documents:
            self._documents[place] = self._parsed(place)
        return self._documents[place] if place else None

    def _parsed(self, path: str) -> CheckedDocument | None:
        if reason := why_not_text(self.data(path)):
            self.unreadable[path] = f"The file is {reason}, so agents cannot read it."
            return None
        try:
            body = decode(self.data(path), path).body
            return CheckedDocument(path, body, rules(body, path))
        except LimitError as error:
            self.unreadable[path] = str(error)
            return None
