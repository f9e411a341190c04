"""What the project holds today: its Markdown files, and the reasons on its tags."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from syncer import limits
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.project.draft import inside
from syncer.project.file_list import current_markdown_files
from syncer.project.root import LEDGER_FILE
from syncer.recall.corpus import Corpus, Origin, Passage, PassageLocation
from syncer.recall.passages import passages, without_secrets
from syncer.recall.unpulled import template_documents
from syncer.stamps import stamp
from syncer.text import decode, lines, why_not_text

_RECORD = re.compile(r"""(?i)\b(?:change|always): *["']?([^"',}\n]*)""")


@dataclass(frozen=True)
class ProjectFiles:
    root: Path
    documents: Collection[str]  # the template's own, which count even where git ignores them
    origin: Origin = "project"

    def stamps(self) -> dict[str, str]:
        """Only the template's documents are read through a link, since any other could lead to an ignored file."""
        folder = f"{self.root}{os.sep}"
        others = {CONTEXT_FILE, *current_markdown_files(self.root)}.difference(self.documents)
        paths = [*self.documents, *(path for path in sorted(others) if not os.path.islink(folder + path))]
        return {path: found for path in paths if (found := stamp(folder + path))}

    def passages(self, name: str) -> list[Passage]:
        return passages(name, self._body(name))

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        return lines(self._body(name))

    def note(self, name: str) -> str:
        return ""

    def _body(self, name: str) -> str:
        path = Path(os.path.realpath(self.root / name))
        place = inside(self.root, path)
        if not place or not path.is_file() or (place != name and name not in self.documents):
            return ""
        limits.enforce(name, "bytes of text", path.stat().st_size, limits.TEXT_BYTES)
        data = path.read_bytes()
        if reason := why_not_text(data):
            raise SyncError(f"{name} is {reason}.", "")
        return decode(data, name).body


@dataclass(frozen=True)
class TagReasons:
    root: Path
    origin: Origin = "tag"

    def stamps(self) -> dict[str, str]:
        return {LEDGER_FILE: found} if (found := stamp(str(self.root / LEDGER_FILE))) else {}

    def passages(self, name: str) -> list[Passage]:
        reasons = enumerate(without_secrets("".join(self._reasons())))
        return [Passage(PassageLocation(name, at, at + 1), reason) for at, reason in reasons if reason.strip()]

    def lines(self, name: str, place: PassageLocation) -> list[str]:
        return self._reasons()

    def note(self, name: str) -> str:
        return "the reason for a tag"

    def _reasons(self) -> list[str]:
        """Each reason as a sentence, on the line where the ledger has its record."""
        from syncer.project.ledger import Ledger

        ledger = Ledger(self.root)
        said = {one.id: f"{one.why} ({one.path}, tagged {one.tag})" for one in ledger.tags() if one.why}
        said |= {glob: f"{why} ({glob}, always project)" for glob, why in ledger.standing_rules().items() if why}
        saved = lines(decode((self.root / LEDGER_FILE).read_bytes(), LEDGER_FILE).body)
        keys = (_RECORD.search(line) for line in saved)
        return [" ".join(said.pop(key[1].strip(), "").split()) + "\n" if key else "\n" for key in keys]


def project_corpora(root: Path) -> list[Corpus]:
    return [ProjectFiles(root, template_documents(root)), TagReasons(root)]
