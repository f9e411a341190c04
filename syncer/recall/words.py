"""Text as search terms: English words by their stems, Chinese by single characters and pairs."""

import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import chain

from syncer.text import ascii_words

# Chinese, Japanese and Korean start at U+3000. Naming what lies below is far quicker to compile than naming them.
# The first branch is only a short cut for the last.
_TOKEN = re.compile(r"[a-z0-9]++(?![^\x00-\x7f])|[^\W\x00-\u2fff]+|(?:(?=[\x00-\u2fff])[^\W_])++")
_stems: dict[str, str] = {}


def tokens(text: str) -> list[str]:
    """Words in lower case, and whole runs of Chinese."""
    return ascii_words(text) if text.isascii() else _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def is_unspaced(token: str) -> bool:
    return token >= "\u3000"


@cache
def _stemmer() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:")
    connection.executescript(
        "CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter unicode61 remove_diacritics 2');"
        "CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)"
    )
    return connection


def stems(words: Iterable[str]) -> list[str]:
    """By SQLite's Porter stemmer. Chinese stays as it is. One call for many words is much the faster."""
    wanted = list(words)
    if new := [word for word in set(wanted).difference(_stems) if not is_unspaced(word)]:
        stemmer = _stemmer()
        stemmer.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", enumerate(new))
        _stems.update((new[row], stem) for row, stem in stemmer.execute("SELECT doc, term FROM stems"))
        stemmer.rollback()
    return [_stems.get(word, word) for word in wanted]


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


@cache
def _term(piece: str) -> str:
    """A checksum, not the word: the index then holds none of the project's text, and a query no FTS5 syntax."""
    return f"{zlib.crc32(piece.encode()):x}"


def indexed(texts: Iterable[str]) -> dict[str, tuple[str, int]]:
    """For each text, what the index stores, and about how many words it has."""
    tokenized = {text: tokens(text) for text in set(texts)}
    distinct = set(chain.from_iterable(tokenized.values()))
    terms, lengths = {}, {}
    for token, stem in zip(distinct, stems(distinct), strict=True):
        terms[token] = " ".join(map(_term, [*pairs(stem), *stem])) if is_unspaced(stem) else _term(stem)
        lengths[token] = len(token) * 3 // 5 + 1 if is_unspaced(token) else 1  # under two characters a word
    return {
        text: (" ".join(map(terms.__getitem__, found)), sum(map(lengths.__getitem__, found)))
        for text, found in tokenized.items()
    }


def phrase(stemmed: tuple[str, ...]) -> str:
    """The FTS5 phrase that finds these stems side by side."""
    pieces = (piece for stem in stemmed for piece in ((is_unspaced(stem) and pairs(stem)) or [stem]))
    return f'"{" ".join(map(_term, pieces))}"'
