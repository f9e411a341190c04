"""GitHub Enterprise and GitLab in miniature, with state, on loopback. They serve the API only, not git."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

PAGE = 2


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: dict


@dataclass
class Repo:
    id: int
    path: str
    public: bool = True
    parent: "Repo | None" = None
    polls_until_ready: int = 0
    writers: set = field(default_factory=set)

    @property
    def owner(self):
        return self.path.rpartition("/")[0]


@dataclass
class Pull:
    number: int
    target: Repo
    source: Repo
    branch: str
    title: str = ""
    body: str = ""
    draft: bool = False
    state: str = "open"


class Server:
    """Records every call. Answers in `scripted`, as (status, body, headers), are given before any other."""

    def __init__(self):
        self.calls, self.scripted = [], []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                call = Call(self.command, url.path, dict(parse_qsl(url.query)), headers, json.loads(sent or "{}"))
                outer.calls.append(call)
                status, body, *more = outer.scripted.pop(0) if outer.scripted else outer.answer(call)
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **dict(*more)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_GET = do_POST = do_PUT = do_PATCH = respond

            def log_message(self, *_):
                """Keep the test's output clean."""

        self._http = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, call):
        return 404, {"message": "Not Found"}


class FakeForge(Server):
    """The token of the user `ann` is `token-of-ann`."""

    def __init__(self):
        super().__init__()
        self.repos, self.pulls = [], []
        self.git_only = set()  # users whose token has no `api` scope
        self.read_only = set()
        self.next_page = f"{self.url}/next"

    def add(self, path, **facts):
        self.repos.append(Repo(len(self.repos) + 100, path, **facts))
        return self.repos[-1]

    def open(self, target, source, branch, **facts):
        self.pulls.append(Pull(len(self.pulls) + 1, target, source, branch, **facts))
        return self.pulls[-1]

    def answer(self, call):
        token = call.headers.get("private-token") or call.headers.get("authorization", "").removeprefix("Bearer ")
        if token and not token.startswith("token-of-"):
            return 401, {"message": f"Bad credentials: {token}"}
        call.user = token.removeprefix("token-of-")
        if call.user in self.git_only or (call.user in self.read_only and call.method != "GET"):
            return 403, {"error": "insufficient_scope", "error_description": "The request requires higher privileges."}
        for route, handler in self.routes().items():
            if found := re.fullmatch(route, f"{call.method} {call.path}"):
                parts = [self._named(unquote(part), call.user) for part in found.groups()[:1]] + [*found.groups()[1:]]
                if None not in parts:
                    return handler(call, *parts)
        return super().answer(call)

    def _named(self, name, user):
        named = (repo for repo in self.repos if name in (repo.path, str(repo.id)))
        return next((repo for repo in named if repo.public or self._may_push(repo, user)), None)

    def _may_push(self, repo, user):
        return user == repo.owner or user in repo.writers

    def _open_pulls(self, target):
        return [pull for pull in self.pulls if pull.target is target and pull.state == "open"]

    def _listed_pulls(self, call, target):
        states = {"open": ["open"], "opened": ["open"], "closed": self.closed_states}[call.query["state"]]
        return [pull for pull in self.pulls if pull.target is target and pull.state in states]

    def _is_duplicate(self, target, source, branch):
        return any(pull.source is source and pull.branch == branch for pull in self._open_pulls(target))

    def _page(self, call, items):
        end = int(call.query.get("page", 1)) * PAGE
        return 200, items[end - PAGE : end], {"Link": f'<{self.next_page}>; rel="next"'} if items[end:] else {}

    def _get_pull(self, call, repo, number):
        found = [pull for pull in self.pulls if pull.target is repo and pull.number == int(number)]
        return (200, self._pull(found[0])) if found else super().answer(call)


class FakeGitHub(FakeForge):
    variable = "GH_ENTERPRISE_TOKEN"
    has_drafts = True
    closed_states = ("closed", "merged")

    def routes(self):
        repo = "/api/v3/repos/([^/]+/[^/]+)"
        return {
            "GET /api/v3/meta": lambda call: (200, {"verifiable_password_authentication": False}),
            f"GET {repo}": lambda call, repo: (200, self._repo(repo, call.user)),
            f"POST {repo}/forks": self._fork,
            f"GET {repo}/commits": self._commits,
            f"GET {repo}/pulls": self._list,
            f"POST {repo}/pulls": self._create,
            rf"GET {repo}/pulls/(\d+)": self._get_pull,
            rf"PATCH {repo}/pulls/(\d+)": self._update,
            "POST /api/graphql": self._graphql,
        }

    def _repo(self, repo, user):
        facts = {"id": repo.id, "full_name": repo.path, "owner": {"login": repo.owner}, "default_branch": "main"}
        facts |= {"private": not repo.public, "visibility": "public" if repo.public else "private"}
        return facts | ({"permissions": {"push": self._may_push(repo, user)}} if user else {})

    def _pull(self, pull):
        return {
            "number": pull.number,
            "node_id": f"PR_{pull.number}",
            "html_url": f"{self.url}/{pull.target.path}/pull/{pull.number}",
            "state": "open" if pull.state == "open" else "closed",
            "merged_at": "2020-01-01T00:00:00Z" if pull.state == "merged" else None,
            "merge_commit_sha": "c0ffee",
            "draft": pull.draft,
            "title": pull.title,
            "body": pull.body,
            "user": {"login": pull.source.owner},
            "head": {"ref": pull.branch, "repo": {"id": pull.source.id}},
        }

    def _fork_of(self, repo, user):
        return next((fork for fork in self.repos if fork.parent is repo and fork.owner == user), None)

    def _fork(self, call, repo):
        path = f"{call.user}/{repo.path.partition('/')[2]}"
        path += "-1" if self._named(path, call.user) else ""
        fork = self._fork_of(repo, call.user) or self.add(path, parent=repo, polls_until_ready=1)
        return 202, self._repo(fork, call.user)

    def _commits(self, call, repo):
        repo.polls_until_ready -= 1
        return (200, [{"sha": "c0ffee"}]) if repo.polls_until_ready < 0 else (409, {"message": "Repository is empty."})

    def _list(self, call, repo):
        head = call.query.get("head")
        pulls = [p for p in self._listed_pulls(call, repo) if head in (None, f"{p.source.owner}:{p.branch}")]
        return self._page(call, [self._pull(pull) for pull in pulls])

    def _create(self, call, repo):
        owner, _, branch = call.body["head"].rpartition(":")
        source = self._fork_of(repo, owner) if owner else repo
        problems = {
            "A pull request already exists": self._is_duplicate(repo, source, branch),
            "body is too long (maximum is 65536 characters)": len(call.body["body"]) > 65_536,
            "Draft pull requests are not supported in this repository.": call.body["draft"] and not self.has_drafts,
        }
        if errors := [{"code": "custom", "message": message} for message, found in problems.items() if found]:
            return 422, {"message": "Validation Failed", "errors": errors}
        wording = {key: call.body[key] for key in ("title", "body", "draft")}
        return 201, self._pull(self.open(repo, source, branch, **wording))

    def _update(self, call, repo, number):
        pull = self.pulls[int(number) - 1]
        pull.title, pull.body = call.body["title"], call.body["body"]
        return 200, self._pull(pull)

    def _graphql(self, call):
        pull = self.pulls[int(call.body["variables"]["id"].removeprefix("PR_")) - 1]
        mutation = re.search(r"{ (\w+)\(input: {pullRequestId: \$id}\)", call.body["query"])[1]
        pull.draft = {"convertPullRequestToDraft": True, "markPullRequestReadyForReview": False}[mutation]
        return 200, {"data": {mutation: {"clientMutationId": None}}}


class FakeGitLab(FakeForge):
    variable = "GITLAB_TOKEN"
    closed_states = ("closed",)

    def routes(self):
        project = "/api/v4/projects/([^/]+)"
        return {
            "GET /api/v4/version": lambda call: (401, {"message": "401 Unauthorized"}),
            "GET /api/v4/user": lambda call: (200, {"id": 7, "username": call.user}),
            f"GET {project}": self._get_project,
            f"GET {project}/members/all/7": self._member,
            f"GET {project}/forks": self._forks,
            f"POST {project}/fork": self._fork,
            f"GET {project}/merge_requests": self._list,
            f"POST {project}/merge_requests": self._create,
            rf"GET {project}/merge_requests/(\d+)": self._get_pull,
            rf"PUT {project}/merge_requests/(\d+)": self._update,
        }

    def _project(self, repo, user):
        facts = {"id": repo.id, "path_with_namespace": repo.path, "default_branch": "main"}
        own = {"access_level": 50} if user == repo.owner else None
        details = {
            "visibility": "public" if repo.public else "private",
            "import_status": "started" if repo.polls_until_ready >= 0 else "finished",
            "permissions": {"project_access": own, "group_access": None},
        }
        return facts | {"namespace": {"kind": "user"}} | (details if user else {})

    def _pull(self, pull):
        return {
            "iid": pull.number,
            "web_url": f"{self.url}/{pull.target.path}/-/merge_requests/{pull.number}",
            "state": "opened" if pull.state == "open" else pull.state,
            "draft": pull.draft,
            "title": pull.title,
            "description": pull.body,
            "author": {"username": pull.source.owner},
            "source_branch": pull.branch,
            "source_project_id": pull.source.id,
            "merge_commit_sha": None,
            "squash_commit_sha": "c0ffee" if pull.state == "merged" else None,
            "sha": "beef",
        }

    def _get_project(self, call, repo):
        repo.polls_until_ready -= 1
        return 200, self._project(repo, call.user)

    def _member(self, call, repo):
        return (200, {"access_level": 30}) if call.user in repo.writers else (404, {"message": "404 Not found"})

    def _forks(self, call, repo):
        forks = [fork for fork in self.repos if fork.parent is repo]
        wanted = [fork for fork in forks if fork.owner == call.user or call.query.get("owned") != "true"]
        return self._page(call, [self._project(fork, call.user) for fork in wanted])

    def _fork(self, call, repo):
        path = f"{call.user}/{call.body.get('path', repo.path.rpartition('/')[2])}"
        if self._named(path, call.user):
            return 409, {"message": {"path": ["has already been taken"]}}
        return 201, self._project(self.add(path, parent=repo, polls_until_ready=1), call.user)

    def _list(self, call, repo):
        pulls = [
            pull for pull in self._listed_pulls(call, repo) if call.query.get("source_branch") in (None, pull.branch)
        ]
        return self._page(call, [self._pull(pull) for pull in pulls])

    def _create(self, call, source):
        target = self._named(str(call.body.get("target_project_id", source.id)), call.user)
        if not self._may_push(source, call.user):
            return 403, {"message": "403 Forbidden"}
        if self._is_duplicate(target, source, call.body["source_branch"]):
            return 409, {"message": ["Another open merge request already exists for this source branch"]}
        return 201, self._update(call, target, self.open(target, source, call.body["source_branch"]).number)[1]

    def _update(self, call, repo, number):
        pull = self.pulls[int(number) - 1]
        pull.title, pull.body = call.body["title"], call.body["description"]
        pull.draft = pull.title.startswith("Draft:")
        return 200, self._pull(pull)
