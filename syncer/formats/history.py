"""context.md: the current state, then entries headed `## [2026-08-25 14:30 +08:00] role: topic`."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from functools import cached_property, lru_cache

from syncer.formats.fences import Fence, fence_after
from syncer.text import lines

CONTEXT_FILE = "context.md"

_STAMP = re.compile(
    r"(?<!\d)(?:(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?)"
    r"(?:[T ,_]{0,3}(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?(?: ?(?P<half>[AP]M)\b)?)?"
    r"(?: {0,3}\(?(?:(?:UTC|GMT)? ?(?P<sign>[-+−])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d-])"
    r"|(?P<utc>Z|UTC|GMT)\b)\)?)?",
    re.IGNORECASE,
)
_HEADING = re.compile(r" {0,3}#{2,3}(?!#)\s*(?:[\[【](?P<bracketed>[^\]】]{6,60})[\]】])?(?P<rest>.*)")
_OTHER_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}|(?:[^\W\d] \d\d?,?|\d [^\W\d]{3,9}\.?,?) \d{4}")


@dataclass(frozen=True)
class Entry:
    line: int
    stamp: str
    role: str
    topic: str
    text: str  # from the heading up to the next entry, exactly as in the file

    @cached_property
    def time(self) -> datetime | None:
        """Naive if the heading has no offset, and None if its date is impossible or not year first."""
        return find_time(self.stamp)

    @property
    def heading(self) -> str:
        return self.text.partition("\n")[0].strip().lstrip("#").strip()

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2].strip("\n")

    @property
    def trimmed(self) -> str:
        """The same whether or not another entry follows it."""
        return self.text.rstrip()

    @property
    def has_offset(self) -> bool:
        return self.time is not None and self.time.tzinfo is not None

    @property
    def instant(self) -> datetime | None:
        """The time in a form that always compares: UTC is assumed where no offset was written."""
        return self.time and self.time.replace(tzinfo=self.time.tzinfo or UTC)


@dataclass(frozen=True)
class History:
    """`state` and the entries' texts, joined, are the whole file."""

    state: str
    entries: list[Entry]


@dataclass(frozen=True)
class OpenBlock:
    """A code fence or comment that is never closed, and so hides all that follows."""

    line: int
    closer: str


def format_stamp(time: datetime) -> str:
    written = time.isoformat(" ", "minutes")
    return f"{written[:16]} {written[16:]}"


def find_time(text: str) -> datetime | None:
    """The first year-first date in the text, with its time and offset where given."""
    found = _STAMP.search(" ".join(unicodedata.normalize("NFKC", text).split()))
    if not found:
        return None
    year, month, day, hour, minute, second, hours, minutes = (
        int(found[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second", "hours", "minutes")
    )
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    offset = timedelta(hours=hours, minutes=minutes) * (1 if found["sign"] == "+" else -1)
    with suppress(ValueError):
        zone = timezone(offset) if found["sign"] or found["utc"] else None
        return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None


def _scan(all_lines: list[str]) -> tuple[list[int], OpenBlock | None]:
    headings: list[int] = []
    fence: Fence | None = None
    comment: OpenBlock | None = None
    for index, line in enumerate(all_lines):
        bare = line.strip()
        if comment:
            comment = None if "-->" in bare else comment
        elif fence := fence_after(line, index, fence):
            continue
        elif bare.startswith("<!--") and "-->" not in bare:
            comment = OpenBlock(index + 1, "-->")
        elif bare.startswith("#") and not line.startswith(("    ", "\t")):
            headings.append(index)
    return headings, OpenBlock(fence.line + 1, fence.mark) if fence and not fence.is_in_item else comment


def heading_indexes(all_lines: list[str]) -> list[int]:
    """Which lines start with `#` outside code fences and comments."""
    return _scan(all_lines)[0]


def open_block(text: str) -> OpenBlock | None:
    return _scan(lines(text))[1]


def _stamp_and_title(line: str) -> tuple[str, str] | None:
    heading = _HEADING.match(line)
    if not heading:
        return None
    if stamp := (heading["bracketed"] or "").strip():
        is_date = _STAMP.match(unicodedata.normalize("NFKC", stamp)) or _OTHER_DATE.search(stamp)
        return (stamp, heading["rest"]) if is_date else None
    # Without brackets, only a time of day tells an entry from a heading that happens to start with a date.
    bare = _STAMP.match(heading["rest"])
    return (bare[0], heading["rest"][bare.end() :]) if bare and bare["hour"] else None


@lru_cache(maxsize=4)  # a handoff reads each version several times
def read_history(text: str) -> History:
    """Split a decoded file (see `text.decode`) at its entries."""
    all_lines = lines(text)
    starts = [(index, parts) for index in heading_indexes(all_lines) if (parts := _stamp_and_title(all_lines[index]))]
    bounds = [index for index, _ in starts] + [len(all_lines)]
    entries = []
    for (start, (stamp, title)), end in zip(starts, bounds[1:], strict=True):
        role, *topic = re.split("[:：]", title.strip().lstrip("-–—:： "), maxsplit=1)
        whole = "".join(all_lines[start:end])
        entries.append(Entry(start + 1, stamp, role.strip(), "".join(topic).strip(), whole))
    return History("".join(all_lines[: bounds[0]]), entries)


def new_entry(time: datetime, role: str, topic: str, body: str) -> str:
    """An entry's text. Nothing in the body can start another entry or hide a later one."""
    body_lines = lines(body.strip("\n").rstrip() + "\n")
    for lookalike in read_history("".join(body_lines)).entries:
        body_lines[lookalike.line - 1] = "\\" + body_lines[lookalike.line - 1].lstrip()
    if block := _scan(body_lines)[1]:
        body_lines.append(f"{block.closer}\n")
    return f"## [{format_stamp(time)}] {role}: {topic}\n\n{''.join(body_lines)}"


def join_blocks(blocks: list[str]) -> str:
    """Sections or entries one after another, each but the last followed by a blank line."""
    *earlier, last = [block for block in blocks if block] or [""]
    return "".join(block if block.endswith("\n\n") else f"{block}\n" for block in earlier) + last
