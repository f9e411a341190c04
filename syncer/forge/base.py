"""What every forge can do for one repository."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal
from urllib.parse import unquote

from syncer.address import git_url
from syncer.errors import without_credentials
from syncer.forge.api import Api, ForgeError
from syncer.forge.inert import fit
from syncer.forge.sites import Site
from syncer.forge.tokens import Token

State = Literal["open", "merged", "closed"]
_TITLE_CHARACTERS = 240
_FORK_WAITS = (0.25, 1, 2, 4, 8, 15, 30, 30)
_REQUEST_URL = re.compile(r"/(?:pull|pulls|-/merge_requests)/(\d{1,12})/?$")


@dataclass(frozen=True)
class Repository:
    """`path` is like `owner/name`. `address` is for git, in the style (ssh or https) that the user gave."""

    id: int
    path: str
    address: str
    public: bool
    can_push: bool
    default_branch: str

    @property
    def owner(self) -> str:
        return self.path.rpartition("/")[0]


@dataclass(frozen=True)
class Request:
    """A pull or merge request. `merge_commit` is the commit that took it into the base branch.

    `source` is the id of the repository with its branch. The base repository has its commits as `ref`, also a fork's.
    """

    number: int
    url: str
    state: State
    draft: bool
    merge_commit: str | None
    branch: str
    source: int | None
    ref: str
    author: str
    title: str = field(compare=False)
    body: str = field(compare=False)


@dataclass(frozen=True)
class Wording:
    title: str
    body: str
    draft: bool

    def marked_title(self, mark: str) -> str:
        """The title, for a forge that knows a draft by how its title begins."""
        return f"{mark}: {self.title}" if self.draft else self.title


class Forge(ABC):
    """One repository on a forge. Every failure is a ForgeError. The three keep requests alike, under other names."""

    BODY_CHARACTERS: ClassVar[int] = 65_000
    PAGE_SIZE: ClassVar[tuple[str, int]] = ("per_page", 100)  # its name in a query, and the most
    REQUESTS: ClassVar[str]  # their place under a repository's route
    OPEN: ClassVar[str] = "open"
    EDIT: ClassVar[str] = "PATCH"
    CLOSED_SEARCHED: ClassVar[int | None] = None

    def __init__(self, site: Site, path: str, address: str, token: Token | None) -> None:
        self.site = site
        self.path = path
        self.token = token
        self._address = git_url(address)
        headers = self._authorization(token) if token else {}
        secret, source = (token.secret, token.source) if token else ("", "")
        self._api = Api(self._api_root(), headers, secret, source, self.PAGE_SIZE)

    @cached_property
    def repository(self) -> Repository:
        return self._fetch_repository()

    def find(self, branch: str, fork: Repository | None = None) -> Request | None:
        """The open request from that branch of the fork, or else of the repository itself."""
        return next(self._requests_from(fork or self.repository, branch, self.OPEN), None)

    def open_requests(self) -> list[Request]:
        """The oldest first, and those from forks too."""
        return sorted(self._requests(self.OPEN), key=lambda request: request.number)

    def declined(self, branch: str) -> Iterator[Request]:
        """The requests from that branch of the repository that were closed unmerged, even if the branch is gone."""
        return (one for one in self._requests_from(self.repository, branch, "closed") if one.state == "closed")

    def _requests_from(self, source: Repository, branch: str, state: str) -> Iterator[Request]:
        listed = self._requests(state, **self._narrowing(source, branch))
        return (one for one in listed if (one.source, one.branch) == (source.id, branch))

    def _requests(self, state: str, **narrowing: str) -> Iterator[Request]:
        listed = self._api.pages(f"{self._route}/{self.REQUESTS}", state=state, **narrowing)
        return map(self._as_request, islice(listed, None if state == self.OPEN else self.CLOSED_SEARCHED))

    def propose(
        self,
        branch: str,
        base: str,
        title: str,
        body: str,
        *,
        fork: Repository | None = None,
        draft: bool | None = None,
    ) -> Request:
        """Open a request for the pushed branch, or update the open one. `draft=None` leaves its readiness alone."""
        wording = Wording(title[:_TITLE_CHARACTERS], fit(body, self.BODY_CHARACTERS), bool(draft))
        found = self.find(branch, fork)
        if not found:
            try:
                return self._create(branch, base, wording, fork)
            except ForgeError as error:
                # Another run may have opened it since we looked.
                if error.status not in (409, 422) or not (found := self.find(branch, fork)):
                    raise
        return self._update(found, replace(wording, draft=found.draft) if draft is None else wording)

    def request(self, url: str) -> Request | None:
        """None if the repository has no such request."""
        found = _REQUEST_URL.search(url)
        place = unquote(url[: found.start()]).lower() if found else ""
        if not found or not place.endswith((f"/{self.path.lower()}", f"/{self.repository.path.lower()}")):
            return None
        data = self._api.call("GET", f"{self._route}/{self.REQUESTS}/{int(found[1])}", allow=[404])
        return self._as_request(data) if data else None

    def _edit(self, request: Request, wording: Wording) -> Any:
        return self._api.call(self.EDIT, f"{self._route}/{self.REQUESTS}/{request.number}", self._fields(wording))

    def _update(self, request: Request, wording: Wording) -> Request:
        return self._as_request(self._edit(request, wording))

    def _address_of(self, path: str) -> str:
        """Another repository's address, keeping the user's ssh alias, port and login name."""
        ending = re.compile(rf"{re.escape(self.path)}(?:\.git)?/*$")
        start, replaced = ending.subn("", without_credentials(self._address))
        return f"{start}{path}.git" if replaced else f"{self.site.url}/{path}.git"

    def _wait_until(self, ready: Callable[[], object], fork: Repository) -> Repository:
        for seconds in _FORK_WAITS:
            if ready():
                return fork
            time.sleep(seconds)
        raise self._api.error(f"is still making the fork {fork.path}", "Run again in a few minutes.")

    def _spare_fork_name(self) -> str:
        """For a user who has an unrelated repository of the same name."""
        return "-".join(self.repository.path.split("/")[-2:])

    @abstractmethod
    def fork(self) -> Repository:
        """The user's own fork, made if there is none, and ready for a push."""

    @abstractmethod
    def compare_url(self, branch: str, base: str) -> str:
        """The page where a person can open a request for a branch of the repository itself."""

    @property
    @abstractmethod
    def _route(self) -> str: ...

    @abstractmethod
    def _api_root(self) -> str: ...

    @abstractmethod
    def _authorization(self, token: Token) -> dict[str, str]: ...

    @abstractmethod
    def _fetch_repository(self) -> Repository: ...

    @abstractmethod
    def _narrowing(self, source: Repository, branch: str) -> dict[str, str]:
        """The query that leaves out the requests from other branches, as far as the forge can."""

    @abstractmethod
    def _fields(self, wording: Wording) -> dict[str, str]: ...

    @abstractmethod
    def _create(self, branch: str, base: str, wording: Wording, fork: Repository | None) -> Request: ...

    @abstractmethod
    def _as_request(self, data: Any) -> Request: ...
