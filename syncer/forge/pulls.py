"""What GitHub and Gitea have in common: Gitea's API is modelled on GitHub's."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from syncer.forge.base import Forge, Repository, Request, State

_CLOSED_SEARCHED = 500  # Gitea cannot list by branch, and a repository may have closed many thousands


class PullsForge(Forge):
    def _requests(self, branch: str, source: Repository, state: State) -> Iterator[Request]:
        listed = self._api.pages(f"{self._route}/pulls", state=state, **self._narrowing(source, branch))
        for pull in islice(listed, None if state == "open" else _CLOSED_SEARCHED):
            head = pull["head"]
            # Once the branch is deleted, Gitea keeps its name only as the label.
            if branch in (head["ref"], head.get("label")) and (head["repo"] or {}).get("id") == source.id:
                yield self._as_request(pull)

    def compare_url(self, branch: str, base: str) -> str:
        return f"{self.site.url}/{quote(self.path)}/compare/{quote(base)}...{quote(branch)}?expand=1"

    @property
    def _route(self) -> str:
        return f"/repos/{quote(self.repository.path)}"

    @abstractmethod
    def _narrowing(self, source: Repository, branch: str) -> dict[str, str | int]:
        """The query that makes the list of requests as short as the forge can."""

    def _fetch_repository(self) -> Repository:
        return self._as_repository(self._api.call("GET", f"/repos/{quote(self.path)}"))

    def _fetch_request(self, number: int) -> Request | None:
        pull = self._api.call("GET", f"/repos/{quote(self.path)}/pulls/{number}", allow=[404])
        return self._as_request(pull) if pull else None

    def _open(self, branch: str, base: str, fork: Repository | None, **fields: object) -> Request:
        head = f"{fork.owner}:{branch}" if fork else branch
        return self._as_request(self._api.call("POST", f"{self._route}/pulls", {"head": head, "base": base, **fields}))

    def _edit(self, request: Request, title: str, body: str) -> Any:
        return self._api.call("PATCH", f"{self._route}/pulls/{request.number}", {"title": title, "body": body})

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
        # While a request is open, GitHub gives a trial merge here.
        commit = pull.get("merge_commit_sha") if state == "merged" else None
        text = pull.get("title") or "", pull.get("body") or ""
        return Request(pull["number"], pull["html_url"], state, bool(pull.get("draft")), commit, *text)
