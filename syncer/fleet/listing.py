"""A list of clone addresses, and one shard's part of a fleet."""

import re
from dataclasses import dataclass

from syncer.address import git_url, local_path, parse_remote
from syncer.disk import digest
from syncer.errors import SyncError, without_credentials
from syncer.text import as_text

_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass(frozen=True)
class Listed:
    url: str  # for git; it may hold a token
    name: str  # for people
    identity: str


@dataclass(frozen=True)
class Shard:
    """Part `number` of `count`, from 1. A name keeps its shard when the list is reordered or grows."""

    number: int = 1
    count: int = 1

    def holds(self, identity: str) -> bool:
        return int(digest(identity), 16) % self.count == self.number - 1


def identity_of(address: str) -> str:
    """The same for every spelling of one repository's address."""
    if remote := parse_remote(address):
        return f"{remote.host if remote.scheme == 'ssh' else remote.authority}/{remote.path.casefold()}"
    path = local_path(address)
    return str(path.resolve()) if path else git_url(address)


def read_list(saved: bytes, name: str) -> list[Listed]:
    """One address a line, each repository once."""
    found: dict[str, Listed] = {}
    for number, line in enumerate(as_text(saved, name).body.splitlines(), 1):
        if address := _COMMENT.sub("", line).strip():
            listed = _listed(address, f"{name}, line {number}")
            found.setdefault(listed.identity, listed)
    if not found:
        raise SyncError(f"{name} lists no repository.", "Write one clone address a line.")
    return list(found.values())


def _listed(address: str, place: str) -> Listed:
    try:
        identity = identity_of(address)
    except SyncError:  # it will fail in its turn; a token in it could not be told from the rest, so it is not shown
        return Listed(address, place, address)
    return Listed(identity if local_path(address) else git_url(address), without_credentials(address), identity)
