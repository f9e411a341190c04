"""A release's number, and its entry in the changelog."""

import re
from collections.abc import Iterable
from datetime import date

from packaging.version import InvalidVersion, Version

from syncer.errors import SyncError
from syncer.text import decode

_FIRST = "v1.0.0"
_SECTION = re.compile(r"(?m)^## .*\n")


def in_order(tags: Iterable[str]) -> list[str]:
    """The tags that Copier takes for versions, lowest first."""
    return sorted(filter(_number, tags), key=Version)


def _number(tag: str) -> Version | None:
    try:
        return Version(tag)
    except InvalidVersion:
        return None


def next_version(earlier: list[str], wanted: str | None) -> str:
    """By default the next minor version, spelled as the last one was."""
    last = Version(earlier[-1]) if earlier else None
    if wanted:
        if not (number := _number(wanted)) or wanted != wanted.strip():
            raise SyncError(f"Copier would not take the tag `{wanted}` for a version.", "Write it like v1.4.0.")
        if last and number <= last:
            raise SyncError(
                f"{wanted} is not later than {earlier[-1]}, so no project would get it.", "Name a later one."
            )
        return wanted
    if last is None:
        return _FIRST
    parts = list(last.release)
    if not last.is_prerelease:
        raised = min(1, len(parts) - 1)
        parts[raised:] = [parts[raised] + 1, *[0] * len(parts[raised + 1 :])]
    prefix = "v" if earlier[-1].startswith("v") else ""
    epoch = f"{last.epoch}!" if last.epoch else ""
    return prefix + epoch + ".".join(map(str, parts))


def entry(version: str, subjects: list[str]) -> str:
    heading = f"## {version} - {date.today()}\n"
    return f"{heading}\n" + "".join(f"- {line}\n" for line in subjects) if subjects else heading


def with_entry(saved: bytes, name: str, new: str) -> bytes:
    """The entry goes above the earlier ones. Notes under an Unreleased heading become part of it."""
    text = decode(saved or b"# Changelog\n", name)
    first = _SECTION.search(text.body)
    if first is None:
        return text.encode(f"{text.body.rstrip()}\n\n{new}")
    at = first.end() if re.search("(?i)unreleased|未发布", first[0]) else first.start()
    parts = (text.body[:at].rstrip("\n"), new.rstrip("\n"), text.body[at:].strip("\n"))
    return text.encode("\n\n".join(filter(None, parts)) + "\n")
