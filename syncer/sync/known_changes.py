"""Spare a quick command the comparing of files that it has compared before."""

import hashlib
from dataclasses import replace
from pathlib import Path

from syncer import cache
from syncer.changes.change import Change, Splice
from syncer.changes.find import find_changes
from syncer.changes.json_text import indented_like
from syncer.disk import File
from syncer.text import decode, lines

_Counted = tuple[int, int, int, int, int | None, int | None]  # a splice, with counts in place of its lines
_Outline = list[tuple[Change, list[_Counted]]]


class KnownChanges:
    """Only positions are cached: a project's text may hold a secret."""

    def __init__(self, answers_file: Path) -> None:
        self._answers_file = answers_file
        self._stored: dict[bytes, _Outline] = cache.load("changes", answers_file) or {}
        self._seen: dict[bytes, _Outline] = {}

    def find(self, path: str, base: File | None, ours: File | None, id_name: str) -> list[Change]:
        if (base and base.data) == (ours and ours.data):
            return []
        sides = [(hashlib.sha1(file.data).digest(), file.link) if file else None for file in (base, ours)]
        key = hashlib.sha1(ascii((path, id_name, sides)).encode()).digest()
        if key in self._stored:
            self._seen[key] = self._stored[key]
            return _with_text(self._stored[key], path, base, ours)
        changes = find_changes(path, base, ours, id_name=id_name)
        self._seen[key] = [(replace(change, splices=()), list(map(_counted, change.splices))) for change in changes]
        return changes

    def save(self) -> None:
        if self._seen.keys() - self._stored.keys():
            cache.store("changes", self._answers_file, self._seen)


def _counted(splice: Splice) -> _Counted:
    return splice.start, splice.at, len(splice.removed), len(splice.added), splice.blank_above, splice.blank_below


def _with_text(outline: _Outline, path: str, base: File | None, ours: File | None) -> list[Change]:
    if not any(splices for _, splices in outline):
        return [change for change, _ in outline]
    before, after = (decode(file.data, path).body if file and not file.link else "" for file in (base, ours))
    old, new = lines(before), lines(indented_like(before, after) if outline[0][0].strict_json else after)

    def splice(start: int, at: int, removed: int, added: int, above: int | None, below: int | None) -> Splice:
        return Splice(start, at, tuple(old[start : start + removed]), tuple(new[at : at + added]), above, below)

    return [replace(change, splices=tuple(splice(*one) for one in counted)) for change, counted in outline]
