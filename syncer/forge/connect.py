"""From an address to its forge. This imports httpx, so import it where it is needed."""

from syncer.address import parse_remote
from syncer.forge.api import ForgeError, RateLimited
from syncer.forge.base import Forge, Request
from syncer.forge.gitea import Gitea
from syncer.forge.github import GitHub
from syncer.forge.gitlab import GitLab
from syncer.forge.sites import site_of
from syncer.forge.tokens import Token, find_token, git_settings, may_carry_token, variables_for

_ADAPTERS: dict[str, type[Forge]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}


def connect(address: str) -> Forge | None:
    """The forge, signed in. None for a local path, an unknown host or no token: `why_not_connected` says which."""
    forge = forge_at(address)
    return forge if forge and forge.token else None


def why_not_connected(address: str) -> str:
    """One sentence on what `connect` lacks, and how to supply it."""
    remote = parse_remote(address)
    if not remote:
        return "The address is not on a forge, so there is no pull request to open."
    if not (site := site_of(remote)):
        return f"{remote.host} did not answer as GitHub, GitLab or Gitea; if it is one, name it in WF_SYNC_FORGES."
    if not may_carry_token(site):
        return f"No token is sent to {site.origin} over plain http; use its https address."
    famous = site.is_github_cloud or site.home.host == "gitlab.com"
    naming = "" if famous else f" and WF_SYNC_FORGES={site.kind}={site.url}"
    token = find_token(site, address)
    lack = (
        f"The API does not accept {token.source} for this" if token else f"No token was found for {site.home.authority}"
    )
    scope = " (scope `api`)" if site.kind == "gitlab" else ""
    return f"{lack}; set {variables_for(site)[0]}{scope}{naming} to have requests opened."


def is_public(address: str) -> bool | None:
    """Whether anybody can read the repository; None where no forge tells. Needs no token."""
    forge = forge_at(address)
    try:
        return forge.repository.public if forge else None
    except ForgeError as error:
        return False if forge and not forge.token and error.status in (401, 403, 404) else None


def request_at(address: str, url: str) -> Request | None:
    """A request of the repository, or None where no forge tells. A public repository needs no token."""
    forge = forge_at(address)
    return forge.request(url) if forge else None


def compare_url(address: str, branch: str, base: str) -> str | None:
    """Where to open a request by hand; None for a local path or an unknown host."""
    forge = forge_at(address, anonymous=True)
    return forge.compare_url(branch, base) if forge else None


def git_env(address: str) -> dict[str, str]:
    """What to add to git's environment to push to or fetch from the address, or a fork beside it. Often nothing."""
    remote = parse_remote(address)
    try:
        site = site_of(remote) if remote and remote.scheme != "ssh" else None
    except RateLimited:  # git has its own logins, and no part in the API's limit
        return {}
    token = find_token(site, address) if site else None
    return git_settings(site, token) if site and token else {}


def forge_at(address: str, *, anonymous: bool = False) -> Forge | None:
    """As `connect`, but also with no token, which reading a public repository does not need."""
    remote = parse_remote(address)
    site = site_of(remote) if remote and "/" in remote.path else None
    if not remote or not site:
        return None
    token = None if anonymous else find_token(site, address)
    forge = _ADAPTERS[site.kind](site, site.repository_path(remote), address, token)
    if token and _is_turned_away(forge, token):
        return forge_at(address, anonymous=True)
    return forge


def _is_turned_away(forge: Forge, token: Token) -> bool:
    """A login may be good for a push but not for the API. That is no token, not an error."""
    held_by_git = token.user is not None
    try:
        return (held_by_git or forge.site.kind == "gitlab") and not forge.repository
    except RateLimited:
        raise
    except ForgeError as error:
        return error.lacks_scope or (held_by_git and error.status == 401)
