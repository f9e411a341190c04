"""Which forge, if any, stands behind an address. Nothing here sends a token."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import httpx

from syncer.address import Remote, parse_remote
from syncer.disk import find_program
from syncer.errors import SyncError
from syncer.forge.api import ForgeError, RateLimited, send

_KINDS = {"github": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea"}
_PUBLIC_HOSTS = {"github.com": "github", "gitlab.com": "gitlab", "codeberg.org": "gitea", "gitea.com": "gitea"}
_OTHER_NAMES = {"www.github.com": "github.com", "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_HOME_VARIABLES = {
    "github": ("GH_HOST",),
    "gitlab": ("GITLAB_HOST", "GITLAB_URI", "GL_HOST"),
    "gitea": ("GITEA_SERVER_URL",),
}
_PROBES = {"github": "/api/v3/meta", "gitlab": "/api/v4/version", "gitea": "/api/v1/version"}


@dataclass(frozen=True)
class Site:
    """A forge of some `kind` (github, gitlab or gitea). `home.path` is the sub-path that it is served under."""

    kind: str
    home: Remote

    @property
    def origin(self) -> str:
        return f"{self.home.scheme}://{self.home.authority}"

    @property
    def url(self) -> str:
        return f"{self.origin}/{self.home.path}".rstrip("/")

    @property
    def is_github_cloud(self) -> bool:
        return self.home.host == "github.com" or self.home.host.endswith(".ghe.com")

    def repository_path(self, remote: Remote) -> str:
        return remote.path if remote.scheme == "ssh" else remote.path.removeprefix(f"{self.home.path}/")

    def serves(self, remote: Remote) -> bool:
        if remote.scheme == "ssh":
            return remote.host == self.home.host
        under = not self.home.path or remote.path.startswith(f"{self.home.path}/")
        return remote.authority == self.home.authority and under


def site_of(remote: Remote) -> Site | None:
    """The forge as the user named it, as everybody knows it, or as it answers."""
    remotes = [replace(remote, host=_OTHER_NAMES.get(host, host)) for host in _hosts_of(remote)]
    return next(filter(None, chain(map(_known_site, remotes), map(_answering_site, remotes))), None)


def _hosts_of(remote: Remote) -> list[str]:
    """ssh may turn a name into the real host, or a real host into a tunnel or a number that serves no pages."""
    behind = _behind_ssh_alias(remote.host) if remote.scheme == "ssh" else remote.host
    return [behind, remote.host] if behind != remote.host and "." in remote.host else [behind]


def _known_site(remote: Remote) -> Site | None:
    for site in (*listed_sites(), *(site for kind in _HOME_VARIABLES for site in cli_sites(kind))):
        if site.serves(remote):
            return site
    kind = "github" if remote.host.endswith(".ghe.com") else _PUBLIC_HOSTS.get(remote.host)
    return Site(kind, Remote("https", remote.host, None, "")) if kind else None


def _answering_site(remote: Remote) -> Site | None:
    web = Remote("https", remote.host, None, "") if remote.scheme == "ssh" else remote
    try:
        return next(filter(_answers, _candidates(web, remote.path)), None)
    except RateLimited:
        raise
    except ForgeError:
        return None


def listed_sites() -> list[Site]:
    """The forges in WF_SYNC_FORGES."""
    sites = []
    for entry in os.environ.get("WF_SYNC_FORGES", "").replace(",", " ").split():
        kind, _, url = entry.partition("=")
        if kind.lower() not in _KINDS or not (home := _web_address(url)):
            raise SyncError(
                "WF_SYNC_FORGES has an entry that is not KIND=URL.",
                "Write it as gitea=https://git.example.com; the kinds are github, gitlab, gitea and forgejo.",
            )
        sites.append(Site(_KINDS[kind.lower()], home))
    return sites


def cli_sites(kind: str) -> list[Site]:
    """The forge that the environment points this kind's own command line at."""
    homes = (_web_address(os.environ.get(name, "").strip()) for name in _HOME_VARIABLES[kind])
    return [Site(kind, home) for home in homes if home]


def _web_address(text: str) -> Remote | None:
    home = parse_remote(text if "://" in text else f"git+https://{text}") if text else None
    if home and home.host in _PUBLIC_HOSTS:
        return Remote("https", home.host, None, "")
    return home if home and home.scheme != "ssh" else None


@cache
def _behind_ssh_alias(host: str) -> str:
    """`Host github-work` in ssh's configuration is how people keep two accounts apart."""
    said = output_of(["ssh", "-G", host], dict(os.environ))
    found = re.search(r"(?m)^hostname ([\w.-]+)$", said)
    return found[1].lower() if found else host


def output_of(command: list[str], env: dict[str, str]) -> str:
    """What a program that the user may not have prints; nothing if it is missing, fails or hangs."""
    if not (program := find_program(command[0])):
        return ""
    try:
        done = subprocess.run([program, *command[1:]], input=b"", capture_output=True, env=env, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode("utf-8", "replace").replace("\r\n", "\n").strip()


def _candidates(web: Remote, path: str) -> Iterator[Site]:
    *above, _ = path.split("/")
    yield Site("gitea", replace(web, path="/".join(above[:-1])))
    yield Site("gitlab", replace(web, path=""))
    yield Site("github", replace(web, path=""))
    if len(above) > 1:
        yield Site("gitlab", replace(web, path=above[0]))


@cache
def _answers(site: Site) -> bool:
    """Whether the site answers as its kind does, even where it wants a login first."""
    response = send("GET", httpx.URL(site.url + _PROBES[site.kind]), timeout=5)
    said = response.text[:2000] if "json" in response.headers.get("content-type", "") else ""
    if site.kind == "github":
        return "x-github-enterprise-version" in response.headers or "verifiable_password_authentication" in said
    if site.kind == "gitlab":
        return "401 Unauthorized" in said or (response.is_success and '"revision"' in said)
    return "Only signed in user" in said or (response.is_success and '"version"' in said)
