"""GitLab, hosted or self-managed."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from syncer.forge.base import Forge, Repository, Request, State, Wording
from syncer.forge.tokens import Token

_DEVELOPER = 30
_STATES: dict[str, State] = {"merged": "merged", "closed": "closed"}


class GitLab(Forge):
    BODY_CHARACTERS = 250_000  # within 1 MiB at four bytes each
    REQUESTS, OPEN, EDIT = "merge_requests", "opened", "PUT"

    def fork(self) -> Repository:
        for project in self._api.pages(f"{self._route}/forks", owned="true"):
            if project["namespace"]["kind"] == "user":
                break
        else:
            name = self._spare_fork_name()
            project = self._api.call("POST", f"{self._route}/fork", {}, allow=[409])
            project = project or self._api.call("POST", f"{self._route}/fork", {"name": name, "path": name})
        fork = self._as_repository(project)
        return self._wait_until(lambda: self._is_imported(fork), fork)

    def _narrowing(self, source: Repository, branch: str) -> dict[str, str]:
        return {"source_branch": branch}

    def compare_url(self, branch: str, base: str) -> str:
        query = urlencode({"merge_request[source_branch]": branch, "merge_request[target_branch]": base})
        return f"{self.site.url}/{quote(self.path)}/-/merge_requests/new?{query}"

    @property
    def _route(self) -> str:
        return f"/projects/{self.repository.id}"

    def _api_root(self) -> str:
        return f"{self.site.url}/api/v4"

    def _authorization(self, token: Token) -> dict[str, str]:
        from_browser_login = re.fullmatch(r"[0-9a-f]{64}", token.secret)
        return {"Authorization": f"Bearer {token.secret}"} if from_browser_login else {"PRIVATE-TOKEN": token.secret}

    def _fetch_repository(self) -> Repository:
        found = self._as_repository(self._api.call("GET", f"/projects/{quote(self.path, safe='')}"))
        return replace(found, can_push=self._is_developer(found)) if self.token and not found.can_push else found

    def _is_developer(self, project: Repository) -> bool:
        """A project's `permissions` can leave out access that comes through an invited group."""
        me = self._api.call("GET", "/user", allow=[403, 404])
        member = me and self._api.call("GET", f"/projects/{project.id}/members/all/{me['id']}", allow=[403, 404])
        return bool(member and member["access_level"] >= _DEVELOPER)

    def _is_imported(self, fork: Repository) -> bool:
        status = self._api.call("GET", f"/projects/{fork.id}").get("import_status", "none")
        if status == "failed":
            raise self._api.error(f"failed to make the fork {fork.path}", "Delete it there, then run again.")
        return status in ("finished", "none")

    def _create(self, branch: str, base: str, wording: Wording, fork: Repository | None) -> Request:
        fields = {"source_branch": branch, "target_branch": base, "target_project_id": self.repository.id}
        route = f"/projects/{(fork or self.repository).id}/merge_requests"
        # As on GitHub, a maintainer may add commits to a branch in a fork.
        shared = {"allow_collaboration": True} if fork else {}
        return self._as_request(self._api.call("POST", route, fields | shared | self._fields(wording)))

    def _as_repository(self, project: Any) -> Repository:
        levels = [access["access_level"] for access in (project.get("permissions") or {}).values() if access]
        return Repository(
            id=project["id"],
            path=project["path_with_namespace"],
            address=self._address_of(project["path_with_namespace"]),
            # Only a public project answers a stranger, and then without this field.
            public=project.get("visibility", "public") == "public",
            can_push=max(levels, default=0) >= _DEVELOPER,
            default_branch=project.get("default_branch") or "",
        )

    def _fields(self, wording: Wording) -> dict[str, str]:
        return {"title": wording.marked_title("Draft"), "description": wording.body}

    def _as_request(self, data: Any) -> Request:
        state = _STATES.get(data["state"], "open")
        # A fast-forward merge has no commit of its own.
        commit = data.get("merge_commit_sha") or data.get("squash_commit_sha") or data.get("sha")
        return Request(
            number=data["iid"],
            url=data["web_url"],
            state=state,
            draft=bool(data.get("draft")),
            merge_commit=commit if state == "merged" else None,
            branch=data["source_branch"],
            source=data["source_project_id"],
            ref=f"refs/merge-requests/{data['iid']}/head",
            author=(data["author"] or {}).get("username", ""),
            title=data.get("title") or "",
            body=data.get("description") or "",
        )
