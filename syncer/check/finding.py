"""What a check reports."""

from collections.abc import Callable
from dataclasses import dataclass

from syncer.text import decode

Mend = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    line: int
    message: str


@dataclass(frozen=True)
class Fixable(Finding):
    """A finding with one right answer. `mend` takes the file's bytes as they are by then, empty if it is missing."""

    mend: Mend


def editing(path: str, edit: Callable[[str], str]) -> Mend:
    """A mend that edits the text, and keeps the way that the file is saved."""

    def mend(data: bytes) -> bytes:
        text = decode(data, path)
        return text.encode(edit(text.body))

    return mend
