"""What GitHub and Gitea have in common: Gitea's API is modelled on GitHub's."""

from typing import Any
from urllib.parse import quote

from syncer.forge.base import Forge, Repository, Request, State, Wording


class PullsForge(Forge):
    REQUESTS = "pulls"
    CLOSED_SEARCHED = 500  # Gitea cannot list by branch, and a repository may have closed many thousands

    def compare_url(self, branch: str, base: str) -> str:
        return f"{self.site.url}/{quote(self.path)}/compare/{quote(base)}...{quote(branch)}?expand=1"

    @property
    def _route(self) -> str:
        return f"/repos/{quote(self.repository.path)}"

    def _fetch_repository(self) -> Repository:
        return self._as_repository(self._api.call("GET", f"/repos/{quote(self.path)}"))

    def _create(self, branch: str, base: str, wording: Wording, fork: Repository | None) -> Request:
        return self._open(branch, base, wording, fork)

    def _open(self, branch: str, base: str, wording: Wording, fork: Repository | None, **more: object) -> Request:
        fields = {"head": f"{fork.owner}:{branch}" if fork else branch, "base": base, **self._fields(wording), **more}
        return self._as_request(self._api.call("POST", f"{self._route}/pulls", fields))

    def _as_repository(self, data: Any) -> Repository:
        visibilities = {data.get("visibility", "public"), data["owner"].get("visibility", "public")}
        return Repository(
            id=data["id"],
            path=data["full_name"],
            address=self._address_of(data["full_name"]),
            public=not data["private"] and visibilities == {"public"},
            can_push=bool((data.get("permissions") or {}).get("push")),
            default_branch=data["default_branch"],
        )

    def _as_request(self, pull: Any) -> Request:
        state: State = "merged" if pull.get("merged_at") else pull["state"]
        head = pull["head"]
        return Request(
            number=pull["number"],
            url=pull["html_url"],
            state=state,
            draft=bool(pull.get("draft")),
            merge_commit=pull.get("merge_commit_sha") if state == "merged" else None,  # else it is a trial merge
            # Once the branch is deleted, Gitea keeps its name only as the label.
            branch=head["label"] if head["ref"].startswith("refs/pull/") else head["ref"],
            source=(head["repo"] or {}).get("id"),
            ref=f"refs/pull/{pull['number']}/head",
            author=(pull["user"] or {}).get("login", ""),
            title=pull.get("title") or "",
            body=pull.get("body") or "",
        )
