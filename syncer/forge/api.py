"""JSON over HTTP to one host. A token goes to that host and nowhere else."""

import ipaddress
import math
import time
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from ssl import SSLContext
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx

from syncer.disk import File, digest, write_file
from syncer.errors import SyncError

_ATTEMPTS = 4
_LONGEST_WAIT = 30
_PAGES = 400


class ForgeError(SyncError):
    """The forge could not be reached, or said no. `status` is its HTTP status, if it gave one."""

    def __init__(self, cause: str, next_step: str, status: int | None = None) -> None:
        super().__init__(cause, next_step)
        self.status = status

    @property
    def lacks_scope(self) -> bool:
        """GitLab's answer to a token that is good for git, but not for this call."""
        return self.status == 403 and "insufficient_scope" in self.cause


class RateLimited(ForgeError):
    """The forge must be left alone for longer than we wait."""


def _seconds_asked(status: int, headers: Mapping[str, str], text: str) -> int | None:
    """How long an answer asks us to wait; None if it is not a rate limit."""
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    for prefix in ("x-ratelimit", "ratelimit"):
        if headers.get(f"{prefix}-remaining") == "0" and headers.get(f"{prefix}-reset", "").isdecimal():
            return max(1, int(headers[f"{prefix}-reset"]) - int(time.time()))
    return 60 if status == 429 or "rate limit" in text.lower() else None


@dataclass
class SharedPauses:
    """When a forge may be called again. The processes of one fleet run tell each other through the folder."""

    folder: Path | None = None

    def start(self, host: str, seconds: int) -> None:
        if self.folder:  # a file for each, so that a short pause cannot replace a longer one
            write_file(self.folder / digest(host)[:20] / f"{time.time() + seconds:.3f}.end", File(b""))

    def seconds_left(self, host: str) -> int:
        ends = (self.folder / digest(host)[:20]).glob("*.end") if self.folder else ()
        return max([0, *(math.ceil(float(end.stem) - time.time()) for end in ends)])


pauses = SharedPauses()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _certificates() -> SSLContext:
    """Slow to load, so loaded once."""
    return httpx.create_ssl_context()


def _client(url: httpx.URL) -> httpx.Client:
    # Left to itself, httpx prepares every proxy in the environment, and fails on a SOCKS one that it would not use.
    # Loopback may be plain http, so it never goes through a proxy.
    proxies = {} if is_loopback(url.host) or proxy_bypass(url.host) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        return httpx.Client(proxy=proxy, verify=_certificates(), trust_env=False)
    except (ImportError, ValueError, httpx.InvalidURL):
        raise ForgeError(f"The proxy for {url.host} cannot be used.", "Set HTTPS_PROXY to an http:// proxy.") from None


def send(method: str, url: httpx.URL, timeout: float = 30, **options: Any) -> httpx.Response:
    """One exchange, following no redirect. A short rate limit is waited out."""
    host, wait = url.netloc.decode(), 0
    for _ in range(_ATTEMPTS):
        while (wait := max(wait, pauses.seconds_left(host))) and wait <= _LONGEST_WAIT:
            time.sleep(wait)
            wait = 0
        if wait:
            break
        response = _send_once(method, url, timeout, **options)
        asked = _seconds_asked(response.status_code, response.headers, response.text)
        if asked is None:
            return response
        wait = asked
        pauses.start(host, wait)
    raise RateLimited(f"{host} has reached its rate limit.", f"Run again in {wait // 60 + 1} min.")


def _send_once(method: str, url: httpx.URL, timeout: float, **options: Any) -> httpx.Response:
    try:
        with _client(url) as client:
            return client.request(method, url, timeout=timeout, **options)
    except (httpx.HTTPError, UnicodeError) as error:
        # Other errors quote what was sent or received, which may be the token.
        why = error if isinstance(error, httpx.NetworkError | httpx.TimeoutException) else type(error).__name__
        raise ForgeError(f"Could not reach {url.host}: {why}.", "Check the network, then run again.") from None


class Api:
    """`secret` is blanked in whatever the forge says; `source` tells the user which token was used."""

    def __init__(
        self, root: str, headers: Mapping[str, str], secret: str, source: str, page_size: tuple[str, int]
    ) -> None:
        self._root = root
        self._origin = httpx.URL(root)
        self._headers = {"User-Agent": "wf-sync", "Accept": "application/json", **headers}
        self._secret = secret
        self._source = source
        self._page_size = page_size

    def call(self, method: str, path: str, body: object = None, *, allow: Container[int] = ()) -> Any:
        """The answer, or None if its status is one of `allow`."""
        response = self._exchange(method, httpx.URL(self._root + path), body)
        return None if response.status_code in allow else self._read(response)

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        """Every item of a list. Pages are asked for by number, so the address in a `Link` is never visited."""
        for page in range(1, _PAGES + 1):
            url = httpx.URL(self._root + path, params=[*query.items(), self._page_size, ("page", page)])
            response = self._exchange("GET", url, None)
            items = self._read(response)
            yield from items
            if not items or not ("next" in response.links or response.headers.get("x-next-page")):
                return
        raise self.error(f"lists more than {_PAGES} pages for {path}", "Close stale requests, then run again.")

    def error(self, what: str, next_step: str, status: int | None = None) -> ForgeError:
        what = what.replace(self._secret, "[token]") if self._secret else what
        return ForgeError(f"{self._origin.netloc.decode()} {' '.join(what.split())[:400]}.", next_step, status)

    def _exchange(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        for _ in range(_ATTEMPTS):
            response = send(method, url, json=body, headers=self._headers)
            if not response.next_request:
                return response
            url = response.next_request.url  # a renamed repository
            if (url.scheme, url.netloc) != (self._origin.scheme, self._origin.netloc):
                raise self.error(f"redirects to {url.scheme}://{url.host}", "Use the repository's new address.")
        raise self.error("keeps redirecting", "Run again in a few minutes.")

    def _read(self, response: httpx.Response) -> Any:
        status = response.status_code
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.is_success and isinstance(answer, dict | list):
            return answer
        asked = f"{response.request.method} {response.request.url.path}"
        said = f"{status} {response.reason_phrase}" if answer is None else f"{status} ({_explanation(answer)})"
        raise self.error(f"answered {asked} with {said}", self._advice(status), status)

    def _advice(self, status: int) -> str:
        if status not in (401, 403, 404):
            return "Run again later." if status >= 500 else "Look at the repository on the forge, then run again."
        if not self._secret:
            return "Check the address. A private repository needs a token."
        need = "is valid" if status == 401 else "may read and write this repository and its requests"
        return f"Check that the token from {self._source} {need}, then run again."


def _explanation(answer: Any) -> str:
    """The sentences of an error, in whichever shape the forge nests them."""
    if isinstance(answer, dict):
        known = [answer[key] for key in ("message", "error", "error_description", "errors") if answer.get(key)]
        return _explanation(known or [f"{key} {_explanation(value)}" for key, value in answer.items()])
    return "; ".join(map(_explanation, answer)) if isinstance(answer, list) else str(answer)
