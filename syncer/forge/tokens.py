"""The token that belongs to a forge, found without prompting."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from platformdirs import user_config_path

from syncer.address import git_url, parse_remote
from syncer.disk import read_file
from syncer.errors import SyncError
from syncer.forge.api import is_loopback
from syncer.forge.sites import Site, cli_sites, listed_sites, output_of
from syncer.formats.yaml_files import YamlError, load_yaml
from syncer.git import NO_PROMPTS, Git

_GITHUB_CLOUD_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_VARIABLES = {
    "github": ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
    "gitlab": ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"),
    "gitea": ("GITEA_SERVER_TOKEN",),
}
_SHORTEST_TOKEN = 20


@dataclass(frozen=True)
class Token:
    """`user` is set for a login that git holds, whose `secret` may be a password and not a token."""

    secret: str = field(repr=False)
    source: str
    user: str | None = field(default=None, repr=False)


def find_token(site: Site, address: str) -> Token | None:
    if not may_carry_token(site):
        return None
    token = next((token for token in _candidates(site, address) if token.secret), None)
    if token and token.user is None and not re.fullmatch(r"[!-~]+", token.secret):
        raise SyncError(f"The token from {token.source} holds a space or a non-ASCII character.", "Set it again.")
    return token


def may_carry_token(site: Site) -> bool:
    return site.home.scheme == "https" or is_loopback(site.home.host)


def variables_for(site: Site) -> tuple[str, ...]:
    return _GITHUB_CLOUD_VARIABLES if site.is_github_cloud else _VARIABLES[site.kind]


def _candidates(site: Site, address: str) -> Iterator[Token]:
    if _owns_variables(site):
        yield from (Token(os.environ.get(name, "").strip(), name) for name in variables_for(site))
    yield from _tea_logins(site) if site.kind == "gitea" else [_cli_login(site)]
    yield from _login_in_address(address)
    yield _git_login(site, address)


def _owns_variables(site: Site) -> bool:
    """Any host can answer like a forge, so that alone earns it no token from the environment."""
    if site.is_github_cloud or site in listed_sites():
        return True
    if named := cli_sites(site.kind):
        return site in named
    return site.home.host == "gitlab.com" or is_loopback(site.home.host)


def _cli_login(site: Site) -> Token:
    # Both programs would answer with a token from the environment, whichever host they are asked about.
    hidden = {*_GITHUB_CLOUD_VARIABLES, *_VARIABLES[site.kind], "CI_JOB_TOKEN"}
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    if site.kind == "github":
        return Token(output_of(["gh", "auth", "token", "--hostname", site.home.authority], env), "gh's login")
    ask = ["glab", "config", "get", "token"]
    said = output_of([*ask, "--host", site.home.authority], env).partition("\n")[0]
    # For a host that it does not know, glab falls back on a token that was stored without a host.
    is_fallback = said and not _owns_variables(site) and said == output_of(ask, env).partition("\n")[0]
    return Token("" if is_fallback else said, "glab's login")


def _tea_logins(site: Site) -> list[Token]:
    """tea has no command that prints a token."""
    file = read_file((user_config_path("tea", appauthor=False) / "config.yml").resolve())
    try:
        logins = load_yaml(file.data.decode("utf-8-sig", "replace"), "tea's config.yml")["logins"] if file else []
        return [
            Token(str(one["token"] or ""), "tea's login") for one in logins if parse_remote(one["url"]) == site.home
        ]
    except (YamlError, KeyError, TypeError):
        return []


def _login_in_address(address: str) -> Iterator[Token]:
    url = git_url(address)
    if url.lower().startswith(("http://", "https://")):
        parts = urlsplit(url)
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        if password in ("", "x-oauth-basic") and len(user) >= _SHORTEST_TOKEN:
            user, password = "oauth2", user
        yield Token(password, "the address", user)


def _git_login(site: Site, address: str) -> Token:
    remote = parse_remote(address)
    on_the_web = remote and remote.scheme != "ssh" and remote.authority == site.home.authority
    url = git_url(address) if on_the_web else site.url
    asked = f"url={url}\n\n".encode() if url.isprintable() else b""
    done = Git(Path(Path.cwd().anchor), NO_PROMPTS).run("credential", "fill", stdin=asked, timeout=10)
    said = dict(re.findall(r"(?m)^(username|password)=([^\r\n]*)", "" if done.status else done.text))
    return Token(said.get("password", ""), "git's credential helper", said.get("username", ""))


def git_settings(site: Site, token: Token) -> dict[str, str]:
    """The environment in which git offers the token to this forge alone, and stores it nowhere.

    A credential helper, unlike an extra header, is asked again about the new host after a redirect.
    """
    answer = """printf 'username=%s\\npassword=%s\\n' "$WF_SYNC_GIT_USER" "$WF_SYNC_GIT_TOKEN\""""
    helper = f"credential.{site.origin}.helper"
    # The empty helper sets the user's own aside, which would otherwise save the token once it has worked.
    settings = [(helper, ""), (helper, f'!f() {{ test "$1" != get || {answer}; }}; f')]
    if is_loopback(site.home.host):
        settings.append((f"http.{site.origin}.proxy", ""))
    count = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    env = {"WF_SYNC_GIT_USER": token.user or "oauth2", "WF_SYNC_GIT_TOKEN": token.secret}
    for number, (key, value) in enumerate(settings, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {"GIT_CONFIG_COUNT": str(first + len(settings))}
