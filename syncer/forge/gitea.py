"""Gitea and Forgejo."""

from base64 import b64encode

from syncer.forge.base import Repository, Wording
from syncer.forge.pulls import PullsForge
from syncer.forge.tokens import Token


class Gitea(PullsForge):
    PAGE_SIZE = ("limit", 50)

    def fork(self) -> Repository:
        route = f"{self._route}/forks"
        made = self._api.call("POST", route, {}, allow=[409])
        if made:
            return self._as_repository(made)
        # A token that is limited to repositories may not ask who it is. Then its fork is the one that it administers.
        me = self._api.call("GET", "/user", allow=[403])
        for fork in self._api.pages(route):
            if fork["owner"]["id"] == me["id"] if me else fork["permissions"]["admin"]:
                return self._as_repository(fork)
        return self._as_repository(self._api.call("POST", route, {"name": self._spare_fork_name()}))

    def _api_root(self) -> str:
        return f"{self.site.url}/api/v1"

    def _authorization(self, token: Token) -> dict[str, str]:
        if token.user is None:
            return {"Authorization": f"token {token.secret}"}
        # This form takes a password as well as a token.
        return {"Authorization": "Basic " + b64encode(f"{token.user}:{token.secret}".encode()).decode()}

    def _narrowing(self, source: Repository, branch: str) -> dict[str, str]:
        return {}  # Gitea ignores `head`

    def _fields(self, wording: Wording) -> dict[str, str]:
        return {"title": wording.marked_title("WIP"), "body": wording.body}
