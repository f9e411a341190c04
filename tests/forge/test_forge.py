"""The adapters against a real Gitea and the two fakes, and where tokens may go."""

import os
import time
from unittest import mock

import httpx
import pytest
from fake_forges import FakeGitHub, FakeGitLab, Server
from gitea import PASSWORD, running_gitea

from syncer.address import Remote, git_url, local_path, parse_remote
from syncer.errors import SyncError
from syncer.forge import sites
from syncer.forge.api import send
from syncer.forge.connect import compare_url, connect, git_env, is_public, request_at, why_not_connected
from syncer.forge.github import GitHub
from syncer.forge.sites import Site
from syncer.forge.tokens import find_token


@pytest.fixture
def env(lab):
    """This process as the lab's user, who has no token yet."""
    named = {name: value for name, value in os.environ.items() if name == "WF_SYNC_TEST_GITEA"}
    sites._answers.cache_clear()
    sites._behind_ssh_alias.cache_clear()
    with mock.patch.dict(os.environ, lab.env | named, clear=True):
        yield os.environ


@pytest.fixture(params=[FakeGitHub, FakeGitLab])
def fake(request, env):
    with request.param() as server:
        env[server.variable] = "token-of-ann"
        server.upstream = server.add("team/rules")
        server.address = f"{server.url}/team/rules.git"
        yield server


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.mark.parametrize(
    "address", ["gh:a/b", "gh:/a/b.git", "gl:a/b/c", "https://github.com/a/b", "git+https://x.test/a", "git@x.test:a/b"]
)
def test_addresses_expand_as_in_copier(address):
    from copier._vcs import get_repo

    assert git_url(address) == get_repo(address)
    assert local_path(address) is None


def test_parts_of_addresses():
    assert parse_remote("https://ann:p@ss@X.test:443/a/b.git/") == Remote("https", "x.test", None, "a/b")
    assert parse_remote("ssh://git@[::1]:2222/a/b").authority == "[::1]:2222"
    assert parse_remote("git@x.test:a/b/c.git") == Remote("ssh", "x.test", None, "a/b/c")
    for address, path in {
        "../a:b": "../a:b",
        "C:/t": "C:/t",
        "git+file:///a%20b": "/a b",
        "file:///C:/t": "C:/t",
    }.items():
        assert (local_path(address).as_posix(), parse_remote(address), connect(address)) == (path, None, None)
    with pytest.raises(SyncError) as refusal:
        parse_remote("https://ann:hun/ter@x.test/a/b")
    assert "hun" not in str(refusal.value)


def test_gitea_open_update_draft_merge_and_close(gitea, template, env):
    owner = gitea.user()
    upstream = owner.repository("rules", template, private=True)
    assert (connect(upstream.url), is_public(upstream.url)) == (None, False)
    env.update(owner.env)
    forge = connect(upstream.url)
    assert (forge.repository.public, forge.repository.can_push, forge.repository.default_branch) == (
        False,
        True,
        "main",
    )
    template.commit({"new.md": "新规则\n"})
    template.with_env(**git_env(upstream.url)).git("push", upstream.url, "HEAD:refs/heads/wf/a")

    first = forge.propose("wf/a", "main", "One", "Body", draft=True)
    assert first.draft and forge.propose("wf/a", "main", "Two", "Body") == first
    assert not forge.propose("wf/a", "main", "三", "很长\n" * 40_000, draft=False).draft
    assert [one["title"] for one in upstream.requests()] == ["三"]

    upstream.close(first.number)
    second = forge.propose("wf/a", "main", "Again", "Body")
    upstream.merge(second.number)
    assert forge.request(first.url).state == "closed"
    merged = request_at(upstream.url, second.url)
    assert (merged.state, merged.merge_commit) == ("merged", upstream.api("GET", "/branches/main")["commit"]["id"])
    assert forge.request(f"{first.url}99") is forge.find("wf/a") is None


@pytest.mark.parametrize("scopes", [["write:repository"], ["write:repository", "read:user"]])
def test_gitea_fork(gitea, template, env, scopes):
    upstream, other, user = gitea.user().repository("rules", template), gitea.user(), gitea.user(scopes)
    other.api("POST", f"/repos/{upstream.path}/forks", {})
    user.repository("rules")  # unrelated, and in the way
    template.commit({"new.md": "Rule\n"})
    upstream.push(template, "HEAD:refs/heads/wf/a")
    theirs = upstream.api("POST", "/pulls", {"head": "wf/a", "base": "main", "title": "Same branch name"})
    assert is_public(upstream.url) and request_at(upstream.url, theirs["html_url"]).state == "open"

    env.update(user.env)
    forge = connect(upstream.url)
    fork = forge.fork()
    assert not forge.repository.can_push and fork.owner == user.name and forge.fork() == fork
    template.with_env(**git_env(upstream.url)).git("push", fork.address, "HEAD:refs/heads/wf/b", "HEAD:refs/heads/wf/a")
    assert forge.find("wf/a", fork) is None
    mine = forge.propose("wf/b", "main", "Mine", "Body", fork=fork)
    assert forge.propose("wf/b", "main", "Mine", "More", fork=fork) == mine


def test_gitea_login_from_git_the_address_or_tea(gitea, lab, template, env):
    user = gitea.user()
    url = user.repository("rules", template, private=True).url
    for login in (f"{user.name}:{user.token}", f"{user.name}:{PASSWORD}", user.token):
        assert connect(url.replace("://", f"://{login}@")).repository.address == url
    assert connect(url.replace("://", f"://{user.name}:wrong@")) is None

    lab.git("config", "--global", "credential.helper", "store")
    lab.home.write({".git-credentials": f"{user.signed(gitea.url)}\n"})
    assert connect(url).repository.can_push

    lab.home.write({".git-credentials": None})
    lab.home.write({".config/tea/config.yml": f"logins:\n- url: {gitea.url}/\n  token: {user.token}\n"})
    env.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="user.name", GIT_CONFIG_VALUE_0="Kept")
    signed_in = template.with_env(**{**env, **git_env(url)})
    assert "refs/heads/main" in signed_in.git("ls-remote", url)
    assert signed_in.git("config", "user.name") == "Kept\n"
    assert not (lab.home.path / ".git-credentials").exists()


def test_gitea_under_a_sub_path(template, monkeypatch):
    with running_gitea("/code") as gitea:
        user = gitea.user()
        upstream = user.repository("rules", template)
        monkeypatch.delenv("GITEA_SERVER_URL", raising=False)
        monkeypatch.setenv("GITEA_SERVER_TOKEN", user.token)
        repository = connect(upstream.url).repository
        assert (repository.path, repository.address, repository.can_push) == (upstream.path, upstream.url, True)


def test_open_update_draft_and_state(fake):
    fake.upstream.writers.add("ann")
    forge = connect(fake.address)
    probes = [call for call in fake.calls if call.path.endswith(("/version", "/meta"))]
    assert probes and not any("token-of" in str(call.headers) for call in probes), "probes carry no token"
    assert forge.repository.can_push
    request = forge.propose("wf/a", "main", "One", "line\n" * 60_000)
    (pull,) = fake.pulls
    for draft, expected in [(True, True), (None, True), (False, False)]:
        assert forge.propose("wf/a", "main", "Two", "Body", draft=draft).draft == pull.draft == expected
    assert (pull.title, pull.body, len(fake.pulls)) == ("Two", "Body", 1)
    for pull.state in ("open", "closed", "merged"):
        found = forge.request(request.url)
        assert (found.state, found.merge_commit) == (pull.state, "c0ffee" if pull.state == "merged" else None)
    assert forge.request(request.url.replace("/team/", "/other/")) is None


def test_fork_and_paging(fake, waits):
    fake.add("ann/rules")
    for name in ("bo", "cy", "di"):
        fake.open(fake.upstream, fake.add(f"{name}/rules", parent=fake.upstream), "wf/a")
    with Server() as elsewhere:
        fake.next_page = elsewhere.url
        forge = connect(fake.address)
        fork = forge.fork()
        assert waits and not forge.repository.can_push and forge.fork() == fork
        assert fork.address == f"{fake.url}/{fake.repos[-1].path}.git"
        assert [forge.propose("wf/a", "main", "T", "B", fork=fork).number for _ in range(2)] == [4, 4]
    assert elsewhere.calls == []


def test_a_request_opened_meanwhile_is_updated(fake):
    fake.upstream.writers.add("ann")
    forge = connect(fake.address)
    assert forge.repository.public
    pull = fake.open(fake.upstream, fake.upstream, "wf/a")
    fake.scripted.append((200, []))
    assert forge.propose("wf/a", "main", "Ours", "Body").number == pull.number
    assert pull.title == "Ours"


@pytest.mark.parametrize("fake", [FakeGitHub], indirect=True)
def test_github_plan_without_drafts(fake):
    fake.has_drafts = False
    assert not connect(fake.address).propose("wf/a", "main", "T", "B", draft=True).draft


def test_ssh_address_keeps_its_style(fake, lab, env, waits):
    kind = "github" if isinstance(fake, FakeGitHub) else "gitlab"
    env["WF_SYNC_FORGES"] = f"{kind}={fake.url}"
    lab.stand_in("ssh", "print('user git\\nhostname 127.0.0.1')")
    assert connect("git@work:team/rules.git").fork().address == "git@work:ann/rules.git"
    assert connect("ssh://git@127.0.0.1:2222/team/rules").fork().address == "ssh://git@127.0.0.1:2222/ann/rules.git"
    assert git_env("git@work:team/rules.git") == {}


def test_without_a_token(fake, env):
    del env[fake.variable]
    fake.add("team/private", public=False)
    assert connect(fake.address) is None and fake.variable in why_not_connected(fake.address)
    assert (is_public(fake.address), is_public(f"{fake.url}/team/private.git")) == (True, False)
    assert compare_url(fake.address, "wf/a", "main").startswith(f"{fake.url}/team/rules/")


def test_unknown_host_gets_no_token(env):
    env.update(GITEA_SERVER_TOKEN="hush", GITLAB_TOKEN="hush", GH_ENTERPRISE_TOKEN="hush")
    with Server() as server:
        address = f"{server.url}/a/b.git".replace("://", "://ann:hush@")
        assert connect(address) is is_public(address) is compare_url(address, "b", "main") is None
        assert git_env(address) == {} and "WF_SYNC_FORGES" in why_not_connected(address)
    assert server.calls and not any({"authorization", "private-token"} & set(call.headers) for call in server.calls)


def test_proxy_settings(fake, env):
    with Server() as proxy:
        env.update(http_proxy=proxy.url, all_proxy=proxy.url.replace("http", "socks5"))
        assert connect(fake.address).repository.public and proxy.calls == []
        assert send("GET", httpx.URL("http://forge.invalid/asked")).status_code == 404
    assert [call.path for call in proxy.calls] == ["/asked"]


def test_rate_limits(fake, waits):
    forge = connect(fake.address)
    fake.scripted.append((429, {}, {"Retry-After": "3"}))
    assert forge.find("wf/a") is None and waits == [3]
    fake.scripted.append((403, {}, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999"}))
    with pytest.raises(SyncError, match=r"rate limit\. Run again in"):
        forge.find("wf/a")


@pytest.mark.parametrize(
    ("written", "behind", "site"),
    [
        ("work.alias", "github.com", "https://github.com"),
        ("github-work", "ssh.github.com", "https://github.com"),
        ("gitlab.com", "127.0.0.1", "https://gitlab.com"),
    ],
)
def test_every_ssh_host_is_looked_up(lab, env, written, behind, site):
    lab.stand_in("ssh", f"import sys\nassert sys.argv[1:] == ['-G', {written!r}]\nprint('hostname {behind}')")
    assert sites.site_of(parse_remote(f"git@{written}:team/rules.git")).url == site


def test_token_follows_no_redirect_to_another_host(fake, lab):
    forge = connect(fake.address)
    with Server() as elsewhere:
        fake.scripted.append((307, {}, {"Location": elsewhere.url}))
        with pytest.raises(SyncError, match="redirects"):
            forge.find("wf/a")
        assert elsewhere.calls == []

        git = lab.with_env(GIT_TERMINAL_PROMPT="0", **git_env(fake.address))
        fake.scripted.append((302, {}, {"Location": f"{elsewhere.url}/x.git/info/refs?service=git-upload-pack"}))
        elsewhere.scripted += [(401, {}, {"WWW-Authenticate": "Basic realm=x"})] * 3
        assert git.run("git", "ls-remote", fake.address).returncode
    assert elsewhere.calls and not any("authorization" in call.headers for call in elsewhere.calls)


@pytest.mark.parametrize("token", ["hush-hush", "hush\nhush", "hush密"])
def test_errors_name_the_source_of_a_token_and_never_the_token(fake, env, token):
    env[fake.variable] = token
    with pytest.raises(SyncError) as refusal:
        connect(fake.address).find("wf/a")
    assert fake.variable in str(refusal.value) and "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "url", "settings", "source"),
    [
        ("github", "https://github.com", {}, "GH_TOKEN"),
        ("github", "https://acme.ghe.com", {"GH_TOKEN": ""}, "GITHUB_TOKEN"),
        ("github", "https://x.test", {}, None),
        ("github", "https://x.test", {"GH_HOST": "x.test"}, "GH_ENTERPRISE_TOKEN"),
        ("gitlab", "https://gitlab.com", {}, "GITLAB_TOKEN"),
        ("gitlab", "https://gitlab.com", {"GITLAB_HOST": "https://x.test"}, None),
        ("gitlab", "https://x.test", {}, None),
        ("gitlab", "https://x.test", {"GITLAB_HOST": "https://x.test/"}, "GITLAB_TOKEN"),
        ("gitlab", "https://x.test:8443", {"GITLAB_HOST": "x.test"}, None),
        ("gitea", "https://codeberg.org", {}, None),
        ("gitea", "https://x.test/code", {"WF_SYNC_FORGES": "forgejo=https://x.test/code"}, "GITEA_SERVER_TOKEN"),
        ("gitea", "http://x.test", {"GITEA_SERVER_URL": "http://x.test"}, None),
        ("gitea", "http://127.0.0.1:3000", {"GITEA_SERVER_URL": "https://x.test"}, None),
        ("github", "https://known.test", {}, "gh's login"),
        ("gitlab", "https://known.test", {}, "glab's login"),
    ],
)
def test_which_token_belongs_to_which_host(lab, env, kind, url, settings, source):
    """Finding a token contacts no host."""
    names = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITEA_SERVER_TOKEN"]
    hostless = "stored-without-a-host"
    env.update(dict.fromkeys(names, "hush") | settings)
    for cli, name, otherwise in (("gh", "GH_ENTERPRISE_TOKEN", ""), ("glab", "GITLAB_TOKEN", hostless)):
        stored = f"'stored' if sys.argv[-1] == 'known.test' else {otherwise!r}"
        lab.stand_in(cli, f"import os, sys\nprint(os.getenv({name!r}, {stored}))")
    token = find_token(Site(kind, parse_remote(url)), f"{url}/a/b.git")
    assert (token and token.source) == source


def test_well_known_hosts_need_no_probe(env):
    assert compare_url("gh:a/b", "wf/x", "main") == "https://github.com/a/b/compare/main...wf/x?expand=1"
    assert compare_url("git@gitlab.com:a/b/c.git", "x", "main").startswith(
        "https://gitlab.com/a/b/c/-/merge_requests/new"
    )
    site = sites.site_of(parse_remote("ssh://git@ssh.github.com:443/a/b.git"))
    assert GitHub(site, "a/b", "gh:a/b", None)._api_root() == "https://api.github.com"


def test_requests_from_forks_are_listed_with_the_ref_that_has_their_commits(fake):
    fork = fake.add("bob/rules", parent=fake.upstream)
    for source, state in (fake.upstream, "open"), (fork, "closed"), (fake.upstream, "open"), (fork, "open"):
        fake.open(fake.upstream, source, "wf/a", state=state)
    (found,) = (one for one in connect(fake.address).open_requests() if one.source == fork.id)
    ref = "refs/pull/4/head" if isinstance(fake, FakeGitHub) else "refs/merge-requests/4/head"
    assert (found.author, found.branch, found.ref) == ("bob", "wf/a", ref)
