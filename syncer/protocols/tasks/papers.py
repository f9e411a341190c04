"""A round's Markdown files, with the few `key: value` lines that wf-sync puts above the text."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from syncer import disk
from syncer.errors import refuse_other_format
from syncer.protocols.texts import read_text

_FORMAT = 1
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:\w+:.*\n)+)---[ \t]*\n")


@dataclass(frozen=True)
class Paper:
    facts: dict[str, str]
    body: str

    @property
    def fingerprint(self) -> str:
        """The same however the file's lines are ended."""
        text = "\n".join(line.rstrip() for line in self.body.split("\n"))
        return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:16]


def as_saved(path: Path) -> Path:
    """The file under the name that it has, in any letter case, as Windows and macOS would find it."""
    if os.path.lexists(path):
        return path
    return next((other for other in path.parent.glob("*") if other.name.lower() == path.name), path)


def read_paper(path: Path) -> Paper | None:
    """A file written by hand has no facts, and counts all the same."""
    text = read_text(as_saved(path))
    if text is None:
        return None
    front = _FRONT_MATTER.match(text.body)
    pairs = (line.partition(":") for line in front[1].split("\n") if line) if front else ()
    facts = {key.lower(): value.strip().strip("\"'") for key, _, value in pairs}
    if not front or not facts.get("format", "").isdigit():  # the writer's own front matter is part of the text
        return Paper({}, text.body.strip())
    refuse_other_format(str(path), facts["format"], _FORMAT)
    return Paper(facts, text.body[front.end() :].strip())


def front_matter(**facts: str) -> str:
    listed = (f"{key}: {' '.join(value.split())}\n" for key, value in facts.items() if value)
    return f"---\nformat: {_FORMAT}\n{''.join(listed)}---\n"


def write_paper(path: Path, body: str, **facts: str) -> None:
    disk.write_file(path, disk.File(f"{front_matter(**facts)}\n{body.strip()}\n".encode("utf-8", "surrogateescape")))
