"""Which entries this machine has picked up, or wrote itself."""

import json
from pathlib import Path

from syncer import disk
from syncer.errors import refuse_other_format
from syncer.formats.history import Entry, read_history
from syncer.protocols import context_file
from syncer.repository import open_repository

_FORMAT = 1


def _path(root: Path) -> Path:
    return disk.state_folder(root) / "picked-up.json"


def _key(entry: Entry) -> str:
    """The same however a formatter spaces or wraps the entry."""
    return disk.digest(entry.text.split())[:16]


def _load(root: Path) -> set[str]:
    try:
        stored = json.loads(_path(root).read_bytes())
        refuse_other_format(str(_path(root)), stored["format"], _FORMAT)
        return set(stored["entries"])
    except (FileNotFoundError, ValueError, TypeError, KeyError):  # forgetting only shows entries once more
        return set()


def mark(root: Path, entries: list[Entry]) -> None:
    """Call this while holding `context_file.locked`."""
    keys = sorted(_load(root) | set(map(_key, entries)))
    disk.save(_path(root), json.dumps({"format": _FORMAT, "entries": keys}).encode())


def unseen(root: Path, texts: list[str]) -> list[tuple[int, Entry]]:
    """The entries that are new to this machine, each once, with the index of the first text that holds it."""
    known, found = _load(root), []
    for index, text in enumerate(texts):
        for entry in () if text in texts[:index] else read_history(text).entries:
            if (key := _key(entry)) not in known:
                known.add(key)
                found.append((index, entry))
    return found


def not_picked_up(root: Path) -> list[Entry]:
    """The new entries in the work tree and in what was last fetched, without using the network or marking them."""
    repository = open_repository(root)
    fetched = repository.upstream and "refs/remotes/" + "/".join(repository.upstream)
    texts = [context_file.read(repository).body, *context_file.committed(repository, fetched)]
    return [entry for _, entry in unseen(root, texts)]
