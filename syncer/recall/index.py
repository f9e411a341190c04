"""The FTS5 index of one project, in the cache. It says where words are, and holds no text."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from syncer import cache
from syncer.disk import cache_folder, digest
from syncer.errors import SyncError
from syncer.recall import words
from syncer.recall.corpus import Corpus, Origin, Passage, PassageLocation

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (
    origin, name, stamp, problem, first INTEGER, count INTEGER, PRIMARY KEY (origin, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS places (id INTEGER PRIMARY KEY, origin, length, first, last, document, start, end, heading);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(text, heading, above, tokenize=ascii, columnsize=0);
"""
_SECONDS_A_COMMIT = 0.5  # so that a run which is cut short has not worked in vain


@dataclass(frozen=True)
class IndexedPassage:
    id: int
    origin: Origin
    length: int  # in words
    first: int  # the ids of its section's first and last passage
    last: int
    document: str  # in JSON, which can hold any file name: the source's name, and what its places share
    start: int
    end: int
    heading: int | None

    @cached_property
    def source_and_place(self) -> tuple[str, PassageLocation]:
        name, path, blob, is_past = json.loads(self.document)
        return name, PassageLocation(path, self.start, self.end, self.heading, blob, is_past)


class _Source(NamedTuple):
    stamp: str
    passages: list[Passage]
    problem: bytes  # why it could not be read


class PassageIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        release = zlib.crc32(str(cache.release()).encode()) >> 1 | 1
        made_by = self._db.execute("PRAGMA user_version").fetchone()[0]
        if made_by not in (0, release):
            raise sqlite3.DatabaseError("made by another release")
        self._db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        if not made_by:
            self._db.execute(f"PRAGMA user_version = {release}")

    def update(self, corpus: Corpus, deadline: float) -> list[str]:
        """Read the sources that changed, as far as there is time. Returns why any could not be read."""
        stamps = corpus.stamps()
        rows = self._db.execute("SELECT name, stamp FROM sources WHERE origin = ?", [corpus.origin])
        stored = {os.fsdecode(name): stamp for name, stamp in rows}
        read: dict[str, _Source | None] = dict.fromkeys(stored.keys() - stamps.keys())
        written = time.monotonic()
        for name in (name for name, stamp in stamps.items() if stored.get(name) != stamp):
            read[name] = _read(corpus, name, stamps[name]) if time.monotonic() < deadline else None
            if time.monotonic() > written + _SECONDS_A_COMMIT:
                self._write(corpus.origin, read)
                read, written = {}, time.monotonic()
        if read:
            self._write(corpus.origin, read)
        problems = self._db.execute("SELECT problem FROM sources WHERE origin = ? AND length(problem)", [corpus.origin])
        return [os.fsdecode(problem) for (problem,) in problems]

    def _write(self, origin: Origin, read: dict[str, _Source | None]) -> None:
        """None stands for a source that is gone, or that there was no time for."""
        every = (one for source in read.values() if source for one in source.passages)
        indexed = words.indexed(text for one in every for text in (one.text, one.heading, one.outer))
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for name, source in read.items():
                self._drop(origin, name)
                if source:
                    first = self._add(origin, name, source.passages, indexed)
                    row = (origin, os.fsencode(name), source.stamp, source.problem, first, len(source.passages))
                    self._db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?)", row)

    def _drop(self, origin: Origin, name: str) -> None:
        key = (origin, os.fsencode(name))
        spans = self._db.execute("SELECT first, first + count - 1 FROM sources WHERE origin = ? AND name = ?", key)
        for span in spans.fetchall():
            self._db.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
            self._db.execute("DELETE FROM places WHERE id BETWEEN ? AND ?", span)
            self._db.execute("DELETE FROM sources WHERE origin = ? AND name = ?", key)

    def _add(self, origin: Origin, name: str, passages: list[Passage], indexed: dict[str, tuple[str, int]]) -> int:
        start = int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM places").fetchone()[0])
        places: list[tuple[object, ...]] = []
        for _, group in groupby(passages, lambda one: (one.place.path, one.place.heading)):
            section, first = list(group), start + len(places)
            last = first + len(section) - 1
            for at, (place, text, _, _) in enumerate(section, first):
                document = _as_json(name, place.path, place.blob, place.is_past)
                places.append(
                    (at, origin, indexed[text][1], first, last, document, place.start, place.end, place.heading)
                )
        self._db.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", places)
        terms = [
            (at, indexed[one.text][0], indexed[one.heading][0], indexed[one.outer][0])
            for at, one in enumerate(passages, start)
        ]
        self._db.executemany("INSERT INTO terms(rowid, text, heading, above) VALUES (?, ?, ?, ?)", terms)
        return start

    def size(self) -> int:
        return int(self._db.execute("SELECT total(count) FROM sources").fetchone()[0])

    def matching(self, column: str, phrases: Iterable[tuple[str, ...]]) -> set[int]:
        if not (either := " OR ".join(map(words.phrase, phrases))):
            return set()
        found = self._db.execute("SELECT json_group_array(rowid) FROM terms(?)", [f"{column}: ({either})"])
        return set(json.loads(found.fetchone()[0]))

    def rows(self, ids: Iterable[int]) -> list[IndexedPassage]:
        chosen = "SELECT * FROM places WHERE id IN (SELECT value FROM json_each(?))"
        return [IndexedPassage(*row) for row in self._db.execute(chosen, [json.dumps(list(ids))])]


@lru_cache(maxsize=1)
def _as_json(*values: object) -> str:
    return json.dumps(values)


def _read(corpus: Corpus, name: str, stamp: str) -> _Source:
    try:
        return _Source(stamp, corpus.passages(name), b"")
    except (SyncError, OSError) as error:
        problem = error.cause if isinstance(error, SyncError) else f"{name}: {error.strerror}."
        return _Source(stamp, [], os.fsencode(problem))


def index_file(root: Path) -> Path:
    return cache_folder() / "indexes" / f"{digest(str(root))[:20]}.sqlite"


def using_index(root: Path, use: Callable[[PassageIndex], T], patience: float) -> T:
    """A damaged index is built again. Where none can be kept, or another writer stays too long, memory serves."""
    path = index_file(root)
    with suppress(OSError):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
    for _ in range(2):
        try:
            with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
                return use(PassageIndex(connection))
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:  # the last two: garbage in a sound page
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                break
            with suppress(OSError):
                path.unlink()
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        return use(PassageIndex(connection))
