"""What a template's or a repository's address says, without looking at the disk or the network."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from syncer.errors import SyncError

_ALIASES = {"gh:": "https://github.com/", "gl:": "https://gitlab.com/"}
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
# As for git, a colon before any slash makes a host. A single letter is a Windows drive.
_SCP_LIKE = re.compile(r"(?![A-Za-z]:)(?:[^/\\]*@)?(\[[^\]/]+\]|[^/\\:@]+):(.*)", re.DOTALL)
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+")
_LOGIN = re.compile(r"(?i)^(https?://)[^/\\?#\s]*@")
_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22}


@dataclass(frozen=True)
class Remote:
    """`host` is in lower case, `port` is None for the scheme's usual one, and `path` is like `owner/name`."""

    scheme: str
    host: str
    port: int | None
    path: str

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host


def git_url(address: str) -> str:
    """The address that Copier hands to git."""
    for alias, site in _ALIASES.items():
        if address.startswith(alias):
            address = site + address.removeprefix(alias).removeprefix("/")
    if address.startswith("git+"):
        return address.removeprefix("git+")
    if address.startswith(tuple(_ALIASES.values())) and not address.endswith(".git"):
        return f"{address}.git"
    return os.path.expanduser(address)


def without_login(url: str) -> str:
    """For telling repositories apart. In `https://one#@other`, the host that git contacts is `one`, so that stays."""
    return _LOGIN.sub(r"\1", url)


def local_path(address: str) -> Path | None:
    """The folder or bundle that the address names, or None if it is on another machine."""
    url = git_url(address)
    if url.startswith("file://"):
        path = unquote(url.removeprefix("file://").removeprefix("localhost"))
        return Path(re.sub(r"^/(?=[A-Za-z]:)", "", path))
    return None if _URL.match(url) or _SCP_LIKE.match(url) else Path(url)


def parse_remote(address: str) -> Remote | None:
    """The parts of an https, http, ssh or `user@host:path` address; None for any other."""
    url = git_url(address)
    if not _URL.match(url):
        found = _SCP_LIKE.match(url)
        if not found or found[2].startswith(":"):  # `transport::address` belongs to a remote helper
            return None
        url = f"ssh://{found[1]}/{found[2]}"
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:  # its message would quote a password that holds a slash
        raise SyncError(
            "The address has a host or a port that cannot be read.",
            "Write it as https://HOST[:PORT]/OWNER/NAME.git or git@HOST:OWNER/NAME.git.",
        ) from None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or not _HOST.fullmatch(parts.hostname):
        return None
    path = unquote(parts.path).strip("/").removesuffix(".git").rstrip("/")
    return Remote(parts.scheme, parts.hostname, None if port == _DEFAULT_PORTS[parts.scheme] else port, path)
