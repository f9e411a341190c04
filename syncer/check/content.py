"""What a file must not hold."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from syncer import cache
from syncer.check.finding import Finding, Fixable, editing
from syncer.formats.history import CONTEXT_FILE, read_history
from syncer.hazards import scan as hazards
from syncer.merge.text import marker_lines
from syncer.project.folder import CheckedDocument
from syncer.text import lines

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_CLOCK_HEADING = re.compile(r"#{2,3} ?[\[【]([^\]】]{0,30}\d:\d\d[^\]】]{0,20})[\]】]")
_BLANK_AND_HEADING = re.compile(r"\n\n(#{1,6} .*)")
_SEARCHED_WHOLE, _SECTIONS_A_PART = 30_000, 16
_SPELLS_A_MESSAGE = re.compile("[\U000e0020-\U000e007e]")


def conflict_markers(path: str, body: str) -> Iterator[Finding]:
    for line in marker_lines(body):
        yield Finding("conflict-marker", path, line, "Unresolved conflict. Settle it and remove the markers.")


def secrets(path: str, body: str, known: cache.Table) -> Iterator[Finding]:
    """A long text is searched in parts, so that after an edit only one is searched again."""
    above = 0
    for part in _parts(body):
        key = "secrets", hashlib.sha256(part.encode("utf-8", "surrogateescape")).digest()
        for hazard in known.remember(key, partial(hazards.secrets, part)):
            advice = "Say where it is kept instead, and replace it if it was ever pushed."
            yield Finding("secret", path, above + hazard.line, f"This line holds {hazard.what}. {advice}")
        above += part.count("\n")


def _parts(body: str) -> list[str]:
    """Cut above some of the headings, which their own text picks, so that an edit moves no other cut."""
    headings = _BLANK_AND_HEADING.finditer(body) if len(body) > _SEARCHED_WHOLE else ()
    cuts = [found.start(1) for found in headings if zlib.crc32(ascii(found[1]).encode()) % _SECTIONS_A_PART == 0]
    return [body[start:end] for start, end in pairwise([0, *cuts, len(body)])]


def hidden_text(path: str, body: str, prose: str) -> Iterator[Finding]:
    """A code block may show an invisible character, but not a message spelled in them."""
    hidden = hazards.hidden_text(body)
    whole, outside_code = (lines(body), lines(prose)) if hidden else ([], [])
    for hazard in hidden:
        if outside_code[hazard.line - 1] != "\n" or _SPELLS_A_MESSAGE.search(whole[hazard.line - 1]):
            message = f"This line holds {hazard.what}, which an agent reads and a reviewer cannot see. Retype it."
            yield Finding("hidden-unicode", path, hazard.line, message)


def in_document(document: CheckedDocument, root: Path) -> Iterator[Finding]:
    yield from document.fact(_faults)
    yield from secrets(document.path, document.body, document.facts)
    yield from _absolute_paths(document, root)
    if document.path.rpartition("/")[2].lower() == CONTEXT_FILE:
        yield from _timestamps(document)


def _faults(document: CheckedDocument) -> list[Finding]:
    """Those whose messages quote nothing."""
    path, body = document.path, document.body
    found = [*conflict_markers(path, body), *hidden_text(path, body, document.prose)]
    if not body.isascii() and (stray := _NOT_UTF8.search(body)):
        line = body.count("\n", 0, stray.start()) + 1
        found.append(Finding("unreadable", path, line, "This line is not UTF-8. Save the file as UTF-8."))
    return found


def _timestamps(document: CheckedDocument) -> Iterator[Finding]:
    entries = {entry.line: entry for entry in read_history(document.prose).entries}
    yearless = ((line, _CLOCK_HEADING.match(text)) for line, text in enumerate(lines(document.markup), 1))
    faults = {line: (found[1], False) for line, found in yearless if found and line not in entries}
    faults |= {line: (entry.stamp, bool(entry.time)) for line, entry in entries.items() if not entry.has_offset}
    for line, (stamp, is_date) in faults.items():
        fault = "has no UTC offset" if is_date else "is no year-first date with a UTC offset"
        message = f"The timestamp [{stamp}] {fault}. Write it like [2026-08-25 14:30 +08:00]."
        yield Finding("timestamp", document.path, line, message)


def _absolute_paths(document: CheckedDocument, root: Path) -> Iterator[Finding]:
    message = "This path does not exist on other machines. Write it relative to the project."
    own = _made_relative(document, root) if f"{root.as_posix()}/" in document.body else {}
    if own:
        relative = {document.lines[line - 1]: text for line, text in own.items()}
        mend = editing(document.path, lambda body: "".join(relative.get(line, line) for line in lines(body)))
        yield from (Fixable("absolute-path", document.path, line, message, mend) for line in own)
    others = (line for line in document.fact(_lines_with_machine_paths) if line not in own)
    yield from (Finding("absolute-path", document.path, line, message) for line in others)


def _lines_with_machine_paths(document: CheckedDocument) -> list[int]:
    return [hazard.line for hazard in hazards.machine_paths(document.prose)]


def _made_relative(document: CheckedDocument, root: Path) -> dict[int, str]:
    """The lines with a path into the project, as they should be."""
    # A link's target counts from its document, so it is left to a person.
    in_project = re.compile(rf"(?<![\w./\\:~-])(?<!\]\(){re.escape(root.as_posix())}/(?=[\w.])")
    absolute = {hazard.line: document.lines[hazard.line - 1] for hazard in hazards.absolute_paths(document.prose)}
    return {line: in_project.sub("", text) for line, text in absolute.items() if in_project.search(text)}
