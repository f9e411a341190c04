"""GitHub and GitHub Enterprise."""

from dataclasses import replace
from urllib.parse import quote

from syncer.forge.api import ForgeError
from syncer.forge.base import Repository, Request, Wording
from syncer.forge.pulls import PullsForge
from syncer.forge.tokens import Token


class GitHub(PullsForge):
    def fork(self) -> Repository:
        # Asked again, GitHub answers with the fork that exists, whatever it is called now.
        fork = self._as_repository(self._api.call("POST", f"{self._route}/forks", {}))
        commits = f"/repos/{quote(fork.path)}/commits?per_page=1"
        return self._wait_until(lambda: self._api.call("GET", commits, allow=[404, 409]), fork)

    def _api_root(self) -> str:
        return f"https://api.{self.site.home.host}" if self.site.is_github_cloud else f"{self.site.url}/api/v3"

    def _authorization(self, token: Token) -> dict[str, str]:
        return {"Authorization": f"Bearer {token.secret}"}

    def _narrowing(self, source: Repository, branch: str) -> dict[str, str]:
        return {"head": f"{source.owner}:{branch}"}

    def _fetch_repository(self) -> Repository:
        found = super()._fetch_repository()
        # The token of an app or a workflow is no user: it cannot fork, and only a push shows what it may do.
        return replace(found, can_push=True) if self.token and self.token.secret.startswith("ghs_") else found

    def _fields(self, wording: Wording) -> dict[str, str]:
        return {"title": wording.title, "body": wording.body}

    def _create(self, branch: str, base: str, wording: Wording, fork: Repository | None) -> Request:
        try:
            return self._open(branch, base, wording, fork, draft=wording.draft)
        except ForgeError as error:
            if not wording.draft or not _has_no_drafts(error):
                raise
        return self._open(branch, base, wording, fork, draft=False)

    def _update(self, request: Request, wording: Wording) -> Request:
        pull = self._edit(request, wording)
        updated = self._as_request(pull)
        if updated.draft == wording.draft:
            return updated
        # Only GraphQL can change this.
        mutation = "convertPullRequestToDraft" if wording.draft else "markPullRequestReadyForReview"
        query = f"mutation($id: ID!) {{ {mutation}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        route = "/graphql" if self.site.is_github_cloud else "/../graphql"  # Enterprise has it beside /api/v3
        answer = self._api.call("POST", route, {"query": query, "variables": {"id": pull["node_id"]}})
        if not answer.get("errors"):
            return replace(updated, draft=wording.draft)
        said = answer["errors"][0]["message"]
        error = self._api.error(f"could not change the draft state of {updated.url}: {said}", "Change it by hand.")
        if not _has_no_drafts(error):
            raise error
        return updated


def _has_no_drafts(error: ForgeError) -> bool:
    """Some plans have no drafts in private repositories."""
    return "draft pull requests are not supported" in error.cause.lower()
