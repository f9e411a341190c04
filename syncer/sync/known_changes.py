"""Spare a quick command the comparing of files that it has compared before."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from syncer import cache
from syncer.changes.change import Change
from syncer.disk import File
from syncer.text import decode_text

_log = logging.getLogger(__name__)
_Span = tuple[int, int]
_Stored = list[tuple[Change, _Span, _Span, list[_Span]]]  # a change without its texts, and where they stand


class KnownChanges:
    """Only positions are cached: a project's text may hold a secret."""

    def __init__(self, answers_file: Path) -> None:
        self._table = cache.Table("changes", answers_file)

    def find(
        self, path: str, base: File | None, ours: File | None, id_name: str, others: Sequence[str]
    ) -> list[Change]:
        sides = [(hashlib.sha1(file.data).digest(), file.link) if file else None for file in (base, ours)]
        key = hashlib.sha1(ascii((path, id_name, sides, others)).encode()).digest()
        texts = (decode_text(file.data, path) if file and not file.link else None for file in (base, ours))
        both = "".join(text.body for text in texts if text)

        @lru_cache
        def anew() -> list[Change]:
            from syncer.changes.find import find_changes

            return find_changes(path, base, ours, id_name=id_name, others=others)

        if _log.isEnabledFor(logging.DEBUG):  # the reasons are not stored
            return anew()
        stored = self._table.remember(key, lambda: _without_texts(both, anew()))
        return anew() if stored is None else [_with_texts(both, *entry) for entry in stored]

    def save(self) -> None:
        self._table.save()


def _without_texts(both: str, changes: list[Change]) -> _Stored | None:
    """None if a text stands nowhere in one piece."""
    spans: dict[str, _Span] = {}
    last = [0, 0, 0]  # texts of one kind mostly follow one another

    def span(text: str, kind: int) -> _Span:
        if text not in spans:
            start = both.find(text, last[kind])
            last[kind] = start if start >= 0 else both.index(text)
            spans[text] = last[kind], last[kind] + len(text)
        return spans[text]

    try:
        return [
            (replace(one, removed="", added="", scope=()), span(one.removed, 0), span(one.added, 1), scope)
            for one in changes
            for scope in [[span(outer, 2) for outer in one.scope]]
        ]
    except ValueError:
        return None


def _with_texts(both: str, change: Change, removed: _Span, added: _Span, scope: list[_Span]) -> Change:
    texts = tuple(both[start:end] for start, end in (removed, added, *scope))
    return replace(change, removed=texts[0], added=texts[1], scope=texts[2:])
