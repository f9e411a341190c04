"""The FTS5 index of one project, in the cache. It says where words are, and holds no text."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from syncer.disk import cache_folder, digest
from syncer.errors import SyncError
from syncer.recall import words
from syncer.recall.corpus import Corpus, Origin
from syncer.recall.passages import Passage, PassageLocation

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (
    origin, name, stamp, problem, first INTEGER, count INTEGER, PRIMARY KEY (origin, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS places (id INTEGER PRIMARY KEY, origin, length, first, last, place);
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
    stored: str

    @cached_property
    def source_and_place(self) -> tuple[str, PassageLocation]:
        name, *place = json.loads(self.stored)
        return name, PassageLocation(*place)


class PassageIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        if self._db.execute("PRAGMA user_version").fetchone()[0] not in (0, _release()):
            raise sqlite3.DatabaseError("made by another release")
        self._db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        if not self._db.execute("PRAGMA user_version").fetchone()[0]:
            self._db.execute(f"PRAGMA user_version = {_release()}")

    def update(self, corpus: Corpus, deadline: float) -> list[str]:
        """Read the sources that changed, as far as there is time. Returns why any could not be read."""
        stamps = corpus.stamps()
        rows = self._db.execute("SELECT name, stamp FROM sources WHERE origin = ?", [corpus.origin])
        stored = {os.fsdecode(name): stamp for name, stamp in rows}
        read: dict[str, list[Passage] | str] = {name: [] for name in stored if name not in stamps}
        written = time.monotonic()
        for name in [name for name, stamp in stamps.items() if stored.get(name) != stamp]:
            if time.monotonic() > deadline:
                read[name], stamps[name] = [], ""
                continue
            read[name] = _read(corpus, name)
            if time.monotonic() > written + _SECONDS_A_COMMIT:
                self._write(corpus.origin, read, stamps)
                read, written = {}, time.monotonic()
        if read:
            self._write(corpus.origin, read, stamps)
        problems = self._db.execute("SELECT problem FROM sources WHERE origin = ? AND problem != ''", [corpus.origin])
        return [os.fsdecode(problem) for (problem,) in problems]

    def _write(self, origin: Origin, read: dict[str, list[Passage] | str], stamps: dict[str, str]) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for name, found in read.items():
                self._drop(origin, name)
                if stamps.get(name):
                    passages, problem = ([], os.fsencode(found)) if isinstance(found, str) else (found, "")
                    first = self._add(origin, name, passages)
                    source = (origin, os.fsencode(name), stamps[name], problem, first, len(passages))
                    self._db.execute("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?)", source)

    def _drop(self, origin: Origin, name: str) -> None:
        key = (origin, os.fsencode(name))
        spans = self._db.execute("SELECT first, first + count - 1 FROM sources WHERE origin = ? AND name = ?", key)
        for span in spans.fetchall():
            self._db.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
            self._db.execute("DELETE FROM places WHERE id BETWEEN ? AND ?", span)
            self._db.execute("DELETE FROM sources WHERE origin = ? AND name = ?", key)

    def _add(self, origin: Origin, name: str, passages: list[Passage]) -> int:
        start = at = int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM places").fetchone()[0])
        tokens = {text: words.tokens(text) for one in passages for text in (one.text, one.heading, one.outer)}
        words.stems({token for found in tokens.values() for token in found})  # all at once, which is faster
        terms = {text: words.indexed(words.stems(found)) for text, found in tokens.items()}
        for _, group in groupby(passages, lambda one: (one.place.path, one.place.heading)):
            section = list(group)
            first, last = at, at + len(section) - 1
            for one in section:
                place = json.dumps([name, *vars(one.place).values()])
                row = (at, origin, words.length(tokens[one.text]), first, last, place)
                self._db.execute("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", row)
                columns = (at, terms[one.text], terms[one.heading], terms[one.outer])
                self._db.execute("INSERT INTO terms(rowid, text, heading, above) VALUES (?, ?, ?, ?)", columns)
                at += 1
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


def _read(corpus: Corpus, name: str) -> list[Passage] | str:
    try:
        return corpus.passages(name)
    except SyncError as error:
        return error.cause
    except OSError as error:
        return f"{name}: {error.strerror}."


def _release() -> int:
    """Changes with the code that fills the index."""
    package = Path(__file__).parent.parent
    sources = [source for folder in ("recall", "formats", "lessons") for source in (package / folder).glob("*.py")]
    return zlib.crc32(str(sorted(source.stat().st_mtime for source in sources)).encode()) >> 1 | 1


def using_index(root: Path, use: Callable[[PassageIndex], T], patience: float) -> T:
    """A damaged index is built again. Where none can be kept, or another writer stays too long, memory serves."""
    path = cache_folder() / "indexes" / f"{digest(str(root))[:20]}.sqlite"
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
