"""The journal's file: batches of edits, each with a checksum."""

import os
import pickle
import struct
import zlib
from dataclasses import astuple
from pathlib import Path

from syncer.disk import File, read_file
from syncer.project.draft import FileEdit

_HEADER = struct.Struct("!QI")  # a batch's length and checksum


def append(journal: Path, edits: list[FileEdit]) -> None:
    """On the disk before it returns."""
    plain = [(edit.path, *(astuple(file) if file else None for file in (edit.before, edit.after))) for edit in edits]
    batch = pickle.dumps((os.getpid(), plain))
    with journal.open("ab") as stream:
        stream.write(_HEADER.pack(len(batch), zlib.crc32(batch)) + batch)
        stream.flush()
        os.fsync(stream.fileno())


def read(journal: Path) -> tuple[list[tuple[int, FileEdit]], bool]:
    """Each edit with the process that made it, and whether that is all. A torn last batch was never begun."""
    data = (read_file(journal) or File(b"")).data
    entries, position = [], 0
    while position + _HEADER.size < len(data):
        length, checksum = _HEADER.unpack_from(data, position)
        batch = data[position + _HEADER.size :][:length]
        if not batch or zlib.crc32(batch) != checksum:
            break
        process, plain = pickle.loads(batch)
        entries += [(process, FileEdit(path, old and File(*old), new and File(*new))) for path, old, new in plain]
        position += _HEADER.size + length
    return entries, 0 < position == len(data)
